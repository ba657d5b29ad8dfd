// Finds the deletes and creates that are one object under two addresses. A wrong pair is worse than none.
import { childAt } from '../../language/values/path';
import { childrenOf, isWhollyKnown, mapChildren, type Value } from '../../language/values/value';
import { appendAt, cached } from '../../maps';
import type { ResourceType } from '../../providers/provider';
import { declarationOf } from '../../state/address';
import { blockOf, type Graph, removalOf } from '../graph/declarations';
import { qualified } from '../remote-names';
import { likeness, unknownPlaces } from './likeness';
import type { Change, Realms } from './plan';

// These two keep the cost linear. Past them, fewer pairs are found.
/** How many references in a row are followed. */
const MOST_PASSES = 12;
/** How many patterns of unknowns the creates of one type may have. */
const MOST_PATTERNS = 32;

/** Deletes and creates, each in order of address. */
interface Group {
  readonly old: Change[];
  readonly fresh: Change[];
}

function grouped(changes: readonly Change[], keyOf: (change: Change) => string | undefined): Group[] {
  const groups = new Map<string | undefined, Group>();
  for (const change of changes)
    cached(groups, keyOf(change), () => ({ old: [], fresh: [] }))[change.after ? 'fresh' : 'old'].push(change);
  groups.delete(undefined);
  return [...groups.values()].filter(({ old, fresh }) => old[0] && fresh[0]);
}

/** The names and keys that tell these addresses from each other. */
function endings(changes: readonly Change[]): string {
  const lists = changes.map(({ address }) => [...address.module, address].flatMap(({ name, key }) => [name, key]));
  const at = lists[0]!.findIndex((part, index) => lists.some((list) => list[index] !== part));
  return JSON.stringify(lists.map((list) => (at < 0 ? [] : list.slice(at))));
}

/** One and one, or look-alikes that all keep the names and keys that tell them apart. */
const isUnambiguous = ({ old, fresh }: Group): boolean => endings(old) === endings(fresh);

/** Groups what is alike in all that is known. An old object that fits in two groups spoils both. */
function lookAlikes({ old, fresh }: Group, type: ResourceType, valueOf: (change: Change) => Value): Group[] {
  const patterns = new Map<string, Change[]>();
  for (const create of fresh) appendAt(patterns, JSON.stringify([...new Set(unknownPlaces(valueOf(create)))]), create);
  if (patterns.size > MOST_PATTERNS) return [];
  const groups = [...patterns].flatMap(([pattern, creates]) => {
    const leftOut = new Set(JSON.parse(pattern) as string[]);
    const textOf = (change: Change): string => likeness(valueOf(change), leftOut, type.livesOutside);
    return grouped([...old, ...creates], textOf).map((group) => ({
      ...group,
      isBlank: textOf(group.old[0]!) === '{}',
    }));
  });
  const fits = new Map<Change, Group[]>();
  for (const group of groups) for (const each of group.old) appendAt(fits, each, group);
  // Where nothing is set, only the name is left to go by.
  return groups.filter(({ old, fresh, isBlank }) =>
    old.every(
      (each, at) => fits.get(each)!.length === 1 && (!isBlank || each.address.name === fresh[at]?.address.name),
    ),
  );
}

/** By the address of a create, the delete of the same object. A partial plan cannot tell that a likeness is unique. */
export function pairRenamed(
  graph: Graph,
  realms: Realms,
  changes: readonly Change[],
  isPartial: boolean,
): Map<string, Change> {
  const pairs = new Map<string, Change>();
  const deletes = changes.filter(
    ({ action, deposed, previousAddress, address }) =>
      action === 'delete' && !deposed && !previousAddress && !removalOf(graph, declarationOf(address)),
  );
  if (!deletes[0]) return pairs;
  const creates = changes.filter(({ action, recorded }) => action === 'create' && !recorded);
  const unpaired = new Set([...deletes, ...creates]);
  const ofOneType = (): Group[] =>
    grouped([...unpaired], ({ provider, address }) => qualified(realms, provider, address.type));
  const typeIn = ({ fresh }: Group): ResourceType => blockOf(graph, fresh[0]!.address)!.type as ResourceType;
  const created = new Set(creates.map(({ address }) => address.text));

  /** With what the renamed objects would keep, in place of the unknowns that stand for it. */
  function resolved(value: Value): Value {
    if (isWhollyKnown(value)) return value;
    if (value.kind !== 'unknown') return mapChildren(value, resolved);
    const old = value.sameAs && pairs.get(value.sameAs.address)?.before;
    return (old && childAt(old, value.sameAs!.attribute)) ?? value;
  }
  /** What is made from a new object is new too, until that one turns out renamed. */
  function needsNew(value: Value, own: string): boolean {
    if (isWhollyKnown(value)) return false;
    if (value.kind !== 'unknown') return [...childrenOf(value)].some((part) => needsNew(part, own));
    const name = value.origin?.name ?? '';
    const source = [...name.matchAll(/\./g)].map(({ index }) => name.slice(0, index)).find((each) => created.has(each));
    return source !== undefined && source !== own && !pairs.has(source);
  }
  function accept(groups: readonly Group[]): boolean {
    const clear = groups.filter(isUnambiguous);
    for (const { old, fresh } of clear) {
      fresh.forEach(({ address }, at) => pairs.set(address.text, old[at]!));
      for (const each of [...old, ...fresh]) unpaired.delete(each);
    }
    return clear.length > 0;
  }

  for (let pass = 0; pass < MOST_PASSES; pass++) {
    const values = new Map<Change, Value>();
    const valueOf = (change: Change): Value => change.before ?? cached(values, change, () => resolved(change.after!));
    const named = ofOneType().flatMap((group) =>
      grouped([...group.old, ...group.fresh], (change) => typeIn(group).remoteName(valueOf(change))),
    );
    if (accept(named)) continue;
    const isReady = (create: Change): boolean => !needsNew(valueOf(create), create.address.text);
    const alike = (isRival: (create: Change) => boolean): Group[] =>
      ofOneType()
        .flatMap((group) => lookAlikes({ ...group, fresh: group.fresh.filter(isRival) }, typeIn(group), valueOf))
        .filter(({ fresh }) => fresh.every(isReady));
    // A create that waits for another must not keep that very one from being unique.
    if (isPartial || !(accept(alike(() => true)) || accept(alike(isReady)))) break;
  }
  return pairs;
}
