// What has changed outside since the last apply, as a normal plan finds it.
import { ifPossible } from '../if-possible';
import { sameValue } from '../language/values/equal';
import { fromJson } from '../language/values/json';
import { parseJson } from '../language/values/json-text';
import { childAt, markedPaths, markPaths } from '../language/values/path';
import { childrenOf, isWhollyKnown, NULL, SENSITIVE, type Value } from '../language/values/value';
import { appendAt } from '../maps';
import type { Address } from '../state/address';
import { elementsIn, isShuffled } from './outside';
import type { Change, Plan } from './plan/plan';
import { textIn } from './secrets/secrets';

export interface Finding {
  readonly address: Address;
  /** `added` is a change that no block covers, so that an apply would leave it. */
  readonly kind: 'deleted' | 'changed' | 'added' | 'overwritten';
  readonly attribute?: string;
  readonly gained?: readonly Value[];
  /** Absent where a refresh has been stored since, so that the state no longer holds it. */
  readonly lost?: readonly (Value | undefined)[];
}

/** The texts and numbers in a value, and in any JSON that it holds, less those that stand for "not set". */
function leavesOf(value: Value): string[] {
  const text = textIn(value);
  const parsed = text.startsWith('{') ? ifPossible(() => fromJson(parseJson(text))) : undefined;
  if (parsed) return leavesOf(parsed);
  return text && text !== '0' ? [text] : [...childrenOf(value)].flatMap(leavesOf);
}

/** Tells whether an element is the work of another block: one that names the object, and holds all that the element says. */
function siblingsWork(changes: readonly Change[]): (change: Change, element: Value) => boolean {
  const holders = new Map<string, [Change, Set<string>][]>();
  for (const change of changes) {
    const leaves = new Set(change.before && change.address.mode === 'managed' ? leavesOf(change.before) : []);
    for (const leaf of leaves) appendAt(holders, leaf, [change, leaves]);
  }
  return (change, element) => {
    const leaves = leavesOf(element);
    const names = ['id', 'arn', 'name'].map((name) => textIn(childAt(change.before!, name) ?? NULL));
    const naming = names.flatMap((name) => holders.get(name) ?? []);
    return naming.some(([other, held]) => other !== change && leaves.every((leaf) => held.has(leaf)));
  };
}

export function findingsIn({ changes }: Plan): Finding[] {
  let isSiblings: ReturnType<typeof siblingsWork> | undefined;
  return changes.flatMap((change): Finding[] => {
    const { address, causes, outside = {}, recorded, before, after } = change;
    if (causes[0]?.kind === 'lost') return [{ address, kind: 'deleted' }];
    const undone = new Set(causes.flatMap((cause) => (cause.kind === 'drift' ? String(cause.path[0]) : [])));
    const found = Object.entries(outside).flatMap(([attribute, noted]): Finding | [] => {
      const is = elementsIn(before!, attribute, isShuffled(noted));
      // What is secret now was most likely secret before.
      const was =
        recorded && elementsIn(markPaths(recorded, markedPaths(before!, SENSITIVE)), attribute, isShuffled(noted));
      const [now, planned] = [childAt(before!, attribute)!, childAt(after!, attribute)!];
      // A collection that has become a secret is no longer taken apart.
      const gained = noted.gained.map((digest) => is.get(digest) ?? now);

      if (isWhollyKnown(planned) && !sameValue(now, planned))
        return { address, kind: 'changed', attribute, gained, lost: noted.lost.map((digest) => was?.get(digest)) };
      const added = gained.filter((element) => !(isSiblings ??= siblingsWork(changes))(change, element));
      return added[0] ? { address, kind: 'added', attribute, gained: added } : [];
    });
    const overwritten = [...undone].filter((name) => !outside[name]);
    return [
      // A result such as `tags_all` repeats an argument.
      ...found.filter(({ attribute }) => !found.some((other) => attribute === `${other.attribute}_all`)),
      ...overwritten.map((attribute): Finding => ({ address, kind: 'overwritten', attribute })),
    ];
  });
}
