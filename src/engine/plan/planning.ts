// The state of one planning pass, and its questions about what has been planned so far.
import { evaluate } from '../../language/evaluate/evaluate';
import type { Scope } from '../../language/evaluate/scope';
import { collecting, type Range } from '../../language/syntax/diagnostics';
import type { Reference } from '../../language/syntax/tree';
import { toJson } from '../../language/values/json';
import { toDouble } from '../../language/values/number';
import type { Value } from '../../language/values/value';
import { cached } from '../../maps';
import { declarationOf, formatKey, type InstanceKey, type Target } from '../../state/address';
import { objectKey, type Contents, type StoredObject } from '../../state/state';
import { referentOf } from '../graph/referents';
import type { LimitFunction } from 'p-limit';
import type { ModuleInstance } from '../walk/instances';
import type { Walk } from '../walk/walk';
import { isPending, type Change, type PlanMode, type Wait } from './plan';
import type { Prior } from './refresh';
import type { Selection } from './selection';

export interface PlanOptions {
  readonly mode: PlanMode;
  readonly refresh: boolean;
  readonly replace: readonly Target[];
  readonly targets: readonly Target[];
  readonly excludes: readonly Target[];
  /** In a later round: the IDs that waited. Everything else has been applied, and is taken from the state. */
  readonly only?: ReadonlySet<string>;
  /** What the earlier rounds changed, which may still trigger a replacement. */
  readonly earlier?: readonly Change[];
}

export const isPartial = ({ targets, excludes }: PlanOptions): boolean => targets.length + excludes.length > 0;

export interface ImportRequest {
  /** With an identity, this only spells it out for people. */
  readonly id: string;
  readonly identity?: Value;
  readonly isSecret?: boolean;
  readonly range?: Range;
}

/** The changes of one block in one module instance. */
interface BlockChanges {
  readonly all: Change[];
  readonly answers: Map<string, Change | undefined>;
}

interface ChangeIndex {
  readonly changes: Map<string, Change>;
  /** By the block's address in its module instance. */
  readonly blocks: Map<string, BlockChanges>;
}

export interface Planning extends ChangeIndex {
  readonly earlier: ChangeIndex;
  readonly walk: Walk;
  readonly options: PlanOptions;
  readonly selection: Selection;
  /** The state after moves, by the ID of the block. */
  readonly stored: ReadonlyMap<string, readonly StoredObject[]>;
  readonly before: Contents;
  /** What the plan's start state sets or drops, by object key. It is encoded only if the plan is saved or applied. */
  readonly toStore: Map<string, (() => StoredObject) | undefined>;
  /** By its new key, each moved object as the state has it. */
  readonly movedFrom: ReadonlyMap<string, StoredObject>;
  readonly createFirst: ReadonlySet<string>;
  readonly limit: LimitFunction;
  readonly priors: Map<string, Promise<Prior>>;
  /** From the remote name of each object that is replaced, to its address. */
  readonly doomed: Map<string, string>;
  /** The same, for each name that an update points at something else. */
  readonly redirected: Map<string, string>;
  readonly imports: Map<string, ImportRequest>;
  /** A pending change under each module call, by its address in its module instance, and in each block, by its ID. */
  readonly pendingUnder: Map<string, Change>;
  /** Each declaration that waits, or follows one that does. */
  readonly waits: Map<string, Wait>;
}

export function indexChange({ changes, blocks }: ChangeIndex, change: Change): void {
  const { text, key } = change.address;
  changes.set(objectKey(change), change);
  if (change.deposed !== undefined) return;
  const block = text.slice(0, text.length - formatKey(key).length);
  cached(blocks, block, () => ({ all: [], answers: new Map() })).all.push(change);
}

export function addChange(planning: Planning, change: Change): void {
  const { address } = change;
  const previousAddress = planning.movedFrom.get(objectKey(change))?.address.text;
  const request = change.importId === undefined ? undefined : planning.imports.get(address.text);
  const recorded = request
    ? { ...change, importIdentity: request.identity && toJson(request.identity), hasSecretImportId: request.isSecret }
    : previousAddress === undefined
      ? change
      : { ...change, previousAddress };
  indexChange(planning, recorded);
  if (!isPending(change)) return;
  planning.pendingUnder.set(declarationOf(address), recorded);
  let prefix = '';
  for (const { name, key } of address.module) {
    planning.pendingUnder.set(`${prefix}module.${name}`, recorded);
    prefix += `module.${name}${formatKey(key)}.`;
  }
}

/** The key that a reference gives after its name, if that can be told. */
export function keyAt({ steps }: Reference, used: number, scope: Scope): InstanceKey {
  const step = steps[used];
  if (step?.kind === 'attribute') return step.name;
  const key = step?.kind === 'index' ? collecting([], () => evaluate(step.key, scope)) : undefined;
  return key?.kind === 'string' ? key.value : key?.kind === 'number' ? toDouble(key.value) : undefined;
}

/** The instances of a resource that a reference can mean. */
export interface Referred {
  readonly block: string;
  /** Absent if it is any of them. */
  readonly address: string | undefined;
}

export function referredBy(
  reference: Reference,
  instance: ModuleInstance,
  scope: Scope,
  knownKey?: InstanceKey,
): Referred {
  const { name, used } = referentOf(reference, instance.node);
  const block = instance.prefix + name;
  const { repetition } = instance.node.module.resources.get(name)!;
  if (!repetition) return { block, address: block };
  const key = knownKey ?? keyAt(reference, used, scope);
  if (key === undefined) return { block, address: undefined };
  return { block, address: block + formatKey(repetition.kind === 'count' ? Number(key) : String(key)) };
}

/** A change among the referred instances that passes the test. `question` names the test, so each is run once. */
export function findChange(
  index: ChangeIndex,
  { block, address }: Referred,
  question: string,
  passes: (change: Change) => boolean,
): Change | undefined {
  if (address !== undefined) {
    const change = index.changes.get(address);
    return change && passes(change) ? change : undefined;
  }
  const changes = index.blocks.get(block);
  return changes && cached(changes.answers, question, () => changes.all.find(passes));
}
