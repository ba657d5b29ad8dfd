// Which instances one instance uses. The graph knows only blocks, so this follows keys through values and modules.
import { referencesInBody } from '../../config/bind';
import type { Repetition } from '../../config/model';
import type { Scope } from '../../language/evaluate/scope';
import { referencesIn } from '../../language/syntax/references';
import type { Expression, Reference } from '../../language/syntax/tree';
import { cached } from '../../maps';
import { type Address, declarationOf, type InstanceKey } from '../../state/address';
import { takesWholeModule } from '../graph/edges';
import { referentOf, wholeNameIn } from '../graph/referents';
import type { ModuleInstance } from '../walk/instances';
import { scopeAt, type Site } from '../walk/sites';
import { keyAt, placesOf, type Referred, referredBy, scopeOfKeys } from './ledger';

interface Use {
  readonly reference: Reference;
  readonly instance: ModuleInstance;
  readonly scope: Scope;
  /** With for_each over a whole block, an instance has to do with that of the same key alone. */
  readonly key?: InstanceKey;
  /** It stems from depends_on, which means all instances, in all instances of the module. */
  readonly isWhole?: boolean;
}

type Place = Omit<Use, 'reference' | 'key'>;

const usesOf = (references: readonly Reference[], { instance, scope, isWhole = false }: Place): Use[] =>
  references.map((reference) => ({
    reference,
    instance,
    scope: scopeOfKeys(reference, references, scope),
    isWhole,
  }));

const usesIn = (expressions: readonly (Expression | undefined)[], at: Place): Use[] =>
  expressions.flatMap((each) => (each ? usesOf(referencesIn(each), at) : []));

function usesOfBlock(
  { repetition, dependsOn }: { repetition: Repetition | undefined; dependsOn: readonly Reference[] },
  instance: ModuleInstance,
  key: InstanceKey,
): Use[] {
  const [given, at] = [repetition?.expression, { instance, scope: instance.scope }];
  const reference = wholeNameIn(given, instance.node);
  return [
    ...(reference ? [{ ...at, reference, key }] : usesIn([given], at)),
    ...usesIn(dependsOn, { ...at, isWhole: true }),
  ];
}

function ownUses(site: Site): Use[] {
  const { resource, body, provisioners, providerKey } = site.declaration;
  const bodies = [body, ...provisioners.flatMap((each) => [each.body, ...(each.connection ? [each.connection] : [])])];
  const conditions = [...resource.preconditions, ...resource.postconditions].map(({ condition }) => condition);
  const written = [...resource.replaceTriggeredBy, ...conditions, resource.preventDestroy];
  if (providerKey && !providerKey.passedTo) written.push(providerKey.expression);
  const at = { instance: site.instance, scope: scopeAt(site) };
  const uses = [...usesOf(bodies.flatMap(referencesInBody), at), ...usesIn(written, at)];
  uses.push(...usesOfBlock(resource, site.instance, site.member.key));
  for (let { instance } = site; instance.caller; instance = instance.caller.instance)
    if (instance.node === providerKey?.passedTo) uses.push(...usesIn([providerKey.expression], instance.caller));
  return uses;
}

function usesOfCalls({ caller, node, key }: ModuleInstance): Use[] {
  return caller ? [...usesOfBlock(node.caller!.call, caller.instance, key), ...usesOfCalls(caller.instance)] : [];
}

/** `name` is such as `local.x`, `var.x` or `output.x`. */
function usesOfValue(instance: ModuleInstance, name: string): Use[] {
  const { node, caller, scope } = instance;
  const [here, [kind, label = '']] = [{ instance, scope }, name.split('.')];
  if (kind === 'local') return usesIn([node.module.locals.get(label)!.expression], here);
  if (kind === 'var') {
    const rules = node.module.variables.get(label)!.validations.map(({ condition }) => condition);
    const given = node.caller?.call.inputs.get(label)?.expression;
    return [...usesIn(rules, here), ...(caller ? usesIn([given], caller) : [])];
  }
  const { value, preconditions, dependsOn } = node.module.outputs.get(label)!;
  const conditions = preconditions.map(({ condition }) => condition);
  return [...usesIn([value, ...conditions], here), ...usesIn(dependsOn, { ...here, isWhole: true })];
}

