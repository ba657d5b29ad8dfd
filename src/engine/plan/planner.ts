// Makes a plan: moves, then decisions, then their causes.
import { type Diagnostic, hasErrors, warning } from '../../language/syntax/diagnostics';
import { toJson } from '../../language/values/json';
import { compareText } from '../../language/values/order';
import { markedPaths, markPaths } from '../../language/values/path';
import { timestamp } from '../../language/values/time';
import { NULL, SENSITIVE, type Value } from '../../language/values/value';
import { appendAt } from '../../maps';
import { compareAddresses, declarationOf } from '../../state/address';
import { sortedObjects } from '../../state/format';
import { type Contents, copyContents, type Identity, objectKey, type StoredObject } from '../../state/state';
import { causeFinder } from '../explain/causes';
import { withBackgrounds } from '../explain/outputs';
import { recordFor } from '../explain/record';
import { INTERRUPTED } from '../failures';
import { type Graph, removalOf, resourceAt } from '../graph/declarations';
import { reachable } from '../schedule';
import { type Standings, standingsOf } from '../standings';
import { type Environment, startWalk } from '../walk/walk';
import { markAtRisk } from './at-risk';
import { checkResults } from './check-results';
import { checkAddresses, holdBackDeletes } from './checks';
import { markConditional } from './conditional';
import { decideAll } from './decide';
import { Ledger } from './ledger';
import { checkStatements, checkVacated } from './move-statements';
import { applyMoves, undoUnplannedMoves } from './moves';
import { Observations, type Prior } from './observations';
import { offerMoves } from './offered-moves';
import { planOutputs } from './outputs';
import { type Change, type Drift, isPartial, isPending, type Plan, type PlanOptions } from './plan';
import type { Decided, Planning } from './planning';
import { doubtReads } from './reads';
import { realmsOf } from './realms';
import { asUpdate } from './record-only';
import { recoverCreates } from './recovery';
import { retypeObjects } from './retyping';
import { checkRivals } from './rivals';
import { select, storedDependencies } from './selection';

/** What a plan is made from. */
export interface Basis {
  readonly identity: Identity;
  readonly contents: Contents;
}

/** create_before_destroy spreads to all that a block depends on, or the two orders would form a cycle. */
function createFirstBlocks(graph: Graph, stored: Planning['stored']): Set<string> {
  const asked = [...graph.declarations.keys()].filter((id) => resourceAt(graph, id)?.resource.createBeforeDestroy);
  const isDeleted = (id: string): boolean => !graph.declarations.has(id) && removalOf(graph, id)?.destroy !== false;
  const gone = [...stored.keys()].filter(
    (id) => isDeleted(id) && stored.get(id)!.some(({ record }) => record.create_before_destroy),
  );
  return reachable([...asked, ...gone], (id) => [
    ...(graph.managedDependencies.get(id) ?? []),
    ...storedDependencies(stored, id),
  ]);
}

/** By object key, in order of address. */
function changesIn(planning: Decided, movedFrom: ReadonlyMap<string, StoredObject>): Map<string, Change> {
  const [{ ledger }, explained] = [planning, causeFinder(planning)];
  const { decisions } = ledger;
  const hasNews = decisions.some(({ news }) => news?.some(({ isChange }) => isChange));
  const changes = decisions.flatMap(({ key, change, grounds, news }) => {
    if (!change) return [];
    change = explained(change, grounds);
    if (hasNews && news?.[0]) change = asUpdate(change, news);
    if (movedFrom.has(key)) return { ...change, previousAddress: movedFrom.get(key)!.address.text };
    if (change.importId === undefined) return change;
    const { identity, isSecret } = ledger.imports.get(key)!;
    return { ...change, importIdentity: identity && toJson(identity), hasSecretImportId: isSecret };
  });
  changes.sort((a, b) => compareAddresses(a.address, b.address));
  return new Map(changes.map((change) => [objectKey(change), change]));
}

function driftIn(graph: Graph, priors: readonly Prior[], changes: ReadonlyMap<string, Change>): Drift[] {
  const drift = priors.flatMap(({ stored: { address, deposed }, provider, type, recorded, current }) => {
    const marks = markedPaths(changes.get(address.text)?.after ?? NULL, SENSITIVE);
    const [before, after] = [markPaths(recorded!, marks), current && markPaths(current.marked, marks)];
    const isKeptUp = resourceAt(graph, declarationOf(address))?.resource.ignoreChanges.length === 0;
    const isOverwritten = isKeptUp && after && type.isOverwritten?.(before, after);
    return deposed ? [] : { address, provider: provider.id, before, after, isOverwritten };
  });
  return drift.sort((a, b) => compareAddresses(a.address, b.address));
}

function startState(
  planning: Decided,
  standings: Standings,
  movedFrom: ReadonlyMap<string, StoredObject>,
  hasWork: boolean,
): Contents {
  const [start, { decisions }] = [copyContents(planning.before), planning.ledger];
  for (const { key, toStore } of decisions) {
    const object = toStore?.(standings, hasWork);
    if (object) start.objects.set(key, object);
    else if (toStore) start.objects.delete(key);
  }
  if (hasWork) doubtReads(planning, start);
  undoUnplannedMoves(start, movedFrom, new Set(decisions.map(({ key }) => key)));
  return start;
}

