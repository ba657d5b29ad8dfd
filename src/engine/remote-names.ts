import { sameValue } from '../language/values/equal';
import { childAt } from '../language/values/path';
import { printJson } from '../language/values/json-text';
import { cached } from '../maps';
import pLimit, { type LimitFunction } from 'p-limit';
import { LOCAL_FILE, type ResourceType } from '../providers/provider';
import type { StoredObject } from '../state/state';
import { blockOf, type Graph } from './graph/declarations';
import { sameRegistry } from './graph/provider-sources';
import { ignores } from './plan/ignore-changes';
import type { Change, Realms } from './plan/plan';

/** A name holds within one realm: two accounts may each have a role called "app". */
export function qualified<Name extends string | undefined>(realms: Realms, provider: string, name: Name): Name {
  if (name?.startsWith(`${LOCAL_FILE}(`)) return name;
  return (name && `${realms[provider] ?? provider} ${name}`) as Name;
}

/** Whether an update writes the argument. */
export const alters = ({ before, after, renewed }: Change & { action: 'update' }, name: string): boolean =>
  renewed.includes(name) || !sameValue(childAt(before, name)!, childAt(after, name)!);

/** Whether the change puts something else behind the name of an object that stays. */
export function redirects(change: Change, { redirectedBy = [] }: ResourceType): boolean {
  return change.action === 'update' && redirectedBy.some((name) => alters(change, name));
}

/** A provider's identity of an object proves that two addresses are one. An equal ID does not. */
export function identityName(
  realms: Realms,
  { address, provider, record: { identity } }: StoredObject,
): string | undefined {
  return identity ? qualified(realms, sameRegistry(provider), `${address.type} ${printJson(identity)}`) : undefined;
}

/** The objects that an instance keeps up through its own arguments. One under `ignore_changes` keeps up nothing. */
export function coveredBy({ address, after, configured }: Change, type: ResourceType, graph: Graph): string[] {
  return Object.entries(type.covers?.(after!) ?? {}).flatMap(([argument, names]) => {
    const isKeptUp = configured?.includes(argument) && !ignores(blockOf(graph, address)!.resource, argument);
    return isKeptUp ? names.flatMap((name) => name ?? []) : [];
  });
}

/** Keeps a delete from undoing the create of the same remote object under another address. */
export class RemoteNames {
  private readonly wanted = new Set<string>();
  private readonly released = new Set<string | undefined>();
  private readonly turns = new Map<string, LimitFunction>();

  /** Notes that an instance which stays in the state stands for this object. */
  want(name: string | undefined): void {
    if (name !== undefined) this.wanted.add(name);
  }

  isWanted(name: string | undefined): boolean {
    return name !== undefined && this.wanted.has(name);
  }

  /** Notes that this apply deleted the object, which reads may go on showing for a while. */
  release(name: string | undefined): void {
    if (name !== undefined) this.released.add(name);
  }

  isReleased(name: string | undefined): boolean {
    return this.released.has(name);
  }

  /** Runs work on one object one piece at a time. */
  inTurn<T>(name: string | undefined, work: () => Promise<T>): Promise<T> {
    if (name === undefined) return work();
    return cached(this.turns, name, () => pLimit(1))(work);
  }
}
