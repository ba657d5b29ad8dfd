// HCL 1 and its JSON form, in which the CLI configuration is written. It has no expressions, so "${x}" is plain text.
import { fail, type Range, type SourceFile } from './diagnostics';

/** A block and an object are alike, and a label is an item within: `a "b" { }` is `a = { b = { } }`. */
export interface Item {
  readonly key: string;
  readonly range: Range;
  /** Its strings, numbers and booleans: one, or those of a list. */
  readonly texts: string[];
  /** What is in its braces, or in those of a list's objects. */
  readonly items: Item[];
}

const MAX_DEPTH = 100;
const BLANK = /(?:\s|(?:#|\/\/).*|\/\*[^]*?\*\/)*/y;
const STRING = /"((?:\$\{[^}\n]*\}|[^"\\\n$]|\$(?!\{[^}\n]*\})|\\.)*)"/y;
const HEREDOC = /<<-?(\w+)\r?\n([^]*?)^[ \t]*\1\r?$/my;
const WORD = /[\p{L}\p{N}_.+-]+/uy;
const ESCAPES: Readonly<Record<string, string>> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

/** Throws a DiagnosticError. */
export function parseHcl1(file: SourceFile): Item[] {
  let at = 0;

  function take(pattern: RegExp): RegExpExecArray | null {
    BLANK.lastIndex = at;
    pattern.lastIndex = at += BLANK.exec(file.text)![0].length;
    const match = pattern.exec(file.text);
    if (match) at = pattern.lastIndex;
    return match;
  }

  function refuse(detail: string): never {
    fail('Invalid syntax', detail, { file, start: at, end: at });
  }

  function unescaped(_: string, code: string | undefined, letter = ''): string {
    if (code) return String.fromCharCode(parseInt(code.slice(1), 16));
    return ESCAPES[letter] ?? (/["\\/]/.test(letter) ? letter : refuse('Write a backslash in a string as \\\\.'));
  }

  const scalar = (): string | undefined =>
    take(STRING)?.[1]!.replace(/\\(?:(u[\da-fA-F]{4}|x[\da-fA-F]{2})|(.))/g, unescaped) ?? take(WORD)?.[0];

  function readValue(into: Item, depth: number): void {
    if (depth > MAX_DEPTH) refuse(`This nests too deeply. The limit is ${MAX_DEPTH} levels.`);
    if (take(/\{/y)) return void into.items.push(...readItems(/\}/y, depth + 1));
    if (take(/\[/y)) for (; !take(/\]/y); take(/,/y)) readValue(into, depth + 1);
    else if (!take(/null\b/y))
      into.texts.push(take(HEREDOC)?.[2] ?? scalar() ?? refuse('A value must come here, such as "text" in quotes.'));
  }

  function readItem(depth: number): Item {
    take(BLANK);
    const start = at;
    const key = scalar() ?? refuse('A name or a closing brace must come here.');
    const item: Item = { key, range: { file, start, end: at }, texts: [], items: [] };
    if (take(/[=:]|(?=\{)/y) || depth > MAX_DEPTH) readValue(item, depth);
    else if (take(/(?=["\p{L}_])/uy)) item.items.push(readItem(depth + 1));
    else refuse('An equals sign or an opening brace must come here.');
    return item;
  }

  function readItems(end: RegExp, depth: number): Item[] {
    const items: Item[] = [];
    for (; !take(end); take(/,/y)) items.push(readItem(depth));
    return items;
  }

  return readItems(take(/\{/y) ? /\}\s*$/y : /$/y, 0);
}

/** What is within each item of this name. */
export const itemsUnder = (items: readonly Item[], name: string): Item[] =>
  items.flatMap(({ key, items: within }) => (key === name ? within : []));

/** Of several items with this name, the last counts. */
export const textsOf = (items: readonly Item[], name: string): string[] | undefined =>
  items.findLast(({ key }) => key === name)?.texts;
