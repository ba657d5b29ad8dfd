// Plans one declaration: all its instances, or the decision that it must wait.
import { hasErrors } from '../../language/syntax/diagnostics';
import { unknownValue, type Value } from '../../language/values/value';
import { objectKey } from '../../state/state';
import { diagnose } from '../failures';
import { dependenciesOf, type Declaration, type ResourceDeclaration } from '../graph/declarations';
import { mapConcurrently } from '../schedule';
import { asWarnings } from '../walk/conditions';
import { providerFor } from '../walk/provider-instances';
import { checkPostconditions, expandResource, publish, subjectAt, type Site, type SiteGroup } from '../walk/sites';
import { openEphemeral } from '../walk/ephemeral';
import { storedValue } from '../walk/stored';
import { evaluateDeclaration } from '../walk/values';
import { attempt, canConnect, instancesOf, report } from '../walk/walk';
import { evaluateImport } from './imports';
import type { Decision } from './ledger';
import { planLeftovers } from './leftovers';
import { planManaged } from './managed';
import type { Wait } from './plan';
import type { Planning } from './planning';
import { mustWait, planRead } from './reads';

function ownWait(
  { walk, stored, ledger }: Planning,
  declaration: ResourceDeclaration,
  groups: readonly SiteGroup[],
): Wait | undefined {
  const { id, resource, provider } = declaration;
  const unknown = groups.find((group) => group.unknown)?.unknown;
  if (unknown) return { id, because: resource.repetition!.kind, on: unknown.origin?.name };
  if (resource.mode !== 'managed' || (declaration.providerKey && ledger.waits.has(id))) return undefined;
  const isUsed = stored.has(id) || groups.some(({ sites }) => sites[0]);
  const used = declaration.providerKey
    ? groups.flatMap(({ sites }) => sites.map((site) => providerFor(walk, site)))
    : [provider];
  const unready = isUsed && used.find((each) => !canConnect(walk, each));
  return unready ? { id, because: 'provider', on: unready.id } : undefined;
}

/** Gives `values` that of the instance: planned, or where this run does not plan it, as it is. */
async function planInstance(
  planning: Planning,
  site: Site,
  values: Map<Site, Value | undefined>,
): Promise<Decision | undefined> {
  const { walk, options, selection, before } = planning;
  const { address, declaration } = site;
  if (walk.signal.aborted) return undefined;
  const stored = before.objects.get(address.text);
  const isCovered = selection.covers(address) && (options.only?.has(declaration.id) ?? true);
  const isRead = address.mode === 'data' && (isCovered || options.mode === 'destroy');
  try {
    if (!isRead && (!isCovered || options.mode !== 'normal')) {
      // The object is refreshed through the instance of its provider that this chooses.
      if (stored && options.mode === 'refresh-only') providerFor(walk, site);
      const prior = stored && isCovered && (await planning.observed.priorOf(stored));
      return void values.set(site, prior ? prior.current?.marked : await storedValue(walk, stored, declaration.type));
    }
    planning.reach?.sites.set(address.text, site);
    const decision = await (isRead ? planRead : planManaged)(planning, site);
    const { action, after } = decision.change!;
    // Only a normal plan leads to an apply that could make a deferred read.
    if (options.mode !== 'normal' && action === 'read')
      return void values.set(site, await storedValue(walk, stored, declaration.type));
    // A test that expects a postcondition to fail may still look at the value.
    values.set(site, after);
    if (action !== 'read') checkPostconditions(site, after!);
    return decision;
  } catch (thrown) {
    const diagnostics = diagnose(thrown, subjectAt(site), `Cannot plan ${address.text}`);
    return void report(walk, declaration.resource.inCheck ? asWarnings(diagnostics) : diagnostics);
  }
}

async function planResource(planning: Planning, declaration: ResourceDeclaration): Promise<boolean> {
  const { walk, options, selection, ledger } = planning;
  const { waits } = ledger;
  const { id, type } = declaration;
  const groups = expandResource(walk, declaration);
  const wait = options.mode === 'normal' ? (ownWait(planning, declaration, groups) ?? waits.get(id)) : undefined;
  const sites = groups.flatMap((group) => group.sites);
  if (wait) {
    // A block that is sure to have no instance still follows the wait, and is not worth a mention.
    const isIdle = wait.because === 'dependency' && groups[0] && !sites[0] && !planning.stored.has(id);
    waits.set(id, isIdle ? { ...wait, id: wait.on! } : wait);
    publish(declaration, groups, ({ address }) =>
      unknownValue(type?.schema.type, { name: address.text, fresh: false }),
    );
    return true;
  }
  const values = new Map<Site, Value | undefined>();
  // With nothing outside to wait for, interleaving would only keep more alive at once.
  const width = type && 'livesOutside' in type && !type.livesOutside ? 1 : undefined;
  const outcomes = await mapConcurrently(sites, (site) => planInstance(planning, site, values), width);
  const decisions = outcomes.filter((each) => each !== undefined);
  publish(declaration, groups, (site) => values.get(site));

  // Orphans are planned here, so that a read which depends on the block sees them as pending.
  const stored = (options.mode === 'normal' && planning.stored.get(id)) || [];
  const wanted = new Set(stored[0] && sites.map(({ address }) => address.text));
  const orphans = stored.filter((each) => !wanted.has(objectKey(each)) && selection.covers(each.address));
  ledger.blocks.set(id, orphans[0] ? decisions.concat(await planLeftovers(planning, orphans)) : decisions);
  return !hasErrors(walk.diagnostics);
}

/** Tells whether it succeeded. The walk's diagnostics must be this declaration's alone. */
export function planDeclaration(planning: Planning, declaration: Declaration): boolean | Promise<boolean> {
  const { walk, ledger } = planning;
  const { waits } = ledger;
  const { id } = declaration;
  const awaited = waits.size > 0 && dependenciesOf(walk.graph, id).find((each) => waits.has(each));
  const followed = awaited ? waits.get(awaited) : undefined;
  // Only a resource or module is worth naming as what others wait for. The rest pass that name on.
  if (followed)
    waits.set(id, {
      id: declaration.kind === 'resource' && declaration.resource.mode !== 'ephemeral' ? id : followed.id,
      because: 'dependency',
      on: followed.id,
    });
  if (walk.signal.aborted) return false;
  if (declaration.kind === 'resource' && declaration.resource.mode === 'ephemeral') {
    return openEphemeral(walk, declaration, (site) => followed !== undefined || mustWait(planning, site));
  }
  if (declaration.kind === 'resource') {
    return planResource(planning, declaration).catch((thrown) => report(walk, diagnose(thrown, { address: id })));
  }
  if (declaration.kind === 'import') {
    const isDue = planning.options.mode === 'normal' && !followed;
    return (
      !isDue || attempt(walk, {}, 'Cannot import', async () => evaluateImport(walk, declaration.block, ledger.imports))
    );
  }
  if (!evaluateDeclaration(walk, declaration)) return false;
  if (declaration.kind === 'call' && planning.options.mode === 'normal') {
    const { name, repetition } = declaration.call;
    const unknown = instancesOf(walk, declaration.node)
      .map(({ values }) => values.get(`module.${name}`))
      .find(Boolean);
    if (unknown?.kind === 'unknown') waits.set(id, { id, because: repetition!.kind, on: unknown.origin?.name });
  }
  return true;
}
