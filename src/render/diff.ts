// The difference between two values, laid out as Terraform does. An absent side means added or removed.
import { HIDDEN } from '../engine/secrets/net';
import { ifPossible } from '../if-possible';
import { stringLiteral } from '../language/syntax/literal';
import { sameValue } from '../language/values/equal';
import { fromJson } from '../language/values/json';
import { parseJson } from '../language/values/json-text';
import { compareText } from '../language/values/order';
import { isName, type Path } from '../language/values/path';
import { isMapping, isSequence, stringValue, type Mapping, type Sequence, type Value } from '../language/values/value';
import { align, type Pair } from './align';
import { counted, harmless, type Look, type Tone } from './look';
import { scalarText } from './value-text';

export interface Layout {
  readonly look: Look;
  /** The address of what is shown. Its own unknowns need no origin. */
  readonly owner: string;
  /** False for a state, where nothing changes and all is shown. */
  readonly hasSigns: boolean;
  readonly replacePaths: readonly Path[];
  /** It stands for several objects, so it leaves out what stays as it is in each, and does not count that. */
  readonly isShared?: boolean;
}

const TONES: Readonly<Record<string, Tone>> = { '+': 'green', '-': 'red', '~': 'yellow' };
/** Shown even when they do not change, to tell one object from another. */
const IDENTIFYING = new Set(['id', 'name', 'Sid']);

export const isUnchanged = ([before, after]: Pair<Value>): boolean =>
  Boolean(before && after && sameValue(before, after));

export function signOf(pair: Pair<Value>): string {
  return !pair[0] ? '+' : !pair[1] ? '-' : isUnchanged(pair) ? ' ' : '~';
}

/** The start of a line: `depth` levels in, and the sign. */
export function lead({ look, hasSigns }: Layout, depth: number, sign = ' '): string {
  if (!hasSigns) return '    '.repeat(depth);
  return `${'    '.repeat(depth)}  ${sign === ' ' ? sign : look.paint(TONES[sign]!, sign)} `;
}

export function hiddenNote(layout: Layout, depth: number, count: number, noun: string): string {
  if (count === 0) return '';
  const what = layout.isShared ? `unchanged ${noun}s` : counted(count, `unchanged ${noun}`);
  return `${lead(layout, depth)}${layout.look.paint('dim', `# (${what} hidden)`)}\n`;
}

/** Puts the note on the first line of a value, which is where the reader finds its name. */
export function noteReplacement(layout: Layout, path: Path, text: string): string {
  const forces = layout.replacePaths.some(
    (each) => each.length === path.length && each.every((key, at) => key === path[at]),
  );
  return forces ? text.replace(/\n|$/, (end) => ` ${layout.look.paint('red', '# forces replacement')}${end}`) : text;
}

export interface Row {
  readonly name: string;
  readonly pair: Pair<Value>;
  readonly path: Path;
  /** Stands in for the usual text of the value. */
  readonly text?: string | undefined;
}

/** Lines of `name = value`, with the equals signs in one column. */
export function renderRows(layout: Layout, rows: readonly Row[], depth: number): string {
  const width = rows.reduce((widest, { name }) => Math.max(widest, name.length), 0);
  const line = ({ name, pair, path, text }: Row): string => {
    const value = noteReplacement(layout, path, text ?? diffValue(layout, pair, path, depth));
    return `${lead(layout, depth, signOf(pair))}${name.padEnd(width)} = ${value}\n`;
  };
  return rows.map(line).join('');
}

export const isShown = (layout: Layout, name: string, pair: Pair<Value>): boolean =>
  !layout.hasSigns || !isUnchanged(pair) || IDENTIFYING.has(name);

function diffMappings(layout: Layout, [before, after]: Pair<Mapping>, path: Path, depth: number): string {
  const keys = [...new Set([...(before?.entries.keys() ?? []), ...(after?.entries.keys() ?? [])])];
  const isMap = (after ?? before)!.kind === 'map';
  const rows = (before && after ? keys.sort(compareText) : keys).flatMap((key): Row[] => {
    const pair = [before?.entries.get(key), after?.entries.get(key)] as const;

    return isShown(layout, key, pair)
      ? [{ name: isMap || !isName(key) ? stringLiteral(key) : key, pair, path: [...path, key] }]
      : [];
  });
  const hidden = hiddenNote(layout, depth + 1, keys.length - rows.length, isMap ? 'element' : 'attribute');
  return keys.length === 0 ? '{}' : `{\n${renderRows(layout, rows, depth + 1)}${hidden}${lead(layout, depth)}}`;
}

export function pairItems(before: readonly Value[] = [], after: readonly Value[] = []): Pair<Value>[] {
  if (before.length > 0 && after.length > 0)
    return align(before, after, sameValue, (a, b) => isMapping(a) && isMapping(b));
  return [...before.map((item) => [item, undefined] as const), ...after.map((item) => [undefined, item] as const)];
}

