// Why an instance is new, or no longer wanted.
import { declarationOf, modulePrefix } from '../../state/address';
import { resourceAt } from '../graph/declarations';
import type { Change } from '../plan/plan';
import type { Decided } from '../plan/planning';
import type { ModuleInstance } from '../walk/instances';
import { repetitionId } from './pieces';
import { type Evidence, type Sources, sourcesOfKey } from './sources';

/** The module instances of a walk, and those that the state has objects in. */
export class Census {
  private readonly instances = new Map<string, ModuleInstance>();
  private readonly stored = new Set<string>();

  constructor(
    private readonly evidence: Evidence,
    private readonly planning: Decided,
  ) {
    for (const each of planning.walk.instances.values()) for (const one of each) this.instances.set(one.prefix, one);
    for (const { address } of planning.before.objects.values())
      address.module.forEach((_, depth) => this.stored.add(modulePrefix(address.module.slice(0, depth + 1))));
  }

  /** The outermost count or for_each that accounts for it. A block that is new or gone has none. */
  sourcesOf({ address, action }: Change): Sources | undefined {
    const { evidence, planning } = this;
    const { digests } = evidence.since;
    let instance = planning.walk.root;
    for (const [depth, { name, key }] of address.module.entries()) {
      const prefix = modulePrefix(address.module.slice(0, depth + 1));
      const [call, id] = [instance.node.module.calls.get(name), `${instance.node.prefix}module.${name}`];
      const child = this.instances.get(prefix);
      if (!call || !digests.has(repetitionId(id))) return this.upgrade(instance);
      if (!child || (action === 'create' && !this.stored.has(prefix))) {
        const found = sourcesOfKey(evidence, instance, id, call, key);
        if (!child || found.edits[0] || found.upstream[0]) return found;
      }
      instance = child;
    }
    const declaration = resourceAt(planning.walk.graph, declarationOf(address));
    if (!declaration || !digests.has(repetitionId(declaration.id))) return this.upgrade(instance);
    return sourcesOfKey(evidence, instance, declaration.id, declaration.resource, address.key);
  }

  private upgrade({ node }: ModuleInstance): Sources | undefined {
    const edit = this.evidence.since.upgradeAround(node);
    return edit && { upstream: [], variables: [], edits: [edit] };
  }
}
