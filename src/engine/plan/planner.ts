// Makes a plan: moves, then one walk of the graph, then what the walk did not claim.
import pLimit from 'p-limit';
import { error, hasErrors, type Diagnostic } from '../../language/syntax/diagnostics';
import { didYouMean } from '../../language/syntax/suggest';
import { markedPaths, markPaths } from '../../language/values/path';
import { timestamp } from '../../language/values/time';
import { NULL, SENSITIVE, type Value } from '../../language/values/value';
import { appendAt } from '../../maps';
import type { ResourceType } from '../../providers/provider';
import { compareAddresses, contains, declarationOf, formatTarget, hasKeys, parseAddress } from '../../state/address';
import { copyContents, type Contents, type Identity, type StoredObject } from '../../state/state';
import { INTERRUPTED } from '../failures';
import { dependenciesOf, removalOf, resourceAt, type Graph, type ProviderDeclaration } from '../graph/declarations';
import { sameRegistry } from '../graph/provider-wiring';
import { forEachConcurrently, reachable, schedule } from '../schedule';
import { canConnect, startWalk, type Environment } from '../walk/walk';
import { planDeclaration } from './blocks';
import { handOver } from './hand-over';
import { planLeftover } from './leftovers';
import { doomedParentOf } from './managed';
import { checkStatements, checkVacated } from './move-statements';
import { applyMoves, undoUnplannedMoves } from './moves';
import { withNewSecrets } from './new-secrets';
import { planOutputs } from './outputs';
import type { Drift, Plan } from './plan';
import { indexChange, isPartial, type PlanOptions, type Planning } from './planning';
import { recoverCreates } from './recovery';
import { priorOf } from './refresh';
import { retypeObjects } from './retyping';
import { blocksReached, select, storedDependencies } from './selection';

/** Providers limit themselves by service. This only keeps file and process handles in bounds. */
const DEFAULT_CONCURRENT_READS = 128;

/** What a plan is made from. */
export interface Basis {
  readonly identity: Identity;
  readonly contents: Contents;
}

function groupByBlock({ objects }: Contents): Map<string, StoredObject[]> {
  const groups = new Map<string, StoredObject[]>();
  for (const object of objects.values()) appendAt(groups, declarationOf(object.address), object);
  return groups;
}

/** create_before_destroy spreads to all that a block depends on, or the two orders would form a cycle. */
function createFirstBlocks(graph: Graph, stored: Planning['stored']): Set<string> {
  const asked = [...graph.declarations.keys()].filter((id) => resourceAt(graph, id)?.resource.createBeforeDestroy);
  const gone = [...stored].filter(
    ([id, objects]) => !graph.declarations.has(id) && objects.some(({ record }) => record.create_before_destroy),
  );
  return reachable([...asked, ...gone.map(([id]) => id)], (id) => [
    ...(graph.managedDependencies.get(id) ?? []),
    ...storedDependencies(stored, id),
  ]);
}

/** Starts the refresh of all that a provider looks after. Each failure is met again where the object is planned. */
function refreshAhead(planning: Planning, provider: ProviderDeclaration): void {
  const { walk, stored, selection, options, waits } = planning;
  if (!options.refresh || options.only || !provider.provider || waits.has(provider.id) || !canConnect(walk, provider))
    return;
  const { graph } = walk;
  for (const [id, objects] of stored) {
    const declaration = resourceAt(graph, id);
    const { address, provider: recorded } = objects[0]!;
    if (address.mode === 'data' || (declaration?.provider.id ?? sameRegistry(recorded)) !== provider.id) continue;
    const isDue = declaration
      ? (declaration.type as ResourceType | undefined)?.livesOutside
      : removalOf(graph, id)?.destroy !== false;
    for (const object of isDue ? objects : [])
      if (selection.covers(object.address)) priorOf(planning, object).catch(() => undefined);
  }
}

async function walkGraph(planning: Planning): Promise<void> {
  const { walk, selection, options, stored, waits } = planning;
  const { graph } = walk;
  await schedule(
    selection.walked,
    (id) => dependenciesOf(graph, id),
    (id) => {
      const declaration = graph.declarations.get(id)!;
      const outcome = planDeclaration(planning, declaration);
      if (outcome === true && declaration.kind === 'provider') refreshAhead(planning, declaration);
      return outcome;
    },
  );
  if (hasErrors(walk.diagnostics)) return;
  const unclaimed = [...stored].filter(([id]) => options.mode !== 'normal' || !graph.declarations.has(id));
  const objects = unclaimed.flatMap(([, group]) => group).filter(({ address }) => selection.covers(address));
  await forEachConcurrently(objects, async (object) => {
    const id = declarationOf(object.address);
    const isKeptRead = object.address.mode === 'data' && options.mode === 'refresh-only' && graph.declarations.has(id);
    const provider =
      options.mode === 'normal' && object.address.mode === 'managed'
        ? await graph.providerAt(object.provider)
        : undefined;
    if (provider && (waits.has(provider.id) || !canConnect(walk, provider)))
      waits.set(id, { id, because: 'provider', on: provider.id });
    else if (!isKeptRead && !walk.signal.aborted) await planLeftover(planning, object);
  });
}

/** A child that names its parent in plain text may have been planned before the parent was found to be replaced. */
async function hasMissedChild(planning: Planning): Promise<boolean> {
  for (const [key, { action }] of planning.doomed.size > 0 ? planning.changes : []) {
    const prior = action === 'no-op' || action === 'update' ? await planning.priors.get(key) : undefined;
    if (prior && doomedParentOf(planning, prior)) return true;
  }
  return false;
}

