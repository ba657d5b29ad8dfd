import { fail } from './diagnostics';
import { endOfLine, type Scanner } from './scanner';
import type { Expression, Loop } from './tree';

type Content =
  | { readonly kind: 'text'; value: string }
  | { readonly kind: 'interpolation'; readonly expression: Expression }
  | { readonly kind: 'if'; readonly expression: Expression }
  | { readonly kind: 'for'; readonly loop: Loop }
  | { readonly kind: 'else' | 'endif' | 'endfor' };

/** A `${ }`, a `%{ }`, or text of one line at most: `~` strips no further than that. */
export type Piece = Content & { readonly start: number; readonly end: number };

/** Reads what stands inside a template's braces, which may hold templates in turn. */
export interface Grammar {
  readExpression(scanner: Scanner): Expression;
  readLoop(scanner: Scanner): Loop;
}

type Form = 'quoted' | 'whole' | { readonly marker: string };

export function leadingSpaces(text: string): number {
  return /^\p{White_Space}*/u.exec(text)![0].length;
}

const TRAILING_SPACES = /(?<!\p{White_Space})\p{White_Space}+$/u;

/** Reads the template whose content begins at `from`, and leaves the scanner after its end. */
export function readPieces(scanner: Scanner, grammar: Grammar, from: number, form: Form): Piece[] {
  const { text, start: opening, end: opened } = scanner;
  const pieces: Piece[] = [];
  let stripsNext = false;
  for (let at = from; ;) {
    const end = endOfTemplate(text, at, form);
    if (end !== undefined) {
      scanner.resumeAt(end);
      return pieces;
    }
    if (at >= text.length || (form === 'quoted' && text[at] === '\n')) {
      const range = scanner.range(opening, opened);
      if (form !== 'quoted') fail('Unclosed heredoc', 'End it with a line that holds only its marker.', range);
      fail(
        'Unclosed string',
        'A string must end on the line where it starts. For several lines, use a heredoc.',
        range,
      );
    }
    const previous = pieces.at(-1);
    const piece = opensSequence(text, at)
      ? readSequence(scanner, grammar, at)
      : readText(scanner, at, form === 'quoted');
    if (piece.kind === 'text') {
      if (stripsNext) piece.value = piece.value.slice(leadingSpaces(piece.value));
    } else if (text[at + 2] === '~' && previous?.kind === 'text') {
      previous.value = previous.value.replace(TRAILING_SPACES, '');
    }
    stripsNext = piece.kind !== 'text' && scanner.peek() === '~}';
    pieces.push(piece);
    at = piece.end;
  }
}

function endOfTemplate(text: string, at: number, form: Form): number | undefined {
  if (form === 'quoted') return text[at] === '"' ? at + 1 : undefined;
  if (form === 'whole') return at >= text.length ? at : undefined;
  if (text[at - 1] !== '\n') return undefined;
  const line = text.slice(at, endOfLine(text, at));
  return line.trim() === form.marker ? at + line.trimEnd().length : undefined;
}

const opensSequence = (text: string, at: number): boolean =>
  (text[at] === '$' || text[at] === '%') && text[at + 1] === '{';

function readText(scanner: Scanner, start: number, quoted: boolean): Piece {
  const { text } = scanner;
  let value = '';
  let copied = start;
  let at = start;
  while (at < text.length) {
    const character = text[at];
    if (character === '$' || character === '%') {
      if (text[at + 1] === '{') break;
      if (text[at + 1] === character && text[at + 2] === '{') {
        value += text.slice(copied, at);
        copied = at + 1;
        at += 2;
      }
    } else if (character === '\n' || (quoted && character === '"')) {
      if (!quoted) at++;
      break;
    } else if (quoted && character === '\\') {
      const [meaning, length] = readEscape(scanner, at);
      value += text.slice(copied, at) + meaning;
      copied = at + length;
      at = copied - 1;
    }
    at++;
  }
  return { kind: 'text', value: value + text.slice(copied, at), start, end: at };
}

const ESCAPES = new Map(Object.entries({ n: '\n', r: '\r', t: '\t', '"': '"', '\\': '\\' }));

function readEscape(scanner: Scanner, at: number): [meaning: string, length: number] {
  const simple = ESCAPES.get(scanner.text.charAt(at + 1));
  if (simple) return [simple, 2];
  const digits = /^(?:u[\da-fA-F]{4}|U[\da-fA-F]{8})/.exec(scanner.text.slice(at + 1, at + 10))?.[0].slice(1) ?? '';
  const code = parseInt(digits, 16);
  if (code < 0xd800 || (code > 0xdfff && code <= 0x10ffff)) return [String.fromCodePoint(code), digits.length + 2];
  return fail(
    'Invalid escape',
    digits
      ? `No character has the code ${digits}.`
      : 'The escapes are \\n, \\r, \\t, \\", \\uNNNN and \\UNNNNNNNN. For a backslash itself, write \\\\.',
    scanner.range(at, Math.min(at + 2, scanner.text.length)),
  );
}

/** Leaves the scanner at the closing brace, because what follows it is not made of tokens. */
function readSequence(scanner: Scanner, grammar: Grammar, start: number): Piece {
  const sign = scanner.text[start];
  const outer = scanner.enter(false);
  scanner.resumeAt(start + (scanner.text[start + 2] === '~' ? 3 : 2));
  const content: Content =
    sign === '$'
      ? { kind: 'interpolation', expression: grammar.readExpression(scanner) }
      : readDirective(scanner, grammar);
  if (scanner.peek() !== '}' && scanner.peek() !== '~}') {
    scanner.unexpected(`"}" (for a literal "${sign}{", write "${sign}${sign}{")`);
  }
  scanner.skipNewlines();
  scanner.leave(outer);
  return Object.assign(content, { start, end: scanner.end });
}

function readDirective(scanner: Scanner, { readExpression, readLoop }: Grammar): Content {
  if (scanner.atKeyword('for')) return { kind: 'for', loop: readLoop(scanner) };
  const kind =
    (['if', 'else', 'endif', 'endfor'] as const).find((word) => scanner.atKeyword(word)) ??
    scanner.unexpected('if, else, endif, for or endfor (for a literal "%{", write "%%{")');
  scanner.advance();
  return kind === 'if' ? { kind, expression: readExpression(scanner) } : { kind };
}
