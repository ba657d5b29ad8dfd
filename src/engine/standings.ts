// What the state records of a block beside its objects' values, so that they can be deleted in order once it is gone.
import { cached } from '../maps';
import type { Graph } from './graph/declarations';
import { reachable } from './schedule';

/** Terraform follows a chain only through objects that it deletes too, so a list is thinned only where it is long. */
const LONGEST_WHOLE_LIST = 16;

export type Standings = (id: string) => { readonly dependencies: readonly string[]; readonly createFirst: boolean };

/** `populated` holds the blocks that have objects. No order is carried by any other. */
export function standingsOf(
  { managedDependencies }: Graph,
  populated: ReadonlySet<string>,
  createFirst: ReadonlySet<string>,
): Standings {
  const nearest = (id: string): readonly string[] => managedDependencies.get(id) ?? [];
  const lists = new Map<readonly string[], string[]>();
  function toRecord(given: readonly string[]): string[] {
    const all = reachable(given, (id) => (populated.has(id) ? [] : nearest(id)));
    const carriers = all.size > LONGEST_WHOLE_LIST ? [...all].filter((id) => populated.has(id)) : [];
    for (const implied of new Set(carriers.map(nearest))) for (const id of implied) all.delete(id);
    return [...all].sort();
  }
  return (id) => ({
    // Only a write asks. For each block of a chain that is being deleted, it would take quadratic time.
    get dependencies() {
      return cached(lists, nearest(id), toRecord);
    },
    createFirst: createFirst.has(id),
  });
}
