// Plans the stored objects that the configuration does not ask for.
import { fromJson } from '../../language/values/json';
import { cached } from '../../maps';
import { declarationOf, modulePrefix } from '../../state/address';
import { withStoredMarks } from '../../state/codec';
import { objectKey, type StoredObject } from '../../state/state';
import { removalOf, resourceAt, type ResourceDeclaration } from '../graph/declarations';
import { sameRegistry } from '../graph/provider-wiring';
import { memberScope } from '../walk/expansion';
import type { ModuleInstance } from '../walk/instances';
import { attempt, callTo, callerOf, instancesOf, type Walk } from '../walk/walk';
import { keepRefreshed, refusePreventedDestroy } from './managed';
import type { Cause, Change } from './plan';
import { addChange, type Planning } from './planning';
import { priorOf } from './refresh';

const byPrefix = new WeakMap<readonly ModuleInstance[], Map<string, ModuleInstance>>();

function instanceHolding(
  walk: Walk,
  { node }: ResourceDeclaration,
  { address }: StoredObject,
): ModuleInstance | undefined {
  const instances = instancesOf(walk, node);
  const found = cached(byPrefix, instances, () => new Map(instances.map((instance) => [instance.prefix, instance])));
  return found.get(modulePrefix(address.module));
}

function causeOf(
  { walk, options }: Planning,
  stored: StoredObject,
  declaration: ResourceDeclaration | undefined,
): Cause {
  if (stored.deposed !== undefined) return { kind: 'deposed' };
  if (options.mode === 'destroy') return { kind: 'destroy' };
  if (!declaration) return { kind: 'removed', what: 'block' };
  if (!instanceHolding(walk, declaration, stored)) return { kind: 'removed', what: 'module' };
  const kind = declaration.resource.repetition?.kind;
  const fits = typeof stored.address.key === (kind === 'count' ? 'number' : 'string');
  return { kind: 'removed', what: kind && fits ? kind : 'repetition' };
}

async function changeFor(planning: Planning, stored: StoredObject): Promise<Change | undefined> {
  const { walk, options } = planning;
  const { address, deposed, record } = stored;
  const id = declarationOf(address);
  const declaration = resourceAt(walk.graph, id);
  if (address.mode === 'data') return void planning.toStore.set(objectKey(stored), undefined);
  const causes = [causeOf(planning, stored, declaration)];
  if (options.mode !== 'refresh-only' && !declaration && removalOf(walk.graph, id)?.destroy === false) {
    // Forgetting needs no provider, so it is the way out for a type that tsiac does not have.
    const before = withStoredMarks(fromJson(record.attributes), record, undefined);
    return { action: 'forget', address, deposed, provider: sameRegistry(stored.provider), before, causes };
  }
  const prior = await priorOf(planning, stored);
  keepRefreshed(planning, prior);
  if (!prior.current) return undefined;
  const common = {
    address,
    deposed,
    provider: prior.provider.id,
    recorded: prior.recorded,
    before: prior.current.marked,
  };
  if (options.mode === 'refresh-only') return { ...common, action: 'no-op', after: common.before, causes: [] };
  if (declaration && deposed === undefined) {
    const { scope } = instanceHolding(walk, declaration, stored) ?? instancesOf(walk, declaration.node)[0] ?? walk.root;
    refusePreventedDestroy(declaration, address, memberScope(scope, address), 'destroyed');
  }
  if (prior.type.planDelete) {
    const call = await callTo(walk, prior.provider, callerOf(objectKey(stored), declaration));
    await prior.type.planDelete(prior.current.object, call);
  }
  return { ...common, action: 'delete', causes };
}

/** Tells whether it succeeded. In a refresh-only plan every object is one of these, and is left as it is. */
export function planLeftover(planning: Planning, stored: StoredObject): Promise<boolean> {
  const subject = callerOf(objectKey(stored), resourceAt(planning.walk.graph, declarationOf(stored.address)));
  return attempt(planning.walk, subject, `Cannot plan ${subject.address}`, async () => {
    const change = await changeFor(planning, stored);
    if (change) addChange(planning, change);
  });
}
