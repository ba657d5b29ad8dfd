// A replacement that only unknown values force is decided once they are known.
import { type Path, valueAt } from '../../language/values/path';
import { isWhollyKnown, NULL } from '../../language/values/value';
import { appendAt } from '../../maps';
import { departure } from '../../providers/checked';
import { declarationOf } from '../../state/address';
import { dependentsOf, type Graph } from '../graph/declarations';
import { reachable } from '../schedule';
import type { Change } from './plan';
import { type Stored, storedDependencies } from './selection';

const deletes = ({ action }: Change): boolean => action === 'replace' || action === 'delete';
const addressesIn = ({ causes }: Change): string[] =>
  causes.flatMap((cause) => ('address' in cause ? cause.address : []));

function isForcedByUnknowns(change: Change): boolean {
  if (change.action !== 'replace' || change.causes.length === 0) return false;
  const { before, after, replacePaths, causes } = change;
  const mayStay = (path: Path): boolean => {
    const planned = valueAt(after, path) ?? NULL;
    return !isWhollyKnown(planned) && !departure(planned, valueAt(before, path) ?? NULL);
  };
  return causes.every(({ kind }) => kind === 'upstream') && replacePaths.every(mayStay);
}

/**
 * Marks those replacements in `changes`, and gives the IDs that must wait for them. One stays unconditional if something
 * that it, or what follows it, depends on is deleted meanwhile: its own delete would have to come first.
 */
export function markConditional(
  graph: Graph,
  stored: Stored,
  changes: Map<string, Change>,
  heldBack: readonly string[],
): string[] {
  const undecided = new Set<string>();
  const candidates = new Map<string, Change[]>();
  for (const change of changes.values())
    if (isForcedByUnknowns(change)) appendAt(candidates, declarationOf(change.address), change);
  if (candidates.size === 0) return [];
  const deleting = new Set([...changes.values()].filter(deletes).map(({ address }) => declarationOf(address)));
  // What lives in an object follows it, though it may not refer to it.
  const affected = new Map<string, string[]>();
  for (const change of changes.values()) {
    for (const cause of addressesIn(change).flatMap((text) => changes.get(text) ?? []))
      appendAt(affected, declarationOf(cause.address), declarationOf(change.address));
  }
  const followers = (id: string): string[] =>
    undecided.has(id) ? [] : [...dependentsOf(graph, id), ...(affected.get(id) ?? [])];
  const needs = (id: string): string[] => [
    ...(graph.managedDependencies.get(id) ?? []),
    ...storedDependencies(stored, id),
  ];
  function canWait(id: string): boolean {
    const later = reachable([id], followers);
    const earlier = [...reachable(later, needs)].filter((each) => !later.has(each) && !undecided.has(each));
    if (earlier.some((each) => deleting.has(each)) || heldBack.some((each) => later.has(each))) return false;
    for (const each of later) undecided.add(each);
    return true;
  }
  const mayNotChange = (text: string): boolean => {
    const cause = changes.get(text);
    return cause?.action === 'replace' ? Boolean(cause.isConditional) : cause?.action !== 'create';
  };
  for (const id of graph.declarations.keys()) {
    const hanging = candidates.get(id)?.filter((change) => addressesIn(change).every(mayNotChange)) ?? [];
    if (hanging[0] && (undecided.has(id) || canWait(id)))
      for (const change of hanging) changes.set(change.address.text, { ...change, isConditional: true } as Change);
  }
  return [...undecided].sort();
}
