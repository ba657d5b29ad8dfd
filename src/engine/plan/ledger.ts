// What a plan has decided. A block is entered whole, so an answer about a finished block never depends on timing.
import { keyingOf } from '../../config/model';
import { evaluate } from '../../language/evaluate/evaluate';
import { type Scope, withNames } from '../../language/evaluate/scope';
import { collecting } from '../../language/syntax/diagnostics';
import { referencesIn } from '../../language/syntax/references';
import type { Reference } from '../../language/syntax/tree';
import { toDouble } from '../../language/values/number';
import { unknownValue, type Value } from '../../language/values/value';
import { appendAt, cached } from '../../maps';
import { type Address, declarationOf, formatKey, type InstanceKey, modulePrefix } from '../../state/address';
import { objectKey, type StoredObject } from '../../state/state';
import type { Declaration } from '../graph/declarations';
import { referentOf } from '../graph/referents';
import type { Standings } from '../standings';
import type { ModuleInstance } from '../walk/instances';
import type { Site } from '../walk/sites';
import type { ImportRequest } from './imports';
import type { Prior } from './observations';
import type { Change, Wait } from './plan';
import type { News } from './record-only';

/** What the causes of a change are found from, once all is decided. */
export interface Grounds {
  readonly site: Site;
  readonly config: Value;
  /** For a replacement: the arguments that force it, and what was planned for the old object. */
  readonly forcing?: readonly string[];
  readonly kept?: Value;
}

/** What was decided for one object. */
export interface Decision {
  /** Its `objectKey`. */
  readonly key: string;
  /** Absent if there is nothing to show. Its causes are only those that no comparison of values finds. */
  readonly change?: Change | undefined;
  readonly prior?: Prior | undefined;
  /** The configuration as written, of an instance whose type makes claims. */
  readonly config?: Value | undefined;
  /** What the plan's start state holds for it, if that changes. It is asked only if the plan is saved or applied. */
  readonly toStore?: ((standings: Standings, hasWork: boolean) => StoredObject | undefined) | undefined;
  readonly grounds?: Grounds | undefined;
  /** Of a data source that has its answer. */
  readonly readAt?: Site;
  /** For an object that stays as it is: what only the state has to learn. */
  readonly news?: readonly News[];
}

/** The instances of a resource that a reference can mean. */
export interface Referred {
  readonly id: string;
  /** The block's address in its module instance. */
  readonly block: string;
  /** Absent if it is any of them. */
  readonly address: string | undefined;
}

/** The key that a reference gives after its name, if that can be told. */
export function keyAt({ steps }: Reference, used: number, scope: Scope): InstanceKey {
  const step = steps[used];
  if (step?.kind === 'attribute') return step.name;
  const key = step?.kind === 'index' ? collecting([], () => evaluate(step.key, scope)) : undefined;
  return key?.kind === 'string' ? key.value : key?.kind === 'number' ? toDouble(key.value) : undefined;
}

/** In a reference's keys, the names of a loop or a dynamic block are unknown. `free` are the references around it. */
export function scopeOfKeys(reference: Reference, free: readonly Reference[], scope: Scope): Scope {
  const bound = referencesIn(reference).filter((part) => part !== reference && !free.includes(part));
  return bound[0] ? withNames(scope, new Map(bound.map(({ root }) => [root, unknownValue()]))) : scope;
}

export function referredBy(
  reference: Reference,
  instance: ModuleInstance,
  scope: Scope,
  knownKey?: InstanceKey,
): Referred {
  const { name, used } = referentOf(reference, instance.node);
  const [id, block] = [instance.node.prefix + name, instance.prefix + name];
  const keying = keyingOf(instance.node.module.resources.get(name)!.repetition);
  if (!keying) return { id, block, address: block };
  const key = knownKey ?? keyAt(reference, used, scope);
  if (key === undefined) return { id, block, address: undefined };
  return { id, block, address: block + formatKey(keying === 'count' ? Number(key) : String(key)) };
}

/** An address's own text, that of its block, and that of each module call and module instance around it. */
export function placesOf({ text, key, module }: Address): string[] {
  const calls = module.flatMap(({ name, key: own }, depth) => {
    const call = `${modulePrefix(module.slice(0, depth))}module.${name}`;
    return own === undefined ? call : [call, call + formatKey(own)];
  });
  return [text, ...(key === undefined ? [] : [text.slice(0, -formatKey(key).length)]), ...calls, ''];
}

type Test = (change: Change) => boolean;

export class Ledger {
  /** By the ID of the block. */
  readonly blocks = new Map<string, readonly Decision[]>();
  /** Each declaration that waits, or follows one that does. */
  readonly waits = new Map<string, Wait>();
  /** By address, the objects that import blocks name. */
  readonly imports = new Map<string, ImportRequest>();
  /** The declarations that have succeeded. */
  readonly finished = new Set<string>();
  private readonly places = new Map<string, Map<string, Change[]>>();
  private readonly answers = new Map<string, Change | undefined>();

  static of(changes: readonly Change[]): Ledger {
    const blocks = new Map<string, Decision[]>();
    for (const change of changes) appendAt(blocks, declarationOf(change.address), { key: objectKey(change), change });
    const ledger = new Ledger();
    blocks.forEach((decisions, id) => ledger.blocks.set(id, decisions));
    return ledger;
  }

  /** By the ID of the block, and within it as they were entered. */
  get decisions(): Decision[] {
    return [...this.blocks.keys()].sort().flatMap((id) => this.blocks.get(id)!);
  }

  reopen({ id, range }: Declaration): void {
    for (const entries of [this.blocks, this.waits, this.finished]) entries.delete(id);
    for (const entries of [this.places, this.answers]) entries.clear();
    if (id.startsWith('import[')) this.imports.forEach((each, to) => each.range === range && this.imports.delete(to));
  }

  private changesUnder(id: string): Map<string, Change[]> {
    return cached(this.places, id, () => {
      const ids = this.blocks.has(id) ? [id] : [...this.blocks.keys()].filter((each) => each.startsWith(`${id}.`));
      const places = new Map<string, Change[]>();
      for (const { change } of ids.sort().flatMap((each) => this.blocks.get(each)!)) {
        if (change && !change.deposed) for (const place of placesOf(change.address)) appendAt(places, place, change);
      }
      return places;
    });
  }

  /** The ledger must be complete. */
  changesAt({ id, block, address }: Referred): readonly Change[] {
    return this.changesUnder(id).get(address ?? block) ?? [];
  }

  /**
   * The first change that passes the test, in a block or a module call that the graph has finished. An empty `block`
   * stands for all module instances. `question` names the test, so that each is run once.
   */
  find({ id, block, address }: Referred, question: string, passes: Test): Change | undefined {
    const search = (): Change | undefined =>
      this.changesUnder(id)
        .get(address ?? block)
        ?.find(passes);
    return address === undefined ? cached(this.answers, `${block || `all ${id}`} ${question}`, search) : search();
  }
}
