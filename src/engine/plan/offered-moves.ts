// The fewest moved blocks for the root module that keep the objects which only change their address.
import { type Address, formatTarget, hasKeys, type Target } from '../../state/address';
import { lastKey } from './move-statements';
import { type Change, isPartial, type OfferedMove, type Realms } from './plan';
import type { Planning } from './planning';
import { pairRenamed } from './renames';

/** A module instance or resource instance on the way to an address, and the block that it is one of. */
interface Level {
  readonly one: Target;
  readonly all: Target;
}

/** Innermost first. */
function levelsOf({ module, mode, type, name, key }: Address): Level[] {
  const calls = module.map((step, depth) => ({
    one: { module: module.slice(0, depth + 1), resource: undefined },
    all: { module: [...module.slice(0, depth), { ...step, key: undefined }], resource: undefined },
  }));
  const [one, all] = [key, undefined].map((key) => ({ module, resource: { mode, type, name, key } }));
  return [{ one: one!, all: all! }, ...calls.reverse()];
}

/** With no key on either side, a block moves all instances. */
type Way = readonly [from: Target, to: Target, extent: keyof Level];

/** The blocks that would make a move, widest first. */
function waysOf(old: Address, fresh: Address): Way[] {
  const [froms, tos, ways] = [levelsOf(old), levelsOf(fresh), [] as Way[]];
  for (let at = 0; froms[at] && tos[at]; at++) {
    const [from, to] = [froms[at]!, tos[at]!];
    const [a, b] = [from, to].map(({ one }) => one.resource ?? one.module.at(-1)!);
    if ((a!.key ?? b!.key) !== undefined) ways.unshift([from.one, to.one, 'one']);
    if (a!.key === b!.key) ways.unshift([from.all, to.all, 'all']);
    if (a!.key !== b!.key || a!.name !== b!.name) break;
  }
  return ways;
}

const placeOf = (target: Target, extent: keyof Level): string => `${extent} ${formatTarget(target)}`;
const nameOf = ([from, to, extent]: Way): string => `${placeOf(from, extent)} ${formatTarget(to)}`;
const placesOf = (address: Address): string[] =>
  levelsOf(address).flatMap(({ one, all }) => [placeOf(one, 'one'), placeOf(all, 'all')]);

function counts(names: readonly string[]): Map<string, number> {
  const found = new Map<string, number>();
  for (const name of names) found.set(name, (found.get(name) ?? 0) + 1);
  return found;
}

export function offerMoves(
  planning: Pick<Planning, 'walk' | 'before' | 'options'>,
  realms: Realms,
  changes: readonly Change[],
): OfferedMove[] {
  const { walk, before, options } = planning;
  const { graph, secrets } = walk;
  const pairs = pairRenamed(graph, realms, changes, isPartial(options));
  if (pairs.size === 0) return [];
  const creates = changes.filter(({ action }) => action === 'create').map(({ address }) => address);
  const objects = [...before.objects.values()].filter(({ address, deposed }) => address.mode === 'managed' && !deposed);
  const stored = counts(objects.flatMap(({ address }) => placesOf(address)));
  const wanted = new Set(creates.flatMap(placesOf));
  const choices = creates.flatMap((to) => (pairs.has(to.text) ? [waysOf(pairs.get(to.text)!.address, to)] : []));
  const served = counts(choices.flat().map(nameOf));
  const entered = new Set(graph.root.module.moves.map(({ to }) => formatTarget(to)));

  function isSound(way: Way): boolean {
    const [from, to, extent] = way;
    const [source, destination] = [placeOf(from, extent), placeOf(to, extent)];
    const isDeclared = !hasKeys(from) && graph.declarations.has(formatTarget(from));
    return (
      served.get(nameOf(way)) === stored.get(source) &&
      !wanted.has(source) &&
      !stored.has(destination) &&
      !entered.has(formatTarget(to)) &&
      !(isDeclared && lastKey(to) === undefined) &&
      secrets.maskKeys(nameOf(way)) === nameOf(way)
    );
  }
  const chosen = new Map(choices.flatMap((ways) => ways.filter(isSound).slice(0, 1)).map((way) => [nameOf(way), way]));
  return Array.from(chosen.values(), ([from, to]) => ({ from: formatTarget(from), to: formatTarget(to) }));
}
