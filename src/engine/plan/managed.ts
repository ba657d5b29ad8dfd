// Plans one instance of a managed resource.
import { rangeAt } from '../../config/bind';
import type { Resource } from '../../config/model';
import type { Scope } from '../../language/evaluate/scope';
import { fail, placeOf } from '../../language/syntax/diagnostics';
import { sameValue } from '../../language/values/equal';
import { childAt, markedPaths, markPaths } from '../../language/values/path';
import { holdsSensitive, isMapping, originOf, SENSITIVE, stringValue, type Value } from '../../language/values/value';
import type { Call, PlanAnswer, RemoteObject, ResourceType } from '../../providers/provider';
import { contains } from '../../state/address';
import { recordOf, standingOf } from '../../state/codec';
import type { Annex } from '../../state/state';
import { standingPairs, withAccepted } from '../differences';
import { unwanted } from '../outside';
import { fingerprintOf } from '../walk/fingerprint';
import { protectionToRecord, refusePreventedDestroy } from '../walk/protection';
import { providerFor } from '../walk/provider-instances';
import { markAnswer, scopeAt, type Site, subjectAt, typeAt, writtenAt } from '../walk/sites';
import { providerAddress, restoreRead } from '../walk/stored';
import { callTo, raise, type Walk } from '../walk/walk';
import { ignoreChanges } from './ignore-changes';
import { importObject } from './imports';
import type { Decision } from './ledger';
import { type Prior, refreshed } from './observations';
import type { Cause, Change } from './plan';
import type { Consequence, Planning } from './planning';
import { newMarks } from './record-only';
import { triggerOf } from './triggers';
import { nameUnknowns } from './unknowns';

/** A reason to replace the object, whatever its arguments are. */
function forcedBy(planning: Planning, site: Site, scope: Scope, prior: Prior): Cause | undefined {
  const { address } = site;
  if (prior.stored.record.status === 'tainted') return { kind: 'tainted' };
  const isRequested = planning.options.replace.some(
    (target) => contains(target, address) && target.resource?.key === address.key,
  );
  if (isRequested) return { kind: 'requested' };
  const parent = planning.consequences.get(address.text)?.parent;
  return parent ? { kind: 'parent', address: parent } : triggerOf(planning, site, scope, prior.stored);
}

function withoutHandedOver(prior: Prior, { handedOver }: Consequence): Prior {
  const { object, marked } = prior.current!;
  const configured = object.configured?.filter((argument) => !handedOver.includes(argument));
  return { ...prior, current: { marked, object: { ...object, configured } } };
}

/** The object that an import block names for an instance that is not in the state yet. */
function importedPrior({ walk, ledger, observed }: Planning, site: Site, call: Call): Promise<Prior> | undefined {
  const { address, declaration } = site;
  const request = ledger.imports.get(address.text);
  return (
    request &&
    observed.once(address, stringValue(request.id), () =>
      importObject(walk, { ...declaration, provider: providerFor(walk, site) }, typeAt(site), address, request, call),
    )
  );
}

const ignoredIn = ({ ignoreChanges: ignored }: Resource): 'all' | string[] =>
  ignored === 'all' ? 'all' : ignored.map(({ path }) => String(path[0]));

const freshArguments = (config: Value): string[] =>
  isMapping(config) ? [...config.entries].filter(([, value]) => originOf([value])?.fresh).map(([name]) => name) : [];

function shownValue(walk: Walk, site: Site, answer: PlanAnswer, config: Value, isNew: boolean): Value {
  const marked = markAnswer(walk, typeAt(site).schema, answer.planned.value, config);
  return nameUnknowns(marked, site.address.text, isNew, config);
}

