// The old spellings that formatting replaces: "${x}" alone, quoted types, and labels without quotes.
import type { Span } from './diagnostics';
import { depthOf, type Lexeme } from './format-tokens';
import { stringLiteral } from './literal';
import type { Block, Body } from './tree';

type Rewrite = (lexemes: Lexeme[]) => Lexeme[];

const OPEN: Lexeme = { kind: '(', text: '(' };
const CLOSE: Lexeme = { kind: ')', text: ')' };

const withoutInterpolation: Rewrite = (lexemes) => {
  if (lexemes[0]?.kind !== 'quote' || lexemes[1]!.kind !== '${' || lexemes[1]!.text[0] !== '$') return lexemes;
  let depth = 0;
  const closing = lexemes.findIndex((lexeme, at) => at > 0 && (depth += depthOf([lexeme])) === 0);
  if (closing !== lexemes.length - 2) return lexemes;
  const isCode = ({ kind }: Lexeme): boolean => kind !== 'newline';
  const within = lexemes.slice(2, closing);
  const inner = within.slice(within.findIndex(isCode), within.findLastIndex(isCode) + 1);
  const isEnclosed = inner[0]!.kind === '(' && inner.at(-1)!.kind === ')';
  return inner.every(isCode) || isEnclosed ? inner : [OPEN, ...inner, CLOSE];
};

const MODERN_TYPES = new Map([
  ['list', 'list(any)'],
  ['map', 'map(any)'],
  ['set', 'set(any)'],
  ['"string"', 'string'],
  ['"list"', 'list(string)'],
  ['"map"', 'map(string)'],
]);

const asModernType: Rewrite = (lexemes) => {
  const text = MODERN_TYPES.get(lexemes.map((lexeme) => lexeme.text).join(''));
  return text ? [{ kind: 'name', text }] : lexemes;
};

const withQuotedLabels =
  ({ labels }: Block): Rewrite =>
  ([type]) => [
    type!,
    ...labels.flatMap((label): Lexeme[] => [
      { kind: 'quote', text: stringLiteral(label).slice(0, -1) },
      { kind: 'unquote', text: '"' },
    ]),
  ];

function* rewritesIn(body: Body, path: string): Generator<[Span, Rewrite]> {
  const { attributes, blocks } = body.content();
  for (const { name, expression } of attributes)
    yield [expression.range, path === '/variable' && name === 'type' ? asModernType : withoutInterpolation];
  for (const block of blocks) {
    yield [block.header, withQuotedLabels(block)];
    yield* rewritesIn(block.body, `${path}/${block.type}`);
  }
}

export function modernize(lexemes: readonly Lexeme[], body: Body): Lexeme[] {
  const byStart = new Map(Array.from(rewritesIn(body, ''), (each) => [each[0].start, each]));
  const parts: Lexeme[][] = [];
  for (let at = 0; at < lexemes.length;) {
    const [span, rewrite] = byStart.get(lexemes[at]!.start ?? -1) ?? [];
    const from = at++;
    while (span && (lexemes[at]!.start ?? Infinity) < span.end) at++;
    parts.push(rewrite?.(lexemes.slice(from, at)) ?? [lexemes[from]!]);
  }
  return parts.flat();
}
