// Every token of a valid file, with the comments and line breaks that the parser skips.
import type { SourceFile } from './diagnostics';
import { Scanner, endOfLine, type Token } from './scanner';

/** `quote` opens a string and `heredoc` a heredoc; `unquote` closes either. `${` also stands for `%{`. */
export type LexemeKind = Token | 'comment' | 'quote' | 'heredoc' | 'unquote' | 'text' | '${';

export interface Lexeme {
  /** The brace that closes a `${` is always `~}`, with or without the tilde in its text. */
  readonly kind: LexemeKind;
  readonly text: string;
  /** Absent for one that a rewrite made. */
  readonly start?: number;
}

/** What the text at some place is part of. A heredoc is given by its marker. */
type Context = 'braces' | 'sequence' | 'string' | { readonly marker: string };

const IGNORED_BY_THE_PARSER = /\r?\n|(?:#|\/\/)[^\n]*\n?|\/\*[^]*?\*\//g;
const SEQUENCE_OPENING = /[$%]\{~?/y;
const STRING_TEXT = /(?:\\.|\$\$\{|%%\{|[^"$%]|[$%](?!\{))+/y;
const HEREDOC_TEXT = /(?:\$\$\{|%%\{|[^\n$%]|[$%](?!\{))*\n?/y;

/** The last one is `end`, and holds a space for each blank that ends the file. */
export function lexemesOf(file: SourceFile): Lexeme[] {
  const { text } = file;
  const scanner = new Scanner(file);
  const lexemes: Lexeme[] = [];
  const contexts: Context[] = [];
  let at = 0;

  function take(kind: LexemeKind, start: number, end: number): void {
    lexemes.push({ kind, start, text: text.slice(start, end) });
    at = end;
  }
  function takeMatch(kind: LexemeKind, pattern: RegExp): boolean {
    pattern.lastIndex = at;
    const matches = pattern.test(text);
    if (matches) take(kind, at, pattern.lastIndex);
    return matches;
  }
  function endOfClosing(context: Context): number | undefined {
    if (typeof context === 'string') return text[at] === '"' ? at + 1 : undefined;
    const line = text[at - 1] === '\n' ? text.slice(at, endOfLine(text, at)) : '';
    return line.trim() === context.marker ? at + line.replace(/\r$/, '').length : undefined;
  }
  function takeTemplatePart(context: Context): void {
    const end = endOfClosing(context);
    if (end !== undefined) {
      take('unquote', at, end);
      contexts.pop();
    } else if (takeMatch('${', SEQUENCE_OPENING)) contexts.push('sequence');
    else takeMatch('text', context === 'string' ? STRING_TEXT : HEREDOC_TEXT);
  }
  function takeCode(): void {
    scanner.resumeAt(at);
    const [kind, from, { start, end }] = [scanner.peek(), at, scanner];
    for (const { 0: found, index } of text.slice(from, start).matchAll(IGNORED_BY_THE_PARSER))
      take(found.trim() ? 'comment' : 'newline', from + index, from + index + found.length);
    if (kind === 'end') lexemes.push({ kind, text: ' '.repeat(start - at) });
    else if (kind === '<<') {
      take('heredoc', start, endOfLine(text, start) + 1);
      contexts.push({ marker: text.slice(end, at).replace(/^-/, '').trim() });
    } else if (kind === '}' || kind === '~}') take(contexts.pop() === 'sequence' ? '~}' : '}', start, end);
    else {
      take(kind === '"' ? 'quote' : kind, start, end);
      if (kind === '"' || kind === '{') contexts.push(kind === '"' ? 'string' : 'braces');
    }
  }

  while (lexemes.at(-1)?.kind !== 'end') {
    const context = contexts.at(-1) ?? 'braces';
    if (context === 'braces' || context === 'sequence') takeCode();
    else takeTemplatePart(context);
  }
  return lexemes;
}

const DEPTHS: Partial<Record<LexemeKind, number>> = {
  '{': 1,
  '[': 1,
  '(': 1,
  '${': 1,
  '}': -1,
  ']': -1,
  ')': -1,
  '~}': -1,
};

/** How many more brackets they open than they close. */
export const depthOf = (lexemes: readonly Lexeme[]): number =>
  lexemes.reduce((sum, { kind }) => sum + (DEPTHS[kind] ?? 0), 0);
