// What has changed in an object outside tsiac. The state keeps digests of it, so that a refresh does not forget it.
import { sameValue } from '../language/values/equal';
import { toJson } from '../language/values/json';
import { printJson } from '../language/values/json-text';
import { childAt } from '../language/values/path';
import {
  deepMarks,
  entriesOf,
  isMapping,
  isSequence,
  isWhollyKnown,
  mapChildren,
  NULL,
  objectValue,
  typeOf,
  unmarkDeep,
  type Value,
} from '../language/values/value';
import { isEmpty } from '../providers/native/equivalence';
import type { ResourceType } from '../providers/provider';
import { type Attribute, isArgument, isUnset, type Schema } from '../providers/schema';
import { saltedDigest } from '../state/last-apply';
import type { Outside, StoredObject } from '../state/state';
import type { ResourceDeclaration } from './graph/declarations';
import { textIn } from './secrets/secrets';
import { idOf } from './walk/sites';

const SECRET = '?';
/** It starts the digest of a whole list, which has the elements that it had, in another order or number. */
const WHOLE = '=';

export const isShuffled = (noted: Outside[string] | undefined): boolean => noted?.gained[0]?.[0] === WHOLE;

/** What a refresh has found. */
interface Prior {
  readonly stored: StoredObject;
  readonly type: ResourceType;
  readonly current: { readonly marked: Value } | undefined;
  readonly recorded: Value | undefined;
}

/** A collection is taken apart, so that what an apply adds to it later hides nothing. An entry is a map of one. */
function elementsOf(value: Value): readonly Value[] {
  if (value.marks) return [value];
  if (isMapping(value)) return Array.from(value.entries, (entry) => objectValue([entry]));
  return isSequence(value) ? value.items : value.kind === 'null' ? [] : [value];
}

/** By digest. The object's ID is the salt. */
export function elementsIn(object: Value, name: string, isWhole = false): Map<string, Value> {
  const salt = `${textIn(idOf(object) ?? NULL)} ${name}`;
  const digestOf = (element: Value): string => saltedDigest(salt, printJson(toJson(unmarkDeep(element))));
  const value = childAt(object, name) ?? NULL;
  if (isWhole) return new Map([[WHOLE + digestOf(value), value]]);
  return new Map(elementsOf(value).map((element) => [digestOf(element), element]));
}

/** Older provider binaries store null at a create, and an empty value in its place at the next read. */
function isOnlyFilledIn(was: Value, is: Value | undefined): boolean {
  if (!is || sameValue(was, is)) return is !== undefined;
  if (was.kind === 'null') return isEmpty(is, { type: typeOf(is) });
  const parts = [...entriesOf(was)];
  const isAlike = parts.length > 0 && parts.length === [...entriesOf(is)].length;
  return isAlike && parts.every(([key, part]) => isOnlyFilledIn(part, childAt(is, key)));
}

/** The argument whose entries a result repeats, as `tags_all` does those of `tags`. */
export const originalOf = ({ derivedFrom }: Attribute): string | undefined =>
  derivedFrom?.byPath ? derivedFrom.names[0] : undefined;

/** A provider may work an argument out from its copy and from today's settings, which is no change of the object. */
export function hasDrifted({ attributes }: Schema, was: Value, is: Value, name: string): boolean {
  const differs = (each: string): boolean => !isOnlyFilledIn(childAt(was, each)!, childAt(is, each));
  if (!differs(name)) return false;
  const copies = [...attributes].filter(([, attribute]) => originalOf(attribute) === name);
  return copies.every(([copy]) => differs(copy) || childAt(was, copy)!.kind === 'null');
}

function hasSameElements(was: Value, is: Value, name: string): boolean {
  const [old, now] = [elementsIn(was, name), elementsIn(is, name)];
  return now.size > 0 && old.size === now.size && [...now.keys()].every((digest) => old.has(digest));
}

/** Whether the planned map takes back any of what was noted. */
function undoes({ gained, lost }: Outside[string], current: Value, name: string, planned: Value): boolean {
  const kept = elementsIn(
    mapChildren(current, (part, key) => (key === name ? planned : part)),
    name,
  );
  const stays = gained.every((digest) => kept.has(digest));
  return !stays || lost.some((digest) => (digest === SECRET ? !gained[0] : kept.has(digest)));
}

/** What the state had noted and still holds, with what this refresh found. */
export function outsideOf({ stored, type, current, recorded }: Prior): Outside | undefined {
  const noted = stored.record.tsiac?.outside;
  if (!current || !(noted ?? recorded)) return undefined;
  const entries = [...type.schema.attributes].flatMap(([name, attribute]) => {
    // A mirror that only counts, as of a policy's attachments, cannot tell whose they are.
    const isList = type.mirrors.includes(name) && attribute.type.kind !== 'number';
    const isTold = isArgument(attribute) || originalOf(attribute) || isList;
    const isNew = recorded && isTold && hasDrifted(type.schema, recorded, current.marked, name);
    if (!isNew && !noted?.[name]) return [];
    const isWhole =
      (!noted?.[name] || isShuffled(noted[name])) && (!isNew || hasSameElements(recorded, current.marked, name));
    const is = elementsIn(current.marked, name, isWhole);
    const was = isNew ? elementsIn(recorded, name, isWhole) : is;
    const earlier = isShuffled(noted?.[name]) === isWhole ? noted?.[name] : undefined;
    const [gained, lost] = [new Set(earlier?.gained), new Set(earlier?.lost)];
    for (const digest of is.keys()) if (!lost.delete(digest) && !was.has(digest)) gained.add(digest);
    // Nothing is kept of a secret that the state no longer holds.
    for (const [digest, element] of was)
      if (!is.has(digest) && !gained.has(digest)) lost.add(deepMarks(element) ? SECRET : digest);
    const entry = { gained: [...gained].filter((digest) => is.has(digest)), lost: [...lost] };
    return (entry.gained[0] ?? entry.lost[0]) ? [[name, entry] as const] : [];
  });
  return entries[0] && Object.fromEntries(entries);
}

export function outsideWhere(outside: Outside | undefined, stays: (name: string) => unknown): Outside | undefined {
  const entries = outside && Object.entries(outside).filter(([name]) => stays(name));
  return entries?.[0] && Object.fromEntries(entries);
}

/** What the plan undoes, and what was added where the block says nothing. The rest is as the block wants it. */
export function unwanted(
  prior: Prior,
  { resource }: ResourceDeclaration,
  config: Value,
  after: Value,
): Outside | undefined {
  const [outside, { ignoreChanges }] = [outsideOf(prior), resource];
  return outsideWhere(outside, (name) => {
    const [attribute, part] = [prior.type.schema.attributes.get(name)!, childAt(after, name)!];
    const [noted, current, original] = [outside![name]!, prior.current!.marked, originalOf(attribute)];
    const isIgnored = ignoreChanges === 'all' || ignoreChanges.some(({ path }) => path[0] === (original ?? name));
    // The keys that are ignored may have changed outside, and the others by an edit.
    if (isWhollyKnown(part) && !sameValue(childAt(current, name)!, part))
      return !isIgnored || !isMapping(part) || undoes(noted, current, name, part);
    return (
      !isIgnored && !original && isUnset(childAt(config, name)!, attribute) && !isShuffled(noted) && noted.gained[0]
    );
  });
}
