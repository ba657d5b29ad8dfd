// Creates, updates or reads one instance. The call and its record are one operation.
import { keyingOf } from '../../config/model';
import type { Scope } from '../../language/evaluate/scope';
import { sameValue } from '../../language/values/equal';
import { childAt } from '../../language/values/path';
import { isWhollyKnown, mapChildren, unknownAsNull, type Value } from '../../language/values/value';
import { departure } from '../../providers/checked';
import {
  ProviderError,
  type ApplyRequest,
  type Call,
  type DataSource,
  type RemoteObject,
  type ResourceType,
} from '../../providers/provider';
import { recordOf } from '../../state/codec';
import { editFor } from '../../state/journal';
import { putAside, type StoredObject } from '../../state/state';
import { differencesOf, withAccepted } from '../differences';
import { announced } from '../events';
import { outsideWhere } from '../outside';
import { ignoreChanges } from '../plan/ignore-changes';
import type { Change } from '../plan/plan';
import { refuseSecondCreate } from '../plan/recovery';
import { runProvisioners } from '../provisioners/run';
import { identityName, qualified } from '../remote-names';
import { withSelf } from '../walk/expansion';
import { fingerprintOf } from '../walk/fingerprint';
import { protectionToRecord } from '../walk/protection';
import { providerFor } from '../walk/provider-instances';
import { read, storedRead } from '../walk/read';
import { configAt, idOf, markAnswer, scopeAt, subjectAt, typeAt, type Site } from '../walk/sites';
import { providerAddress, restore, restoreRead } from '../walk/stored';
import { callTo } from '../walk/walk';
import type { Applying } from './applying';
import { refuseDeparture, requireKnown } from './as-planned';
import { requireName } from './taken-names';

/** What one write needs, once its configuration is known and has been planned again. */
interface Write {
  readonly site: Site;
  readonly type: ResourceType;
  readonly call: Call;
  readonly request: Pick<ApplyRequest, 'prior' | 'config' | 'renewed'> & { readonly planned: RemoteObject };
  /** Gives an answer its marks, and its place in the state. One that `isPartial` may lack what was configured. */
  toStored(object: RemoteObject, tainted: boolean, isPartial?: boolean): StoredObject & { readonly value: Value };
}

async function prepare(applying: Applying, site: Site, change: Change, scope: Scope): Promise<Write> {
  const { walk, store } = applying;
  const { address, declaration } = site;
  const [{ body, resource }, provider] = [declaration, providerFor(walk, site)];
  const type = typeAt<ResourceType>(site);
  const stored = store.contents.objects.get(address.text);
  const prior = change.action === 'update' ? await restore(walk, stored!, type) : undefined;
  const written = await configAt(walk, site, scope);
  const config = requireKnown(
    prior
      ? withAccepted(
          ignoreChanges(written, prior.marked, resource.ignoreChanges, type.schema),
          prior.marked,
          change.accepted,
        )
      : written,
    body,
  );
  const renewed = change.action === 'update' ? change.renewed : [];
  const shown = prior && change.after;
  const call = await callTo(walk, provider, subjectAt(site));
  const { planned, replaceBecause } = await type.plan({ prior: prior?.object, config, renewed, shown }, call);
  refuseDeparture(replaceBecause[0] ?? departure(change.after!, planned.value), body);
  const standing = {
    ...applying.standings(declaration.id),
    protected: protectionToRecord(resource, scope),
    applied:
      change.before && type.livesOutside
        ? differencesOf(type.schema, change.before, config, planned.value, change.outside)
        : undefined,
    outside: outsideWhere(
      prior && change.outside,
      (name) =>
        !isWhollyKnown(childAt(planned.value, name)!) ||
        sameValue(childAt(prior!.marked, name)!, childAt(planned.value, name)!),
    ),
    accepted: applying.plan.start.objects.get(address.text)?.record.tsiac?.accepted,
  };
  const toStored: Write['toStored'] = (object, tainted, isPartial) => {
    const value = markAnswer(walk, type.schema, unknownAsNull(object.value), config, planned.value);
    const fingerprint =
      type.schema.isOpaque && !isPartial
        ? fingerprintOf(walk, site, ignoreChanges(written, value, resource.ignoreChanges, type.schema), value)
        : undefined;
    const record = recordOf({ ...object, value }, type, { tainted, unfinished: true, fingerprint, ...standing });
    return { address, provider: providerAddress(provider, stored), record, value };
  };
  // Writing the record now finds a value that cannot be stored, before there is an object to lose.
  toStored(planned, false, true);
  return { site, type, call, request: { prior: prior?.object, config, renewed, planned }, toStored };
}