function checkAddresses({ walk, options, stored, changes, imports, waits, selection }: Planning): void {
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
function holdBackDeletes({ walk, stored, waits, changes, createFirst }: Planning): string[] {
  const next = (id: string): Set<string> => storedDependencies(stored, id);
  const waiting = [...waits.keys()].filter((id) => stored.get(id)?.[0]!.address.mode === 'managed');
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

async function driftOf({ priors, changes }: Planning): Promise<Drift[]> {
  const drift: Drift[] = [];
  for (const pending of priors.values()) {
    // A failure has been reported where the object was planned.
    const prior = await pending.catch(() => undefined);
    if (!prior) continue;
    const { stored, provider, recorded, current } = prior;
    if (!recorded || stored.deposed) continue;
    const marks = markedPaths(changes.get(stored.address.text)?.after ?? NULL, SENSITIVE);
    const [before, after] = [markPaths(recorded, marks), current && markPaths(current.marked, marks)];
    drift.push({ address: stored.address, provider: provider.id, before, after });
  }
  return drift.sort((a, b) => compareAddresses(a.address, b.address));
}

function delegatedBlocks({ walk, changes }: Planning): Plan['delegated'] {
  const delegated = [...walk.graph.declarations.values()].flatMap((each) =>
    each.kind === 'resource' && each.delegatedFor ? [[each.id, each.delegatedFor] as const] : [],
  );
  const planned = new Set(Array.from(delegated[0] ? changes.values() : [], ({ address }) => declarationOf(address)));
  return delegated.filter(([id]) => planned.has(id));
}

function startState(planning: Planning): Contents {
  const { before, toStore } = planning;
  const start = copyContents(before);
  for (const [key, encode] of toStore) {
    if (encode) start.objects.set(key, encode());
    else start.objects.delete(key);
  }
  undoUnplannedMoves(planning, start);
  return start;
}

/** There is no plan if the diagnostics hold an error. */
export async function makePlan(
  environment: Environment,
  basis: Basis,
  variables: ReadonlyMap<string, Value>,
  options: PlanOptions,
): Promise<{ plan?: Plan; diagnostics: Diagnostic[] }> {
  const { graph, signal, parallelism } = environment;
  const time = timestamp(new Date());
  const limit = pLimit(parallelism ?? DEFAULT_CONCURRENT_READS);
  const earlier = { changes: new Map(), blocks: new Map() };
  for (const change of options.earlier ?? []) indexChange(earlier, change);
  const shared: Pick<Planning, 'priors' | 'doomed' | 'earlier'> = { priors: new Map(), doomed: new Map(), earlier };

  async function pass(contents: Contents): Promise<Planning> {
    const walk = startWalk(environment, { phase: 'plan', planTime: time }, variables, options.mode === 'refresh-only');
    checkStatements(graph, walk.diagnostics);
    const { contents: before, movedFrom, retypings } = applyMoves(graph, contents, walk.diagnostics);
    if (retypings[0] && !hasErrors(walk.diagnostics))
      walk.diagnostics.push(...(await retypeObjects(environment, before, variables, retypings)));
    const stored = groupByBlock(before);
    const planning: Planning = {
      ...shared,
      walk,
      options,
      limit,
      before,
      stored,
      movedFrom,
      toStore: new Map(),
      selection: select(graph, stored, options),
      createFirst: createFirstBlocks(graph, stored),
      imports: new Map(),
      changes: new Map(),
      blocks: new Map(),
      pendingUnder: new Map(),
      waits: new Map(),
      redirected: new Map(),
    };
    if (!hasErrors(walk.diagnostics)) await walkGraph(planning);
    return planning;
  }

  const contents = copyContents(basis.contents);
  const recovery = options.only ? [] : await recoverCreates(environment, contents, variables);
  let planning = await pass(contents);
  while (!hasErrors(planning.walk.diagnostics) && ((await hasMissedChild(planning)) || (await handOver(planning))))
    planning = await pass(contents);

  const { walk, changes, waits, selection, createFirst } = planning;
  const drift = await driftOf(planning);
  if (signal.aborted) return { diagnostics: [INTERRUPTED] };
  if (!hasErrors(walk.diagnostics)) checkAddresses(planning);
  if (options.mode === 'normal') checkVacated(graph, changes, walk.diagnostics);
  const heldBack = holdBackDeletes(planning);
  const diagnostics = [...recovery, ...walk.diagnostics];
  if (hasErrors(diagnostics)) return { diagnostics };
  let start: Contents | undefined;
  const plan: Plan = {
    mode: options.mode,
    time,
    base: basis.identity,
    variables,
    drift,
    heldBack,
    get start() {
      return (start ??= startState(planning));
    },
    secretKeys: [...walk.secrets.keys].sort(),
    changes: withNewSecrets([...changes.values()]).sort((a, b) => compareAddresses(a.address, b.address)),
    outputs: planOutputs(planning),
    waiting: [...waits].filter(([id, wait]) => wait.id === id).map(([, wait]) => wait),
    skipped: [...graph.declarations.keys()].filter((id) => waits.has(id) || !selection.walked.has(id)),
    createFirst: [...createFirst],
    delegated: delegatedBlocks(planning),
    isPartial: isPartial(options),
  };
  return { plan, diagnostics };
}
