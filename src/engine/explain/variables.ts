// Variables in the record of the last apply: a digest of each part, and the value of those that the state shows anyway.
import { toJson } from '../../language/values/json';
import { printJson } from '../../language/values/json-text';
import { childAt, formatPath, type Path } from '../../language/values/path';
import {
  deepMarks,
  entriesOf,
  isMapping,
  isSequence,
  sizeOf,
  unmarkDeep,
  type Value,
} from '../../language/values/value';
import { cached } from '../../maps';
import type { Digests, LastApply, Verdict } from '../../state/last-apply';
import type { Revision } from '../plan/plan';
import { type Secrets, textIn } from '../secrets/secrets';
import { MOST_PARTS } from './pieces';

const [DEEPEST, LONGEST] = [3, 200];

const textOf = (value: Value): string => printJson(toJson(unmarkDeep(value)));
const nameOf = (name: string, path: Path): string => formatPath([name, ...path]).replace(`["${name}"]`, name);

/** A map is taken apart, unless it is secret or large. */
const partsOf = (value: Value, path: Path): [string, Value][] =>
  isMapping(value) && !value.marks && path.length < DEEPEST && value.entries.size <= MOST_PARTS
    ? [...value.entries]
    : [];

/** Gives the parts that have no parts of their own, by their names in the record. */
export function addVariable(digests: Digests, name: string, value: Value, path: Path = []): [string, Value][] {
  const [key, parts] = [JSON.stringify([name, path]), partsOf(value, path)];
  digests.set(key, textOf(value));
  return parts[0] ? parts.flatMap(([step, part]) => addVariable(digests, name, part, [...path, step])) : [[key, value]];
}

/** The texts in a value that is short, and holds no secret. */
export function shownTexts(value: Value, secrets: Secrets): string[] | undefined {
  const textsIn = (each: Value): string[] =>
    isMapping(each) || isSequence(each)
      ? [...entriesOf(each)].flatMap(([key, part]) => [...(typeof key === 'string' ? [key] : []), ...textsIn(part)])
      : [each.kind === 'bool' ? String(each.value) : textIn(each)];
  if (deepMarks(value) || sizeOf(value) > LONGEST || textOf(value).length > LONGEST) return undefined;
  const texts = textsIn(value);
  return texts.some((text) => secrets.has(text) || secrets.mask(text) !== text) ? undefined : texts;
}

export interface Recalled {
  readonly digests: Digests;
  readonly last: LastApply | undefined;
  readonly secrets: Secrets;
  /** By the name of a part. Each instance of a for_each asks about the whole variable. */
  readonly verdicts: Map<string, Verdict>;
}

/** The parts that differ, of those that `wanted` leads to. */
export function editsOfVariable(from: Recalled, name: string, value: Value, wanted: Path, path: Path = []): Revision[] {
  const { digests, last, secrets } = from;
  const keyAt = (at: Path): string => JSON.stringify([name, at]);
  const verdict = cached(from.verdicts, keyAt(path), () => digests.compare(keyAt(path), textOf(value)));
  if (verdict === 'same' || (verdict === 'unknown' && path.length === 0)) return [];
  const [parts, step] = [partsOf(value, path), wanted[path.length]];
  const wasApart = parts.some(([key]) => digests.has(keyAt([...path, key])));
  const isGone = step !== undefined && !childAt(value, step) && digests.has(keyAt([...path, step]));
  if (isGone) return [{ kind: 'variable', name: nameOf(name, [...path, step]) }];
  const inner = (wasApart ? parts : [])
    .filter(([key]) => step === undefined || key === step)
    .flatMap(([key, part]) => editsOfVariable(from, name, part, wanted, [...path, key]));
  if (inner[0] || (wasApart && step !== undefined)) return inner;
  const before = last?.values?.[digests.keyOf(keyAt(path))];
  const isShown = before !== undefined && shownTexts(value, secrets);
  return [
    { kind: 'variable', name: nameOf(name, path), ...(isShown && { before: printJson(before), after: textOf(value) }) },
  ];
}
