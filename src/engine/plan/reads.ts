// Plans one instance of a data source: whether it is read now or at apply. The rules are in docs/planning.md.
import { referencesInBody } from '../../config/bind';
import type { Scope } from '../../language/evaluate/scope';
import { referencesIn } from '../../language/syntax/references';
import type { Reference } from '../../language/syntax/tree';
import { sameValue } from '../../language/values/equal';
import { childAt } from '../../language/values/path';
import { isMapping, isWhollyKnown, mapChildren, originOf, unknownValue, type Value } from '../../language/values/value';
import type { DataSource, RemoteObject, ResourceType } from '../../providers/provider';
import { declarationOf } from '../../state/address';
import { recordOf } from '../../state/codec';
import type { StoredObject } from '../../state/state';
import { resourceAt } from '../graph/declarations';
import { referentOf } from '../graph/referents';
import type { ModuleInstance } from '../walk/instances';
import { configAt, idOf, markAnswer, scopeAt, subjectAt, typeAt, type Site } from '../walk/sites';
import { providerAddress, restoreRead } from '../walk/stored';
import { callTo, canConnect, type Walk } from '../walk/walk';
import { causesOf } from './causes';
import { newMarksOf } from './new-secrets';
import { isPending, type Cause, type Change } from './plan';
import { findChange, referredBy, type Planning, type Referred } from './planning';
import { announced } from './refresh';
import { sourcesOf } from './sources';
import { nameUnknowns } from './unknowns';

/** What is pending around a read, from the most to the least disturbing. */
interface Pending {
  /** Something that it names becomes another thing. */
  readonly renewing: Change | undefined;
  readonly blocking: Change | undefined;
  readonly updating: Change | undefined;
}

function pendingAround(planning: Planning, { declaration, instance, member }: Site, scope: Scope): Pending {
  const { resource, body, node } = declaration;
  const isResource = (reference: Reference): boolean => referentOf(reference, node).kind === 'resource';
  const direct = referencesInBody(body)
    .filter(isResource)
    .map((reference) => referredBy(reference, instance, scope));
  const repeated = resource.repetition?.expression;
  for (const reference of repeated ? referencesIn(repeated).filter(isResource) : []) {
    // With for_each over a whole resource, each.value is one instance of it.
    const isWhole = reference === repeated && reference.steps.length === referentOf(reference, node).used;
    direct.push(referredBy(reference, instance, instance.scope, isWhole ? member.key : undefined));
  }

  const awaited: Referred[] = [];
  let indirect: Change | undefined;
  const addAwaited = (references: readonly Reference[], from: ModuleInstance): void => {
    for (const reference of references) {
      const { kind, name } = referentOf(reference, from.node);
      if (kind === 'resource') awaited.push(referredBy(reference, from, from === instance ? scope : from.scope));
      if (kind === 'module') indirect ??= planning.pendingUnder.get(from.prefix + name);
      if (kind !== 'variable' && kind !== 'local') continue;
      for (const id of planning.walk.graph.managedDependencies.get(from.node.prefix + name)!)
        indirect ??= planning.pendingUnder.get(id);
    }
  };
  addAwaited(resource.dependsOn, instance);
  // A condition judges the result by what it names, so the two must be from the same moment.
  for (const { condition } of [...resource.preconditions, ...resource.postconditions])
    addAwaited(referencesIn(condition), instance);
  for (let inner = instance; inner.caller; inner = inner.caller.instance)
    addAwaited(inner.node.caller!.call.dependsOn, inner.caller.instance);

  const first = (
    among: readonly Referred[],
    question: string,
    passes: (change: Change) => boolean,
  ): Change | undefined => among.map((referred) => findChange(planning, referred, question, passes)).find(Boolean);
  const renews = ({ action, address }: Change): boolean =>
    action === 'create' ||
    action === 'replace' ||
    (action === 'update' && (resourceAt(planning.walk.graph, declarationOf(address))!.type as ResourceType).redirects);
  const isMoreThanUpdate = (change: Change): boolean => isPending(change) && change.action !== 'update';
  return {
    renewing: first([...direct, ...awaited], 'renews', renews) ?? (indirect && renews(indirect) ? indirect : undefined),
    blocking: first(direct, 'more than update', isMoreThanUpdate) ?? first(awaited, 'pending', isPending) ?? indirect,
    updating: first(direct, 'pending', isPending),
  };
}

/** Whether something that the instance refers to or depends on does not exist yet, or is about to be another thing. */
export const mustWait = (planning: Planning, site: Site): boolean =>
  Boolean(pendingAround(planning, site, scopeAt(site)).blocking);