/** `isUnfinished` taints the object until something else has been done to it. */
async function send(
  applying: Applying,
  write: Write,
  isUnfinished: boolean,
): Promise<{ object: RemoteObject; stored: ReturnType<Write['toStored']> }> {
  const { store, names } = applying;
  const { type, call, request, toStored } = write;
  const isCreate = !request.prior;
  const nameOf = ({ value }: RemoteObject): string | undefined =>
    qualified(applying.plan.realms, providerFor(applying.walk, write.site).id, type.remoteName(value));
  return names.inTurn(nameOf(request.planned), async () => {
    const wasFree = isCreate ? await requireName(applying, write.site, request.planned, call) : undefined;
    const intent = { token: crypto.randomUUID(), time: Date.now(), wasFree };
    if (type.livesOutside) {
      const planned = toStored(request.planned, isUnfinished, true);
      await store.intend({
        ...intent,
        ...editFor(planned, isCreate ? planned.record : undefined),
        action: isCreate ? 'create' : 'update',
        isEarly: applying.deposed.has(planned.address.text) || undefined,
      });
    }
    const save = (object: RemoteObject): Promise<void> => {
      // Half an update may still hold the old secrets.
      const saved = isCreate
        ? toStored(object, true, true)
        : keepingMarks(toStored(object, false, true), store.contents.objects.get(write.site.address.text)!);
      return store.record([saved], [], intent.token);
    };
    const result = await type.apply({ ...request, intent, save }, call).catch(async (thrown: unknown) => {
      const isUnanswered = isCreate && thrown instanceof ProviderError && thrown.mayHaveTakenEffect;
      if (!isUnanswered) await store.record([], [], intent.token);
      throw thrown;
    });
    names.want(nameOf(result!));
    const stored = toStored(result!, isUnfinished);
    names.want(identityName(applying.plan.realms, stored));
    await store.record([stored], [], intent.token);
    return { object: result!, stored };
  });
}

function keepingMarks(saved: StoredObject, { record }: StoredObject): StoredObject {
  const { sensitive_attributes: declared = [], tsiac } = saved.record;
  const inferred = [...(tsiac?.inferred ?? []), ...(record.tsiac?.inferred ?? [])];
  const paths = new Map(
    [...declared, ...(record.sensitive_attributes ?? [])].map((path) => [JSON.stringify(path), path]),
  );
  const kept = { sensitive_attributes: [...paths.values()], tsiac: inferred[0] ? { ...tsiac, inferred } : tsiac };
  return { ...saved, record: { ...saved.record, ...kept } };
}

async function create(applying: Applying, write: Write, scope: Scope): Promise<Value> {
  const { walk, store, deposed, tally } = applying;
  const { address, declaration } = write.site;
  const provisioners = declaration.provisioners.filter(({ when }) => when === 'create');
  const old = store.contents.objects.get(address.text);
  const aside = old && putAside(old);
  if (aside) {
    deposed.set(address.text, aside.deposed);
    await store.record([aside], [old]);
  }
  const result = await send(applying, write, provisioners.length > 0).catch(async (thrown: unknown) => {
    if (aside && !store.contents.objects.has(address.text)) await store.record([old], [aside]);
    throw thrown;
  });
  const finished = provisioners[0] ? write.toStored(result.object, false) : result.stored;
  if (provisioners.length > 0) {
    const { type, name, repetition } = declaration.resource;
    if (!keyingOf(repetition)) write.site.instance.values.set(`${type}.${name}`, finished.value);
    await runProvisioners(walk, provisioners, address.text, withSelf(scope, finished.value));
    await store.record([finished]);
  }
  tally.added++;
  return finished.value;
}

async function readAtApply({ walk, store, deletedLast }: Applying, site: Site, change: Change): Promise<Value> {
  const { id, body } = site.declaration;
  const config = requireKnown(await configAt(walk, site, scopeAt(site)), body);
  const earlier = store.contents.objects.get(site.address.text);
  const { object } = await read(walk, site, config, restoreRead(walk, earlier, typeAt<DataSource>(site))?.object);
  // Only results are compared: a default may fill an argument that the plan showed as null.
  const shown = mapChildren(change.after!, (part, name) =>
    part.kind === 'null' || childAt(config, name)?.kind !== 'null' ? childAt(object.value, name)! : part,
  );
  refuseDeparture(departure(shown, object.value), body);
  const mayChange = walk.graph.managedDependencies.get(id)!.some((each) => deletedLast.has(each));
  await store.record([storedRead(walk, site, object, earlier, mayChange ? undefined : config)]);
  return object.value;
}

/** Gives the instance's new value. */
export async function writeInstance(applying: Applying, site: Site, change: Change): Promise<Value> {
  if (site.address.mode === 'data') return readAtApply(applying, site, change);
  const { walk, store, tally } = applying;
  const [subject, scope] = [site.address.text, scopeAt(site)];
  if (change.action !== 'update') refuseSecondCreate(applying.plan.start, site.address);
  const write = await prepare(applying, site, change, scope);
  const { prior, planned, renewed } = write.request;
  if (!prior)
    return announced(walk, { subject, action: 'create' }, undefined, () => create(applying, write, scope), idOf);
  if (renewed.length === 0 && sameValue(prior.value, planned.value)) {
    const unchanged = write.toStored(planned, false);
    await store.record([unchanged]);
    walk.emit({ kind: 'skipped', activity: { subject, action: 'update' } });
    tally.skipped++;
    return unchanged.value;
  }
  const update = async (): Promise<Value> => (await send(applying, write, false)).stored.value;
  const value = await announced(walk, { subject, action: 'update' }, idOf(change.before), update, idOf);
  tally.changed++;
  return value;
}
