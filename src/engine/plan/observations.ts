import pLimit, { type LimitFunction } from 'p-limit';
import { sameValue } from '../../language/values/equal';
import type { Value } from '../../language/values/value';
import { cached } from '../../maps';
import type { JudgedEquivalent, ResourceType } from '../../providers/provider';
import type { Address } from '../../state/address';
import { recordOf, standingOf, withStoredMarks } from '../../state/codec';
import { objectKey, type StoredObject } from '../../state/state';
import { type Activity, announced } from '../events';
import { sameRegistry } from '../graph/provider-sources';
import { outsideOf } from '../outside';
import { screen } from '../secrets/screen';
import { idOf } from '../walk/sites';
import { callAbout, keeperOf, providerAddress, restore, type Restored } from '../walk/stored';
import type { ProviderInstance, Walk } from '../walk/walk';
import { refuseOtherRealm } from './realms';

/** A stored object as it is now. */
export interface Prior {
  readonly stored: StoredObject;
  readonly provider: ProviderInstance;
  readonly type: ResourceType;
  /** Absent if the object is gone. */
  readonly current: Restored | undefined;
  /** What the state held, if that is no longer so. */
  readonly recorded: Value | undefined;
  readonly equivalences: readonly JudgedEquivalent[];
}

/** Providers limit themselves by service. This only keeps handles in bounds. It is by type, or a slow service would hold up the rest. */
const READS_OF_A_TYPE = 64;

/** What a plan has seen of the world. Each look is made once, however often its decision is reopened. */
export class Observations {
  private readonly limits = new Map<string, LimitFunction>();
  private readonly priors = new Map<string, Promise<Prior>>();
  private readonly redirected = new Set<string>();
  private readonly looks = new Map<string, { readonly question: Value; readonly answer: Promise<unknown> }>();

  constructor(
    private readonly walk: Walk,
    private readonly refreshes: (stored: StoredObject) => boolean,
  ) {}

  /** The user's cap holds for all types together. */
  private inTurn<T>({ type }: Address, look: () => Promise<T>): Promise<T> {
    const { parallelism } = this.walk;
    return cached(this.limits, parallelism ? '' : type, () => pLimit(parallelism ?? READS_OF_A_TYPE))(look);
  }

  /** It needs only the state, so it may start before the graph reaches the object. */
  priorOf(stored: StoredObject): Promise<Prior> {
    const key = objectKey(stored);
    // A look ahead went through the provider instance that the state names, which the configuration may not choose.
    const chosen = this.walk.chosenProviders.get(key);
    if (chosen && chosen.id !== sameRegistry(stored.provider) && !this.redirected.has(key)) {
      this.redirected.add(key);
      this.priors.delete(key);
    }
    return cached(this.priors, key, () => this.refresh(stored));
  }

  /** Starts the refresh of an object that was taken from the state before. Its failure is met where it is planned. */
  lookAgain(stored: StoredObject): void {
    this.priors.delete(objectKey(stored));
    this.priorOf(stored).catch(() => undefined);
  }

  /** A read or an import, unless the same was asked for this address before. */
  once<T>(address: Address, question: Value, look: () => Promise<T>): Promise<T> {
    const { text } = address;
    const earlier = this.looks.get(text);
    if (!earlier || !sameValue(earlier.question, question))
      this.looks.set(text, { question, answer: this.inTurn(address, look) });
    return this.looks.get(text)!.answer as Promise<T>;
  }

  async drift(): Promise<Prior[]> {
    const outcomes = await Promise.allSettled(this.priors.values());
    // A failure has been reported where the object was planned.
    return outcomes.flatMap((each) => (each.status === 'fulfilled' && each.value.recorded ? each.value : []));
  }

  private async refresh(stored: StoredObject): Promise<Prior> {
    const { walk } = this;
    const { provider, type } = await keeperOf(walk, stored);
    const restored = await restore(walk, stored, type);
    const unchanged = { stored, provider, type, current: restored, recorded: undefined, equivalences: [] };
    if (!type.livesOutside) return unchanged;
    const hasSwitched = sameRegistry(stored.provider) !== provider.id;
    if (!hasSwitched && !this.refreshes(stored)) return unchanged;
    const call = await callAbout(walk, provider, stored);
    const activity: Activity = { subject: objectKey(stored), action: 'refresh' };
    walk.emit({ kind: 'queued', activity });
    const answer = await this.inTurn(stored.address, () => {
      walk.signal.throwIfAborted();
      return announced(walk, activity, idOf(restored.marked), () => type.refresh(restored.object, call));
    });
    if (!answer || hasSwitched) await refuseOtherRealm(walk, stored, restored.object, provider, !answer);
    if (!answer) return { ...unchanged, current: undefined, recorded: restored.marked };
    const { current: object, equivalences } = answer;
    const found = walk.secrets.notice(withStoredMarks(object.value, stored.record, type.schema), type.schema);
    const marked = screen(walk.secrets, found, type.schema, restored.marked);
    const recorded = sameValue(marked, restored.marked) ? undefined : restored.marked;
    return { ...unchanged, current: { object, marked }, recorded, equivalences };
  }
}

/** What the refresh found, with the standing that the object had. */
export function refreshed(prior: Prior, added: readonly string[] = []): StoredObject | undefined {
  const { stored, type, current } = prior;
  const standing = { ...standingOf(stored.record), outside: outsideOf(prior) };
  const dependencies = added[0] ? [...new Set([...standing.dependencies, ...added])].sort() : standing.dependencies;
  return (
    current && {
      ...stored,
      provider: providerAddress(prior.provider, stored),
      record: recordOf({ ...current.object, value: current.marked }, type, { ...standing, dependencies }),
    }
  );
}