/**
 * The nearest resources and data sources, apart from those behind its provider's settings. Where a key cannot be told, that is
 * the whole block. An `id` may also be that of a module call, for all that is in it. `isForOrder` adds what it only waits for.
 */
export const usedBy = (site: Site, isForOrder = false): Referred[] =>
  follow([...ownUses(site), ...usesOfCalls(site.instance)], isForOrder);

/** The same for a local, a variable or an output, with what it only waits for. */
export const awaitedBy = (instance: ModuleInstance, name: string): Referred[] =>
  follow([...usesOfValue(instance, name), ...usesOfCalls(instance)], true);

function follow(pending: Use[], isForOrder: boolean): Referred[] {
  const [found, seen] = [[] as Referred[], new Set<string>()];
  function enter(instance: ModuleInstance, name: string, { isWhole = false }: Use, uses: () => Use[]): void {
    const place = `${isWhole} ${instance.prefix}${name}`;
    if (!seen.has(place) && seen.add(place))
      for (const use of uses()) pending.push({ ...use, isWhole: isWhole || (use.isWhole ?? false) });
  }
  for (let use = pending.pop(); use; use = pending.pop()) {
    const { reference, instance, scope, isWhole } = use;
    const { node } = instance;
    const { kind, name, label, used, output } = referentOf(reference, node);
    const all = { id: node.prefix + name, block: '', address: undefined };
    if (kind === 'resource') found.push(isWhole ? all : referredBy(reference, instance, scope, use.key));
    if (kind === 'local' || kind === 'variable') enter(instance, name, use, () => usesOfValue(instance, name));
    if (kind !== 'module') continue;
    const children = instance.children.get(label) ?? [];
    if (!children[0] || isWhole) found.push(all);
    // Where no key counts, one instance leads to the same blocks as all of them.
    const chosen = isWhole ? children.slice(0, 1) : childrenAt(children, use.key ?? keyAt(reference, used, scope));
    const takesAll = isForOrder ? takesWholeModule(reference, output) : output === undefined;
    for (const child of chosen) {
      if (takesAll) found.push({ ...all, block: child.prefix.slice(0, -1) });
      enter(child, '', use, () => usesOfBlock(child.node.caller!.call, instance, child.key));
      for (const each of output === undefined ? child.node.module.outputs.keys() : [output])
        enter(child, `output.${each}`, use, () => usesOfValue(child, `output.${each}`));
    }
  }
  return found;
}

const byKey = new WeakMap<readonly ModuleInstance[], Map<InstanceKey, ModuleInstance>>();

function childrenAt(children: readonly ModuleInstance[], key: InstanceKey): readonly ModuleInstance[] {
  if (key === undefined || children[0]?.key === undefined) return children;
  const all = cached(byKey, children, () => new Map(children.map((each) => [each.key, each])));
  const child = all.get(typeof children[0].key === 'number' ? Number(key) : String(key));
  return child ? [child] : [];
}

/** Some instances, of which it can be asked whether a use reaches any. */
export class InstanceSet {
  private readonly places = new Set<string>();

  add(address: Address): void {
    const parts = declarationOf(address).split('.');
    const calls = address.module.map((_, depth) => parts.slice(0, 2 * depth + 2).join('.'));
    for (const id of [...calls, parts.join('.')]) this.places.add(`all ${id}`);
    for (const place of placesOf(address)) this.places.add(place);
  }

  /** For a block that has no instance in this instance of its module. Any key then reaches it. */
  addEmpty(block: Address): void {
    this.add(block);
    this.places.add(`empty ${block.text}`);
  }

  /** For a block or a module call whose instances are not known, or that has none. */
  addBlock(id: string): void {
    const parts = id.split('.');
    parts.forEach((_, at) => this.places.add(`any ${parts.slice(0, at + 1).join('.')}`));
  }

  readonly isReachedBy = ({ id, block, address }: Referred): boolean =>
    this.places.has(address ?? (block || `all ${id}`)) ||
    this.places.has(`any ${id}`) ||
    this.places.has(`empty ${block}`);
}
