// Plans one instance of a managed resource.
import { evaluate } from '../../language/evaluate/evaluate';
import { fitting } from '../../language/evaluate/faults';
import type { Scope } from '../../language/evaluate/scope';
import { fail, placeOf } from '../../language/syntax/diagnostics';
import { convert } from '../../language/values/convert';
import { sameValue } from '../../language/values/equal';
import { markPaths, markedPaths } from '../../language/values/path';
import { BOOL } from '../../language/values/types';
import { SENSITIVE, isMapping, originOf, type Value } from '../../language/values/value';
import type { Call, PlanAnswer, RemoteObject, ResourceType } from '../../providers/provider';
import { contains, type Address } from '../../state/address';
import { recordOf, standingOf } from '../../state/codec';
import { objectKey } from '../../state/state';
import type { ResourceDeclaration } from '../graph/declarations';
import { qualified } from '../remote-names';
import { configAt, markAnswer, scopeAt, subjectAt, typeAt, type Site } from '../walk/sites';
import { providerAddress } from '../walk/stored';
import { callTo, type Walk } from '../walk/walk';
import { causesOf } from './causes';
import { ignoreChanges } from './ignore-changes';
import { importedPrior } from './imports';
import { brokenLinks, noteRedirection } from './links';
import { newMarksOf } from './new-secrets';
import type { Cause, Change } from './plan';
import type { Planning } from './planning';
import { priorOf, type Prior } from './refresh';
import { triggerOf } from './triggers';
import { nameUnknowns } from './unknowns';

export function refusePreventedDestroy(
  { resource }: ResourceDeclaration,
  address: Address,
  scope: Scope,
  verb: string,
): void {
  const expression = resource.preventDestroy;
  if (!expression) return;
  const value = fitting('prevent_destroy', expression.range, () => convert(evaluate(expression, scope), BOOL));
  if (value.kind === 'null' || (value.kind === 'bool' && !value.value)) return;
  const detail = `${address.text} would be ${verb}, and has prevent_destroy. Undo the change, or set prevent_destroy to false.`;
  fail('Destroy is prevented', detail, expression.range);
}

/** Stores what the refresh found, with the standing that the object had. */
export function keepRefreshed({ toStore }: Planning, { stored, type, current }: Prior): void {
  if (!current) return void toStore.set(objectKey(stored), undefined);
  toStore.set(objectKey(stored), () => ({
    ...stored,
    record: recordOf({ ...current.object, value: current.marked }, type, standingOf(stored.record)),
  }));
}

/** An object that does not change still takes on today's marks, dependencies and notes. */
function keepUnchanged(planning: Planning, site: Site, prior: Prior, planned: RemoteObject, value: Value): void {
  const { address, declaration } = site;
  planning.toStore.set(address.text, () => {
    const dependencies = planning.walk.graph.managedDependencies.get(declaration.id)!;
    const standing = { tainted: false, dependencies, createFirst: planning.createFirst.has(declaration.id) };
    const record = recordOf({ ...planned, value }, prior.type, standing);
    return { address, provider: providerAddress(declaration.provider, prior.stored), record };
  });
}

/** A reason to replace the object, whatever its arguments are. */
function forcedBy(planning: Planning, site: Site, scope: Scope, prior: Prior): Cause | undefined {
  const { address } = site;
  if (prior.stored.record.status === 'tainted') return { kind: 'tainted' };
  const isRequested = planning.options.replace.some(
    (target) => contains(target, address) && target.resource?.key === address.key,
  );
  if (isRequested) return { kind: 'requested' };
  const parent = doomedParentOf(planning, prior);
  return parent ? { kind: 'parent', address: parent } : triggerOf(planning, site, scope, prior.stored);
}

/** The address of a replaced object that this one lives in. */
export function doomedParentOf({ doomed }: Planning, { provider, type, current }: Prior): string | undefined {
  if (doomed.size === 0 || !current) return undefined;
  return type
    .parents(current.object.value)
    .map((name) => doomed.get(qualified(provider.id, name)))
    .find(Boolean);
}

const freshArguments = (config: Value): string[] =>
  isMapping(config) ? [...config.entries].filter(([, value]) => originOf([value])?.fresh).map(([name]) => name) : [];

function shownValue(walk: Walk, site: Site, answer: PlanAnswer, config: Value, isNew: boolean): Value {
  const marked = markAnswer(walk, typeAt(site).schema, answer.planned.value, config);
  return nameUnknowns(marked, site.address.text, isNew, config);
}

