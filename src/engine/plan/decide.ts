// Fills the ledger: one walk of the graph, then again what later decisions reopen, then what no block claims.
import { type Diagnostic, hasErrors } from '../../language/syntax/diagnostics';
import type { ResourceType } from '../../providers/provider';
import type { StoredObject } from '../../state/state';
import { dependenciesOf, dependentsOf, type ProviderDeclaration, removalOf, resourceAt } from '../graph/declarations';
import { providerBlockIn } from '../graph/provider-sources';
import { mapConcurrently, reachable, schedule } from '../schedule';
import { providerInstances } from '../walk/provider-instances';
import { forgetDeclaration } from '../walk/values';
import { canConnect } from '../walk/walk';
import { planDeclaration } from './blocks';
import { findConsequences } from './consequences';
import { planLeftovers } from './leftovers';
import type { Consequence, Decided, Planning } from './planning';

const isReady = ({ walk, ledger }: Planning, provider: ProviderDeclaration): boolean =>
  !ledger.waits.has(provider.id) &&
  [...providerInstances(walk, provider).values()].every((each) => canConnect(walk, each));

/** Starts the refresh of all that a provider looks after. Each failure is met again where the object is planned. */
function refreshAhead(planning: Planning, provider: ProviderDeclaration): void {
  const { walk, stored, selection, options, observed } = planning;
  if (options.refresh !== true || options.only || !provider.provider || !isReady(planning, provider)) return;
  const { graph } = walk;
  for (const [id, objects] of stored) {
    const declaration = resourceAt(graph, id);
    const { address, provider: recorded } = objects[0]!;
    if (address.mode === 'data' || (declaration?.provider.id ?? providerBlockIn(recorded)) !== provider.id) continue;
    const isDue = declaration
      ? (declaration.type as ResourceType | undefined)?.livesOutside
      : removalOf(graph, id)?.destroy !== false;
    for (const object of isDue ? objects : [])
      if (selection.covers(object.address)) observed.priorOf(object).catch(() => undefined);
  }
}

function walkThrough(planning: Planning, ids: ReadonlySet<string>, found: Map<string, Diagnostic[]>): Promise<void> {
  const { walk, selection, ledger } = planning;
  const needs = (id: string): string[] => dependenciesOf(walk.graph, id);
  const hasFailed = (id: string): boolean => selection.walked.has(id) && !ledger.finished.has(id);
  return schedule(ids, needs, (id) => {
    if (ids !== selection.walked && needs(id).some(hasFailed)) return false;
    const declaration = walk.graph.declarations.get(id)!;
    const diagnostics = found.set(id, []).get(id)!;
    const finish = (succeeded: boolean): boolean => {
      if (succeeded) ledger.finished.add(id);
      if (succeeded && declaration.kind === 'provider') refreshAhead(planning, declaration);
      return succeeded;
    };
    const plan = (): boolean | Promise<boolean> =>
      planDeclaration({ ...planning, walk: { ...walk, diagnostics } }, declaration);
    const outcome = walk.validating && declaration.kind === 'resource' ? walk.validating.then(plan) : plan();
    return typeof outcome === 'boolean' ? finish(outcome) : outcome.then(finish);
  });
}

async function planUnclaimed(planning: Planning, id: string, objects: readonly StoredObject[]): Promise<void> {
  const { walk, options, selection, ledger } = planning;
  const [{ mode }, isDeclared] = [objects[0]!.address, walk.graph.declarations.has(id)];
  if (isDeclared && (options.mode === 'normal' || (options.mode === 'refresh-only' && mode === 'data'))) return;
  const covered = objects.filter(({ address }) => selection.covers(address));
  const provider =
    options.mode === 'normal' && mode === 'managed' && covered[0] && (await walk.graph.providerAt(covered[0].provider));
  if (provider && !isReady(planning, provider))
    return void ledger.waits.set(id, { id, because: 'provider', on: provider.id });
  const decisions = await planLeftovers(planning, covered);
  // A destroy may have read a data source, whose record goes all the same.
  ledger.blocks.set(id, [...(ledger.blocks.get(id) ?? []), ...decisions]);
}

/** Gives the blocks that have to be decided again. */
function readMore({ reach, ledger, observed, before }: Planning, found: Map<string, Diagnostic[]>): string[] {
  return (reach?.widen(ledger, found) ?? []).map(({ address, declaration }) => {
    if (address.mode === 'managed') observed.lookAgain(before.objects.get(address.text)!);
    return declaration.id;
  });
}

export async function decideAll(given: Decided): Promise<void> {
  const consequences = new Map<string, Consequence>();
  const planning = { ...given, consequences };
  const { walk, selection, ledger, stored } = planning;
  const found = new Map<string, Diagnostic[]>();
  for (let open = selection.walked; open.size > 0 && !walk.signal.aborted;) {
    await walkThrough(planning, open, found);
    const dependents = (id: string): string[] =>
      dependentsOf(walk.graph, id).filter((each) => selection.walked.has(each));
    open = reachable([...(await findConsequences(planning, consequences)), ...readMore(planning, found)], dependents);
    for (const id of open) {
      found.delete(id);
      ledger.reopen(walk.graph.declarations.get(id)!);
      forgetDeclaration(walk, walk.graph.declarations.get(id)!);
    }
  }
  for (const diagnostics of found.values()) for (const each of diagnostics) walk.diagnostics.push(each);
  if (!hasErrors(walk.diagnostics))
    await mapConcurrently([...stored], ([id, objects]) => planUnclaimed(planning, id, objects));
}