/** Shows what changed, with one unchanged neighbour on each side. */
function withContext<T>(
  layout: Layout,
  pairs: readonly Pair<T>[],
  isSame: (pair: Pair<T>) => boolean,
  depth: number,
  noun: string,
  line: (pair: Pair<T>, index: number) => string,
): string {
  const same = pairs.map(isSame);
  const showsAll = same.every(Boolean);
  let [text, hidden] = ['', 0];
  for (const [index, pair] of pairs.entries()) {
    if (!showsAll && same[index] && same[index - 1] !== false && same[index + 1] !== false) hidden++;
    else [text, hidden] = [text + hiddenNote(layout, depth, hidden, noun) + line(pair, index), 0];
  }
  return text + hiddenNote(layout, depth, hidden, noun);
}

function diffSequences(layout: Layout, [before, after]: Pair<Sequence>, path: Path, depth: number): string {
  const pairs = pairItems(before?.items, after?.items);
  const line = (pair: Pair<Value>, index: number): string =>
    `${lead(layout, depth + 1, signOf(pair))}${diffValue(layout, pair, [...path, index], depth + 1)},\n`;
  return pairs.length === 0
    ? '[]'
    : `[\n${withContext(layout, pairs, isUnchanged, depth + 1, 'element', line)}${lead(layout, depth)}]`;
}

const structureOf = (text: string | undefined): Value | undefined =>
  text && /^\s*[[{]/.test(text) ? ifPossible(() => fromJson(parseJson(text))) : undefined;

function diffLines(layout: Layout, [before, after]: Pair<string>, depth: number): string {
  const [old, now] = [before, after].map((text) => text?.replace(/\n$/, '').split('\n') ?? []) as [string[], string[]];
  const pairs = align(
    old,
    now,
    (a, b) => a === b,
    () => false,
  );
  const line = ([a, b]: Pair<string>): string => {
    const sign = before === undefined || after === undefined || a === b ? ' ' : a === undefined ? '+' : '-';
    return `${lead(layout, depth + 1, sign)}${harmless(a ?? b!)}\n`;
  };
  return `<<-EOT\n${withContext(layout, pairs, ([a, b]) => a === b, depth + 1, 'line', line)}${lead(layout, depth)}EOT`;
}

/** Nothing if the texts are best shown in quotes. */
function diffTexts(layout: Layout, texts: Pair<string>, path: Path, depth: number): string | undefined {
  const structures: Pair<Value> = [structureOf(texts[0]), structureOf(texts[1])];
  const isJson = texts.every((text, side) => text === undefined || structures[side]);
  // Where the structure is the same, the change is in the text alone, and must be shown there.
  if (isJson && (texts[0] === texts[1] || !isUnchanged(structures))) {
    const inner = `${lead(layout, depth + 1, structures.every(Boolean) ? signOf(structures) : ' ')}${diffValue(layout, structures, [...path, ''], depth + 1)}`;
    return `jsonencode(\n${inner}\n${lead(layout, depth)})`;
  }
  const differsInLines = texts[0] === texts[1] || texts[0]?.replace(/\n$/, '') !== texts[1]?.replace(/\n$/, '');
  return differsInLines && texts.some((text) => text?.trimEnd().includes('\n'))
    ? diffLines(layout, texts, depth)
    : undefined;
}

function oneSide(layout: Layout, value: Value): string {
  const origin = value.kind === 'unknown' ? value.origin?.name : undefined;
  const isOwn = origin === undefined || origin.startsWith(`${layout.owner}.`);
  return isOwn ? scalarText(value)! : `(known after apply: ${origin})`;
}

export function diffValue(layout: Layout, pair: Pair<Value>, path: Path, depth: number): string {
  const [old, now] = pair;
  const sides = pair.filter((value) => value !== undefined);
  if (sides.some(({ marks }) => marks)) return HIDDEN;
  if (sides.every(isMapping)) return diffMappings(layout, pair as Pair<Mapping>, path, depth) + retyped(pair);
  if (sides.every(isSequence)) return diffSequences(layout, pair as Pair<Sequence>, path, depth) + retyped(pair);
  const texts = pair.map((value) => (value?.kind === 'string' ? value.value : undefined)) as unknown as Pair<string>;
  const asText = sides.every(({ kind }) => kind === 'string') ? diffTexts(layout, texts, path, depth) : undefined;
  if (asText !== undefined) return asText;
  if (!old || !now || isUnchanged(pair)) return oneSide(layout, sides[0]!);
  const alone = (side: Pair<Value>, value: Value): string =>
    value.kind === 'string' && now.kind === 'string' && old.kind === 'string'
      ? oneSide(layout, value)
      : diffValue(layout, side, [...path, ''], depth);
  return `${alone([old, undefined], old)} ${layout.look.paint('yellow', '->')} ${alone([undefined, now], now)}`;
}

/** A change of type alone would otherwise look like no change. */
function retyped([old, now]: Pair<Value>): string {
  return old && now && old.kind !== now.kind ? ` # was a ${old.kind}, is now a ${now.kind}` : '';
}

/** Two texts in the form that their attribute compares them in, unless that would hide how they differ. */
export function inCanonicalForm(pair: Pair<Value>, canonical: (text: string) => string): Pair<Value> {
  const [old, now] = pair;
  if (old?.kind !== 'string' || now?.kind !== 'string' || old.marks || now.marks) return pair;
  const shown = [stringValue(canonical(old.value)), stringValue(canonical(now.value))] as const;
  return isUnchanged(shown) ? pair : shown;
}
