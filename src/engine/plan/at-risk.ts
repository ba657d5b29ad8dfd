// A delete can take other objects along: what lived in it, or the same object under another address.
import type { Value } from '../../language/values/value';
import type { ResourceType } from '../../providers/provider';
import { type Address, declarationOf } from '../../state/address';
import { dependenciesOf, type Graph, resourceAt } from '../graph/declarations';
import { sameRegistry } from '../graph/provider-sources';
import type { Provided } from '../inspect';
import { qualified } from '../remote-names';
import { idOf } from '../walk/sites';
import type { Change, Realms } from './plan';

/** Equal for objects that may be one. Nothing if the ID is not known. */
export function twinKey(realms: Realms, { address, provider }: Provided, id: unknown): string | undefined {
  return typeof id === 'string' && id ? qualified(realms, sameRegistry(provider), `${address.type} ${id}`) : undefined;
}

export function knownId(value: Value | undefined): string | undefined {
  const id = idOf(value);
  return id?.kind === 'string' ? id.value : undefined;
}

export const livesOutside = (graph: Graph, address: Address): boolean =>
  address.mode === 'managed' &&
  (resourceAt(graph, declarationOf(address))?.type as ResourceType | undefined)?.livesOutside !== false;

/** Sets `goesWith` in `changes`. */
export function markAtRisk(graph: Graph, realms: Realms, changes: Map<string, Change>): void {
  const all = [...changes.values()];
  const deleted = all.filter(
    ({ action, address }) => (action === 'replace' || action === 'delete') && livesOutside(graph, address),
  );
  if (deleted.length === 0) return;
  const byTwin = new Map(
    deleted.map((change) => [twinKey(realms, change, knownId(change.before)), change.address.text]),
  );
  // A delete beside a create of the same type may be a replacement under a new address.
  const byType = new Map(
    deleted.flatMap(({ action, address }) => (action === 'delete' ? [[address.type, address.text]] : [])),
  );
  const replaced = new Map<string, string>();
  for (const { action, address } of all) {
    const old = action === 'replace' ? address.text : action === 'create' && byType.get(address.type);
    if (old && livesOutside(graph, address)) replaced.set(declarationOf(address), old);
  }
  const upstream = new Map<string, string | undefined>();
  for (const id of graph.declarations.keys())
    upstream.set(
      id,
      dependenciesOf(graph, id)
        .map((each) => replaced.get(each) ?? upstream.get(each))
        .find(Boolean),
    );
  for (const change of all.filter(({ address, after }) => after && livesOutside(graph, address))) {
    const { action, address, after } = change;
    const key = twinKey(realms, change, knownId(after));
    const isEarly = action === 'replace' && change.createsFirst;
    const stays = action === 'no-op' || action === 'update';
    const goesWith =
      isEarly && !key
        ? address.text
        : (key && (stays || isEarly) && byTwin.get(key)) || (stays && upstream.get(declarationOf(address)));
    if (goesWith) changes.set(address.text, { ...change, goesWith });
  }
}