/** By their place in the configuration, since they are found in the order in which calls are answered. */
function inOrder(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  const words = ({ address = '', detail }: Diagnostic): string => `${address} ${detail}`;
  return diagnostics.toSorted(
    (a, b) =>
      compareText(a.range?.file.name ?? '', b.range?.file.name ?? '') ||
      (a.range?.start ?? 0) - (b.range?.start ?? 0) ||
      compareText(words(a), words(b)),
  );
}

/** There is no plan if the diagnostics hold an error. */
export async function makePlan(
  environment: Environment,
  basis: Basis,
  variables: ReadonlyMap<string, Value>,
  options: PlanOptions,
  time = timestamp(new Date()),
): Promise<{ plan?: Plan; diagnostics: Diagnostic[] }> {
  const { graph, signal, secrets } = environment;

  const contents = copyContents(basis.contents);
  const recovery = options.only ? [] : await recoverCreates(environment, contents, variables);
  const walk = startWalk(environment, { phase: 'plan', planTime: time }, variables, options.mode === 'refresh-only');
  walk.trial?.watch(walk);
  checkStatements(graph, walk.diagnostics);
  const { contents: before, movedFrom, retypings } = applyMoves(graph, contents, walk.diagnostics);
  if (retypings[0] && !hasErrors(walk.diagnostics))
    walk.diagnostics.push(...(await retypeObjects(environment, before, variables, retypings)));

  const stored = new Map<string, StoredObject[]>();
  for (const object of sortedObjects(before.objects.values())) appendAt(stored, declarationOf(object.address), object);
  const selection = await select(graph, stored, options, async (along) =>
    (await import('./spared')).sparedBy(walk, before, stored, options.targets, along),
  );
  const createFirst = createFirstBlocks(graph, stored);
  const reach =
    options.refresh === 'affected' ? new (await import('./affected')).Reach(walk, before.last, movedFrom) : undefined;
  const [observed, ledger] = [
    new Observations(walk, (object) => reach?.reads(object) ?? options.refresh === true),
    new Ledger(),
  ];
  const earlier = Ledger.of(options.earlier ?? []);
  const planning = { walk, options, selection, before, stored, createFirst, observed, reach, ledger, earlier };
  if (!hasErrors(walk.diagnostics)) await decideAll(planning);
  const drifted = await observed.drift();
  if (signal.aborted) return { diagnostics: [INTERRUPTED] };
  if (hasErrors(walk.diagnostics)) return { diagnostics: [...recovery, ...inOrder(walk.diagnostics)] };

  const byKey = changesIn(planning, movedFrom);

  checkAddresses(planning, byKey);
  if (options.mode === 'normal') checkVacated(graph, [...byKey.values()], walk.diagnostics);
  const heldBack = holdBackDeletes(planning, byKey);
  const hasWork = [...byKey.values()].some(isPending);
  const realms = await realmsOf(walk, hasWork ? Array.from(byKey.values(), ({ provider }) => provider) : []);
  if (options.mode === 'normal' && hasWork) await checkRivals(planning, byKey, realms);
  const undecided = hasWork ? markConditional(graph, stored, byKey, heldBack) : [];
  if (hasWork) markAtRisk(graph, realms, byKey);
  const changes = [...byKey.values()];
  const diagnostics = [...recovery, ...inOrder(walk.diagnostics)];
  if (hasErrors(diagnostics)) return { diagnostics };
  if (reach?.unread.size) {
    const { length } = [...before.objects.values()].filter(({ address }) => selection.covers(address));
    const where = isPartial(options) ? 'this part of the state' : 'the state';
    const detail = `With -refresh=affected, ${reach.unread.size} of the ${length} objects in ${where} were not read, so a change outside does not show in them.`;
    diagnostics.push(warning('Not all objects were read', detail));
  }

  const ids = [...graph.declarations.keys()];
  const isPlanned = (id: string): unknown => ledger.blocks.get(id)?.[0];
  const populated = [...ledger.blocks.keys(), ...stored.keys()].filter(
    (id) => ledger.blocks.get(id)?.some(({ change }) => change?.after) || (!isPlanned(id) && stored.has(id)),
  );
  const outputs = planOutputs(planning, changes);
  let start: Contents | undefined;
  const plan: Plan = {
    mode: options.mode,
    time,
    base: basis.identity,
    variables,
    get start() {
      const gone = drifted.flatMap(({ current, stored: object }) => (current ? [] : objectKey(object)));
      return (start ??= {
        ...startState(planning, standingsOf(graph, new Set(populated), createFirst), movedFrom, hasWork),
        last: recordFor(planning, changes, gone),
      });
    },
    get checks() {
      return checkResults(planning, byKey);
    },
    changes,
    outputs: options.foresee ? withBackgrounds(planning, outputs, byKey) : outputs,
    drift: driftIn(graph, drifted, byKey),
    waiting: [...new Set([...ids, ...stored.keys()])].flatMap((id) =>
      ledger.waits.get(id)?.id === id ? ledger.waits.get(id)! : [],
    ),
    offeredMoves: hasWork && !options.only ? offerMoves(planning, realms, changes) : [],
    skipped: ids.filter((id) => ledger.waits.has(id) || !selection.walked.has(id)),
    populated: [...new Set(populated)].sort(),
    createFirst: [...createFirst],
    heldBack,
    undecided,
    realms,
    secretKeys: [...secrets.keys].sort(),
    delegated: ids.flatMap((id) => {
      const argument = resourceAt(graph, id)?.delegatedFor;
      return argument && isPlanned(id) ? [[id, argument] as const] : [];
    }),
    isPartial: isPartial(options),
  };
  return { plan, diagnostics };
}