/** The value of a new object: planned from no prior value, and without `ignore_changes`. */
async function planAfresh(walk: Walk, site: Site, config: Value, call: Call): Promise<Value> {
  const answer = await typeAt<ResourceType>(site).plan({ prior: undefined, config, renewed: [] }, call);
  return shownValue(walk, site, answer, config, true);
}

function createsFirst(
  { createFirst }: Planning,
  { declaration, address }: Site,
  { stored, type, current }: Prior,
  fresh: Value,
): boolean {
  // An object whose create did not finish serves nothing, and its name may be in the way of the new one.
  if (!createFirst.has(declaration.id) || (stored.record.status === 'tainted' && stored.record.tsiac?.unfinished))
    return false;
  const name = type.refusesTakenName ? type.remoteName(fresh) : undefined;
  if (name === undefined || name !== type.remoteName(current!.object.value)) return true;
  const detail =
    `${address.text} must be replaced, and create_before_destroy, on it or on something that depends on it, would make the new ` +
    'one while the old one still has its name. Give it another name, or take create_before_destroy off for this apply.';
  fail('The name of a replacement is taken', detail, declaration.range);
}

// Each change is written out in full: spreading a common part into it took a fifth of a large plan's time.
export async function planManaged(planning: Planning, site: Site): Promise<Change> {
  const { walk } = planning;
  const { declaration, address } = site;
  const type = typeAt<ResourceType>(site);
  const scope = scopeAt(site);
  const written = await configAt(walk, site, scope);
  const call = await callTo(walk, declaration.provider, subjectAt(site));
  const stored = planning.before.objects.get(address.text);
  const prior = await (stored ? priorOf(planning, stored) : importedPrior(planning, site, call));
  const importId = prior && !stored ? planning.imports.get(address.text)!.id : undefined;
  const provider = declaration.provider.id;
  const recorded = prior?.recorded;

  if (!prior?.current) {
    if (prior) keepRefreshed(planning, prior);
    const cause: Cause = prior ? { kind: 'lost' } : { kind: 'added', place: placeOf(declaration.resource.range) };
    return {
      action: 'create',
      address,
      provider,
      recorded,
      after: await planAfresh(walk, site, written, call),
      causes: [cause],
    };
  }
  const config = ignoreChanges(written, prior.current.marked, declaration.resource.ignoreChanges, type.schema);
  const broken = brokenLinks(planning, site, prior.current.object.value, config);
  const paths = declaration.resource.ignoreChanges;
  const ignored = paths === 'all' ? paths : paths.map(({ path }) => String(path[0]));
  const answer = await type.plan({ prior: prior.current.object, config, renewed: broken.names, ignored }, call);
  const after = shownValue(walk, site, answer, config, false);
  // What is secret now was most likely secret before, even if the state does not say so.
  const before = markPaths(prior.current.marked, markedPaths(after, SENSITIVE));
  const equivalences = prior.equivalences.concat(answer.equivalences);
  const { configured } = answer.planned;
  const forced = forcedBy(planning, site, scope, prior);
  const staysInPlace = !forced && answer.replaceBecause.length === 0;
  if (staysInPlace && !broken.names[0] && sameValue(before, after)) {
    keepUnchanged(planning, site, prior, answer.planned, after);
    return {
      action: 'no-op',
      address,
      provider,
      recorded,
      importId,
      before,
      after,
      equivalences,
      configured,
      newMarks: newMarksOf(prior.current.marked, config),
      causes: [],
    };
  }
  keepRefreshed(planning, prior);
  const difference = { site, scope, config, recorded, before, after };
  if (staysInPlace) {
    noteRedirection(planning, site, before);
    const causes = [...broken.causes, ...causesOf(planning, difference)];
    return {
      action: 'update',
      address,
      provider,
      recorded,
      importId,
      before,
      after,
      equivalences,
      configured,
      causes,
      renewed: [...broken.names, ...freshArguments(config)],
    };
  }
  refusePreventedDestroy(declaration, address, scope, 'replaced');
  const remoteName = type.remoteName(prior.current.object.value);
  if (remoteName !== undefined) planning.doomed.set(qualified(provider, remoteName), address.text);
  const forcing = [...new Set(answer.replaceBecause.map(([name]) => String(name)))].filter(
    (name) => !broken.names.includes(name),
  );
  const fresh = await planAfresh(walk, site, written, call);
  return {
    action: 'replace',
    address,
    provider,
    recorded,
    importId,
    before,
    equivalences,
    after: fresh,
    causes: [...(forced ? [forced] : []), ...broken.causes, ...causesOf(planning, difference, forcing)],
    replacePaths: answer.replaceBecause,
    createsFirst: createsFirst(planning, site, prior, fresh),
  };
}