/** The value of a new object: planned from no prior value, and without `ignore_changes`. */
async function planAfresh(
  walk: Walk,
  site: Site,
  config: Value,
  call: Call,
): Promise<{ fresh: Value; digests: Change['digests'] }> {
  const answer = await typeAt<ResourceType>(site).plan({ prior: undefined, config, renewed: [] }, call);
  return { fresh: shownValue(walk, site, answer, config, true), digests: answer.digests };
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

/** Under -refresh=affected, an object stays as it is if all that its last plan or write was made from does. */
async function keptAsStored(
  planning: Planning,
  site: Site,
  scope: Scope,
  written: Value,
): Promise<Decision | undefined> {
  const { walk, reach, before, consequences } = planning;
  const [{ address, declaration }, type] = [site, typeAt<ResourceType>(site)];
  const { id, resource } = declaration;
  const stored = before.objects.get(address.text);
  const annex = stored?.record.tsiac;
  const current = annex?.fingerprint && !consequences.has(address.text) ? restoreRead(walk, stored, type) : undefined;
  if (!stored || !current) return undefined;
  const config = ignoreChanges(written, current.marked, resource.ignoreChanges, type.schema);
  const provider = providerFor(walk, site);
  const prior = { stored, provider, type, current, recorded: undefined, equivalences: [] };
  const stays =
    annex!.fingerprint === fingerprintOf(walk, site, config, current.marked) &&
    annex!.protected === protectionToRecord(resource, scope) &&
    !forcedBy(planning, site, scope, prior) &&
    !(await type.needsRenewal?.({ prior: current.object, config, renewed: [], ignored: ignoredIn(resource) }));
  if (!stays || reach!.reads(stored)) return undefined;
  const [value, { configured }] = [current.marked, current.object];
  return {
    key: address.text,
    prior,
    config: type.claims && written,
    change: { action: 'no-op', address, provider: provider.id, before: value, after: value, configured, causes: [] },
    toStore: (standings) => ({
      ...stored,
      record: recordOf({ ...current.object, value }, type, {
        ...standingOf(stored.record),
        outside: annex!.outside,
        ...standings(id),
      }),
    }),
  };
}

/**
 * An object that does not change still takes on today's marks, dependencies and notes. A plan keeps one of these for
 * each object, so it holds the configuration only where a fingerprint needs it.
 */
function restated(
  walk: Walk,
  site: Site,
  { stored, type }: Prior,
  object: RemoteObject,
  config: Value | false | undefined,
  notes: Pick<Annex, 'protected' | 'outside'>,
): Decision['toStore'] {
  return (standings, hasWork) => ({
    address: site.address,
    provider: providerAddress(providerFor(walk, site), stored),
    record: recordOf(object, type, {
      ...standings(site.declaration.id),
      ...notes,
      fingerprint: config ? fingerprintOf(walk, site, config, object.value) : undefined,
      // It has not come back, but to forget it is no reason to write the state.
      applied: hasWork ? undefined : stored.record.tsiac?.applied,
      accepted: stored.record.tsiac?.accepted,
    }),
  });
}

// A create and a no-op are written out in full: spreading a common part into them took a fifth of a large plan's time.
export async function planManaged(planning: Planning, site: Site): Promise<Decision> {
  const { walk, observed, ledger, consequences } = planning;
  const { declaration, address } = site;
  const { resource, body } = declaration;
  const key = address.text;
  const type = typeAt<ResourceType>(site);
  const scope = scopeAt(site);
  const written = writtenAt(walk, site, scope);
  const kept = planning.reach && (await keptAsStored(planning, site, scope, written));
  if (kept) return kept;
  const caller = subjectAt(site);
  raise(walk, await type.validate(written), caller);
  const call = await callTo(walk, providerFor(walk, site), caller);
  const stored = planning.before.objects.get(key);
  const found = await (stored ? observed.priorOf(stored) : importedPrior(planning, site, call));
  const consequence = consequences.get(key);
  const prior = consequence && found?.current ? withoutHandedOver(found, consequence) : found;
  const importId = prior && !stored ? ledger.imports.get(key)!.id : undefined;
  const provider = providerFor(walk, site).id;
  const recorded = prior?.recorded;
  const toStore = prior && (() => refreshed(prior));
  const claimed = type.claims && written;
  if (!prior?.current) {
    const cause: Cause = prior ? { kind: 'lost' } : { kind: 'added', place: placeOf(resource.range) };
    const { fresh: after, digests } = await planAfresh(walk, site, written, call);
    const change: Change = { action: 'create', address, provider, recorded, after, digests, causes: [cause] };
    return { key, toStore, config: claimed, change };
  }

  const { object, marked } = prior.current;
  const config = ignoreChanges(written, marked, resource.ignoreChanges, type.schema);
  const ignored = ignoredIn(resource);
  // An argument may keep its text while what it names is made anew, as a profile's role, or moved, as a key's alias.
  const links = consequence
    ? Object.entries(consequence.links).filter(
        ([name]) =>
          ignored !== 'all' && !ignored.includes(name) && sameValue(childAt(marked, name)!, childAt(config, name)!),
      )
    : [];
  const renewed = links.map(([name]) => name);
  const causes = links.map(([name, address]): Cause => ({
    kind: 'upstream',
    path: [name],
    place: placeOf(rangeAt(body, [name])),
    address,
  }));

  const planWith = (config: Value): Promise<PlanAnswer> => type.plan({ prior: object, config, renewed, ignored }, call);
  const annex = prior.stored.record.tsiac;
  let answer = await planWith(config);
  let accepted = annex?.accepted && Object.keys(standingPairs(annex.accepted, marked, config) ?? {});
  if (accepted?.[0]) {
    // An update that is due anyway sends what is configured, as the object's own form of it may not be fit to send.
    const quiet = await planWith(withAccepted(config, marked, accepted));
    if (sameValue(quiet.planned.value, marked) || (answer.replaceBecause[0] && !quiet.replaceBecause[0]))
      answer = quiet;
    else accepted = undefined;
  }
  answer.renewals?.forEach(({ argument, because }) => {
    if (renewed.includes(argument)) return;
    renewed.push(argument);
    causes.push(because === 'file' ? { kind: 'file', path: [argument] } : { kind: 'drift', path: [because.witness] });
  });
  const recurring = standingPairs(annex?.applied, marked, config, answer.planned.value);
  const after = shownValue(walk, site, answer, config, false);
  // What is secret now was most likely secret before, even if the state does not say so.
  const before = markPaths(marked, markedPaths(after, SENSITIVE));
  const equivalences = prior.equivalences.concat(
    answer.equivalences,
    accepted?.map((name) => ({ path: [name], rule: 'accepted; take it back with tsiac accept -undo' })) ?? [],
  );
  const { configured } = answer.planned;
  const outside = (recorded ?? annex?.outside) && unwanted(prior, declaration, written, after);
  const forced = forcedBy(planning, site, scope, prior);
  const staysInPlace = !forced && answer.replaceBecause.length === 0;

  if (staysInPlace && !renewed[0] && sameValue(before, after)) {
    const isProtected = protectionToRecord(resource, scope);
    const notes = { protected: isProtected, outside };
    const news = holdsSensitive(config) ? newMarks(marked, config) : [];
    if (isProtected && annex?.protected === false) news.push({ cause: { kind: 'protected' }, isChange: true });
    return {
      key,
      prior,
      config: claimed,
      news,
      change: {
        action: 'no-op',
        address,
        provider,
        recorded,
        importId,
        before,
        after,
        equivalences,
        outside,
        configured,
        causes,
      },
      toStore: restated(walk, site, prior, { ...answer.planned, value: after }, type.schema.isOpaque && config, notes),
    };
  }
  const common = { address, provider, recorded, importId, before, equivalences, outside, recurring };
  if (staysInPlace) {
    renewed.push(...freshArguments(config));
    const updated = { after, configured, digests: answer.digests, causes, renewed, accepted };
    const change: Change = {
      action: 'update',
      ...common,
      ...updated,
      recurring: accepted?.[0] ? undefined : recurring,
    };
    return { key, prior, toStore, change, config: claimed, grounds: { site, config } };
  }

  refusePreventedDestroy(resource, prior.stored, scope, 'replaced');
  const forcing = [...new Set(answer.replaceBecause.map(([name]) => String(name)))].filter(
    (name) => !renewed.includes(name),
  );
  const { fresh, digests } = await planAfresh(walk, site, written, call);
  const change: Change = {
    action: 'replace',
    ...common,
    after: fresh,
    digests,
    causes: forced ? [forced, ...causes] : causes,
    replacePaths: answer.replaceBecause,
    createsFirst: createsFirst(planning, site, prior, fresh),
  };
  return { key, prior, toStore, change, config: claimed, grounds: { site, config, forcing, kept: after } };
}
