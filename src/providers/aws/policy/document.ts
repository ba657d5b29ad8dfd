// JSON that loses nothing: a number keeps its digits, and a key that appears twice is refused.
import { ifPossible } from '../../../if-possible';

/** A number, `true`, `false` or `null`, as it was written. */
interface Literal {
  readonly literal: string;
}
export type Members = Map<string, Node>;
export type Node = string | Literal | Node[] | Members;

export const literalIn = (node: Node | undefined): string | undefined =>
  typeof node === 'object' && 'literal' in node ? node.literal : undefined;

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\]]|[^\s,:"{}[\]]+/g;

/** Nothing if the text is not JSON, or if its meaning depends on which of two equal keys a reader takes. */
export function parseDocument(text: string): Node | undefined {
  const tokens = text.match(TOKEN) ?? [];
  let at = 0;
  function next(): Node {
    const token = tokens[at++]!;
    if (token !== '[' && token !== '{')
      return token.startsWith('"') ? (JSON.parse(token) as string) : { literal: token };
    const parts: Node[] = [];
    while (tokens[at] !== ']' && tokens[at] !== '}') parts.push(next());
    at++;
    if (token === '[') return parts;
    const members: Members = new Map();
    for (let index = 0; index < parts.length; index += 2) members.set(parts[index] as string, parts[index + 1]!);
    if (members.size * 2 < parts.length) throw new SyntaxError('A key appears twice.');
    return members;
  }
  return ifPossible(() => JSON.parse(text)) === undefined ? undefined : ifPossible(next);
}

/** Members keep their order. With an empty `indent`, it is all on one line. */
export function printDocument(node: Node, indent = '  ', margin = indent && '\n'): string {
  if (typeof node === 'string') return JSON.stringify(node);
  if ('literal' in node) return node.literal;
  const inner = margin + indent;
  const parts = Array.isArray(node)
    ? node.map((item) => printDocument(item, indent, inner))
    : [...node].map(([key, item]) => `${JSON.stringify(key)}:${indent && ' '}${printDocument(item, indent, inner)}`);
  const body = parts.length > 0 ? inner + parts.join(`,${inner}`) + margin : '';
  return Array.isArray(node) ? `[${body}]` : `{${body}}`;
}
