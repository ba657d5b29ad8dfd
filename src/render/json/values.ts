// Values in Terraform's JSON output: the known parts, and beside them the same shape with flags.
import { toJson } from '../../language/values/json';
import type { Json } from '../../language/values/json-text';
import { typeToJson } from '../../language/values/json-type';
import {
  holdsSensitive,
  isMapping,
  isSensitive,
  isSequence,
  isWhollyKnown,
  typeOf,
  type Value,
} from '../../language/values/value';

/** JSON in which a property that is `undefined` is left out. */
export type Document = Json | undefined | readonly Document[] | { readonly [key: string]: Document };

/** An object with a member for each item, or nothing if there is none. */
export function named<T>(items: Iterable<readonly [string, T]>, json: (item: T) => Document): Document {
  const entries = Array.from(items, ([name, item]) => [name, json(item)] as const);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** An unknown is left out of an object, and is null in a list. */
export function knownJson(value: Value | undefined): Document {
  if (!value) return null;
  if (isWhollyKnown(value)) return toJson(value);
  if (isSequence(value)) return value.items.map((item) => knownJson(item) ?? null);
  return isMapping(value) ? (named(value.entries, knownJson) ?? {}) : undefined;
}

const EMPTY_FLAGS: Readonly<Record<string, Document>> = { list: [], set: [], tuple: [], map: {}, object: {} };

function flags(value: Value | undefined, isFlagged: (value: Value) => boolean): Document {
  if (!value || isFlagged(value)) return Boolean(value);
  if (isSequence(value)) return value.items.map((item) => flags(item, isFlagged));
  if (value.kind === 'unknown') return EMPTY_FLAGS[typeOf(value).kind] ?? false;
  if (!isMapping(value)) return false;
  const entries = Array.from(value.entries, ([key, part]) => [key, flags(part, isFlagged)] as const);
  return Object.fromEntries(entries.filter(([, flag]) => flag !== false));
}

export const unknownFlags = (value: Value | undefined): Document => flags(value, ({ kind }) => kind === 'unknown');
export const sensitiveFlags = (value: Value | undefined): Document => flags(value, isSensitive);

/** The flag covers inferred secrets too, so that a tool which trusts it does not print them. */
export function outputJson(value: Value): Document {
  const sensitive = holdsSensitive(value);
  return isWhollyKnown(value) ? { sensitive, type: typeToJson(typeOf(value)), value: toJson(value) } : { sensitive };
}
