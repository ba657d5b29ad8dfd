// What is checked of a plan as a whole.
import { error } from '../../language/syntax/diagnostics';
import { didYouMean } from '../../language/syntax/suggest';
import { contains, declarationOf, formatTarget, hasKeys, parseAddress } from '../../state/address';
import { reachable } from '../schedule';
import type { Change } from './plan';
import type { Decided } from './planning';
import { blocksReached, storedDependencies } from './selection';

export function checkAddresses(
  { walk, options, stored, ledger, selection }: Decided,
  changes: ReadonlyMap<string, Change>,
): void {
  const { imports, waits } = ledger;
  const { graph, diagnostics } = walk;
  const addresses = Array.from(changes.values(), ({ address }) => address);
  const flags = { '-target': options.targets, '-exclude': options.excludes, '-replace': options.replace };
  for (const [flag, targets] of Object.entries(options.only ? {} : flags)) {
    for (const target of targets) {
      const blocks = blocksReached(graph, stored, [target]);
      const isExact = flag === '-replace' || (flag === '-target' && options.mode === 'normal' && hasKeys(target));
      const isMet = (): boolean =>
        addresses.some(
          (address) => contains(target, address) && (flag !== '-replace' || address.key === target.resource?.key),
        );
      if (blocks[0] && (!isExact || isMet() || blocks.some((id) => waits.has(id)))) continue;
      const advice = blocks[0]
        ? ' Give the key of an instance that exists.'
        : didYouMean(formatTarget(target), graph.declarations.keys());
      diagnostics.push(error(`Invalid ${flag}`, `${formatTarget(target)} matches nothing.${advice}`));
    }
  }
  for (const [text, { range }] of options.only ? [] : imports) {
    const address = parseAddress(text)!;
    if (changes.has(text) || waits.has(declarationOf(address)) || !selection.covers(address)) continue;
    diagnostics.push(
      error('Nothing to import into', `The configuration has no instance ${text}. Check its key.`, range),
    );
  }
}

/** What a waiting block's objects depend on cannot be deleted yet: they may have to be deleted first. */
export function holdBackDeletes(
  { walk, stored, ledger, createFirst }: Decided,
  changes: ReadonlyMap<string, Change>,
): string[] {
  const next = (id: string): Set<string> => storedDependencies(stored, id);
  const waiting = [...ledger.waits.keys()].sort().filter((id) => stored.get(id)?.[0]!.address.mode === 'managed');
  const used = reachable(
    waiting.flatMap((id) => [...next(id)]),
    next,
  );
  const held = new Set<string>();
  for (const { action, address } of used.size > 0 ? changes.values() : []) {
    const id = declarationOf(address);
    if ((action !== 'delete' && action !== 'replace') || !used.has(id) || held.has(id)) continue;
    held.add(id);
    if (createFirst.has(id)) continue;
    const user = waiting.find((each) => reachable([each], next).has(id));
    const detail =
      `${address.text} would be deleted before ${user}, which depends on it and cannot be planned until after an apply. ` +
      `Set create_before_destroy on ${id}, or first destroy ${user} with -target.`;
    walk.diagnostics.push(error('A delete would come too early', detail, walk.graph.declarations.get(id)?.range));
  }
  return [...held];
}