/** Reads, and gives the result with its marks. A stable source may give back the very value that was stored. */
export async function read(
  walk: Walk,
  site: Site,
  config: Value,
  stored: RemoteObject | undefined,
): Promise<{ object: RemoteObject; stands: boolean }> {
  const type = typeAt<DataSource>(site);
  const call = await callTo(walk, site.declaration.provider, subjectAt(site));
  const readNow = async (): Promise<{ object: RemoteObject; stands: boolean }> => {
    const answer = await type.read(config, stored, call);
    return {
      object: { ...answer, value: markAnswer(walk, type.schema, answer.value, config) },
      stands: answer.value === stored?.value,
    };
  };
  return announced(walk, { subject: site.address.text, action: 'read' }, undefined, readNow, ({ object }) =>
    idOf(object.value),
  );
}

export function storedRead(
  { address, declaration }: Site,
  object: RemoteObject,
  earlier: StoredObject | undefined,
): StoredObject {
  const record = recordOf(object, declaration.type!, { tainted: false, dependencies: [], createFirst: false });
  return { address, provider: providerAddress(declaration.provider, earlier), record };
}

function unknownArguments(planning: Planning, site: Site, scope: Scope, config: Value): Cause[] {
  const unknown = isMapping(config) ? [...config.entries].filter(([, value]) => !isWhollyKnown(value)) : [];
  return unknown.map(([name, value]): Cause => {
    const [source] = sourcesOf(planning, site, scope, [name]).upstream;
    const origin = originOf([value])?.name ?? 'a value';
    const isBehind = source && origin.startsWith(source.address);
    return isBehind ? { kind: 'upstream', path: [name], ...source } : { kind: 'unknown', path: [name], origin };
  });
}

export async function planRead(planning: Planning, site: Site): Promise<Change> {
  const { walk, limit } = planning;
  const { address, declaration } = site;
  const [type, scope] = [typeAt<DataSource>(site), scopeAt(site)];
  const config = await configAt(walk, site, scope);
  const earlier = planning.before.objects.get(address.text);
  const restored = restoreRead(walk, earlier, type);
  const common = { address, provider: declaration.provider.id, before: restored?.marked };
  const readNow = (): ReturnType<typeof read> => limit(() => read(walk, site, config, restored?.object));

  function deferred(causes: Cause[], isNew: boolean, early?: Value): Change {
    const preview = mapChildren(config, (given, name) => {
      const { computed, identity, type: partType, default: fallback } = type.schema.attributes.get(name as string)!;
      if (given.kind !== 'null') return given;
      if (!computed) return fallback ?? given;
      return identity && early ? childAt(early, name)! : unknownValue(partType);
    });
    const after = nameUnknowns(markAnswer(walk, type.schema, preview), address.text, isNew, config);
    return { ...common, action: 'read', after, causes };
  }
  function settled(object: RemoteObject): Change {
    const [before, after] = [restored?.marked, object.value];
    planning.toStore.set(address.text, () => storedRead(site, object, earlier));
    const differs = before && !sameValue(before, after);
    const causes = differs ? causesOf(planning, { site, scope, config, recorded: undefined, before, after }) : [];
    return { ...common, action: 'no-op', after, causes, newMarks: before ? newMarksOf(before, config) : [] };
  }

  if (!isWhollyKnown(config)) return deferred(unknownArguments(planning, site, scope, config), false);
  if (!canConnect(walk, declaration.provider))
    return deferred([{ kind: 'waits', address: declaration.provider.id }], false);
  if (type.kind === 'pure') return settled((await readNow()).object);
  const { renewing, blocking, updating } = pendingAround(planning, site, scope);
  const pending = (type.kind === 'stable' ? renewing : undefined) ?? blocking ?? updating;
  if (!pending) return settled((await readNow()).object);
  const mayStand = type.kind === 'stable' && restored && !renewing;
  const keepsIdentity = !blocking && [...type.schema.attributes.values()].some(({ identity }) => identity);
  // This read is only a look ahead. If it fails, the one at apply will say so.
  const early = mayStand || keepsIdentity ? await readNow().catch(() => undefined) : undefined;
  if (mayStand && early?.stands) return settled(early.object);
  const isNew = renewing !== undefined && renewing.action !== 'update';
  return deferred(
    [{ kind: 'waits', address: pending.address.text }],
    isNew,
    keepsIdentity ? early?.object.value : undefined,
  );
}
