import { fail, type Range, type SourceFile } from './diagnostics';

/** How deep brackets, operators, templates and blocks may nest, so that no walk of the tree overflows the stack. */
export const MAX_NESTING = 256;

// prettier-ignore
const SYMBOLS = [
  '...', '==', '!=', '<=', '>=', '&&', '||', '=>', '::', '<<', '~}',
  '{', '}', '[', ']', '(', ')', ',', '.', ':', '?', '=', '!', '<', '>', '+', '-', '*', '/', '%', '"',
] as const;
type Punctuation = (typeof SYMBOLS)[number];
export type Token = Punctuation | 'name' | 'number' | 'newline' | 'end' | 'openComment' | 'stray';

/** By first character, the longest first. */
const SYMBOLS_BY_CODE: Punctuation[][] = [];
for (const symbol of SYMBOLS) (SYMBOLS_BY_CODE[symbol.charCodeAt(0)] ??= []).push(symbol);

const [TAB, LINE_FEED, RETURN, SPACE, HASH, STAR, DASH, DOT, SLASH, UNDERSCORE] = [...'\t\n\r #*-./_'].map((each) =>
  each.charCodeAt(0),
);
const UNICODE_NAME = /[\p{ID_Start}_][\p{ID_Continue}-]*/uy;

const isDigit = (code: number): boolean => code >= 48 && code <= 57;
const isLetter = (code: number): boolean => ((code | 32) >= 97 && (code | 32) <= 122) || code === UNDERSCORE;

/** Where the name at `start` ends, which is `start` if there is none. */
export function endOfName(text: string, start: number): number {
  let end = start;
  let code = text.charCodeAt(end);
  if (isLetter(code)) while (isLetter(code) || isDigit(code) || code === DASH) code = text.charCodeAt(++end);
  if (!(code > 127)) return end;
  UNICODE_NAME.lastIndex = start;
  return UNICODE_NAME.test(text) ? UNICODE_NAME.lastIndex : start;
}

function endOfNumber(text: string, start: number): number {
  let end = start;
  for (let at = start; ; at++) {
    if (text[at] === 'e' || text[at] === 'E') at += text[at + 1] === '+' || text[at + 1] === '-' ? 2 : 1;
    else if (text.charCodeAt(at) === DOT) continue;
    if (!isDigit(text.charCodeAt(at))) return end;
    end = at + 1;
  }
}

export function endOfLine(text: string, offset: number): number {
  const end = text.indexOf('\n', offset);
  return end < 0 ? text.length : end;
}

/** An array that grew by `push` has spare room, which would be most of a tree's memory. */
export const compact = <T>(items: readonly T[]): T[] => items.slice();

export function failTooDeep(range: Range): never {
  fail('Nesting too deep', `This is nested more than ${MAX_NESTING} levels deep. Split it into flatter parts.`, range);
}

/** A place in native syntax, with one token of lookahead. Templates are read from `text`, and then `resumeAt`. */
export class Scanner {
  /** The span of the token ahead. */
  start = 0;
  end = 0;
  /** Where the last token that was taken ends. */
  previousEnd = 0;
  /** True in a body and an object, false within other brackets. */
  newlinesCount = false;
  depth = 0;
  private kind: Token = 'end';
  private afterNewline = false;

  constructor(
    readonly file: SourceFile,
    readonly text = file.text,
    /** Turns an offset in `text` into one in the file, when `text` is the content of a JSON string. */
    private readonly locate?: (offset: number) => number,
  ) {
    this.resumeAt(0);
  }

  peek(): Token {
    return this.afterNewline && this.newlinesCount ? 'newline' : this.kind;
  }

  tokenText(): string {
    return this.text.slice(this.start, this.end);
  }

  advance(): void {
    this.resumeAt(this.end);
  }

  skipNewlines(): void {
    this.afterNewline = false;
  }

  accept(token: Token): boolean {
    if (this.peek() !== token) return false;
    this.advance();
    return true;
  }

  atKeyword(word: string): boolean {
    return this.peek() === 'name' && this.end - this.start === word.length && this.text.startsWith(word, this.start);
  }

  /** `wanted` completes the sentence "Expected ...". */
  expect(token: Token, wanted: string): void {
    if (!this.accept(token)) this.unexpected(wanted);
  }

  takeName(wanted: string): string {
    const name = this.tokenText();
    this.expect('name', wanted);
    return name;
  }

  /** By default, up to the last token that was taken. */
  range(start: number, end = this.previousEnd): Range {
    const { file, locate } = this;
    return locate ? { file, start: locate(start), end: locate(end) } : { file, start, end };
  }

  /** Goes one level deeper, and gives what `leave` needs to come back. */
  enter(newlinesCount = this.newlinesCount): boolean {
    if (++this.depth > MAX_NESTING) failTooDeep(this.range(this.start, this.end));
    const outer = this.newlinesCount;
    this.newlinesCount = newlinesCount;
    return outer;
  }

  leave(outer: boolean): void {
    this.depth--;
    this.newlinesCount = outer;
  }

  unexpected(wanted: string): never {
    const token = this.peek();
    if (token === 'newline' || token === 'end') {
      const range = this.range(Math.max(0, this.previousEnd - 1));
      fail('Invalid syntax', `Expected ${wanted}, but the ${token === 'end' ? 'text' : 'line'} ends here.`, range);
    }
    const range = this.range(this.start, this.end);
    if (token === 'openComment') fail('Unclosed comment', 'This comment never ends. Close it with "*/".', range);
    const text = this.tokenText();
    const found = token === '"' ? 'a string' : JSON.stringify(text.slice(0, 40));
    const quotes = /^['`‘’“”]/.test(text) ? ' A string is written in straight double quotes.' : '';
    fail('Invalid syntax', `Expected ${wanted}${this.file.quotable ? `, but found ${found}` : ''}.${quotes}`, range);
  }

  resumeAt(offset: number): void {
    const { text } = this;
    this.previousEnd = offset;
    this.afterNewline = false;
    const start = (this.start = this.skipBlank(offset));
    const code = text.charCodeAt(start);
    if (start >= text.length) return this.found('end', start);
    if (isDigit(code)) return this.found('number', endOfNumber(text, start));
    if (code === SLASH && text.charCodeAt(start + 1) === STAR) return this.found('openComment', start + 2);
    const symbols = SYMBOLS_BY_CODE[code];
    for (let index = 0; symbols && index < symbols.length; index++) {
      const symbol = symbols[index]!;
      if (symbol.length === 1 || text.startsWith(symbol, start)) return this.found(symbol, start + symbol.length);
    }
    const end = endOfName(text, start);
    if (end > start) this.found('name', end);
    else this.found('stray', start + (text.codePointAt(start)! > 0xffff ? 2 : 1));
  }

  private found(kind: Token, end: number): void {
    this.kind = kind;
    this.end = end;
  }

  private skipBlank(offset: number): number {
    const { text } = this;
    for (let at = offset; ;) {
      const code = text.charCodeAt(at);
      if (code === LINE_FEED) this.afterNewline = true;
      if (code === SPACE || code === LINE_FEED || code === TAB || code === RETURN) at++;
      else if (code === HASH || (code === SLASH && text.charCodeAt(at + 1) === SLASH)) at = endOfLine(text, at);
      else if (code === SLASH && text.charCodeAt(at + 1) === STAR) {
        const close = text.indexOf('*/', at + 2);
        if (close < 0) return at;
        at = close + 2;
      } else return at;
    }
  }
}
