import { sameValue } from '../../language/values/equal';
import type { Value } from '../../language/values/value';
import { cached } from '../../maps';
import type { JudgedEquivalent, ResourceType } from '../../providers/provider';
import { declarationOf } from '../../state/address';
import { withStoredMarks } from '../../state/codec';
import { objectKey, type StoredObject } from '../../state/state';
import type { Activity } from '../events';
import { resourceAt, type ProviderDeclaration } from '../graph/declarations';
import { screen } from '../secrets/screen';
import { idOf } from '../walk/sites';
import { keeperOf, restore, type Restored } from '../walk/stored';
import { callTo, callerOf, type Walk } from '../walk/walk';
import type { Planning } from './planning';

/** A stored object as it is now. */
export interface Prior {
  readonly stored: StoredObject;
  readonly provider: ProviderDeclaration;
  readonly type: ResourceType;
  /** Absent if the object is gone. */
  readonly current: Restored | undefined;
  /** What the state held, if that is no longer so. */
  readonly recorded: Value | undefined;
  readonly equivalences: readonly JudgedEquivalent[];
}

/** Runs one call between the events that tell of it. */
export async function announced<T>(
  walk: Walk,
  activity: Activity,
  id: Value | undefined,
  call: () => Promise<T>,
  idAfter: (result: T) => Value | undefined = () => undefined,
): Promise<T> {
  walk.emit({ kind: 'started', activity, id });
  try {
    const result = await call();
    walk.emit({ kind: 'finished', activity, id: idAfter(result) });
    return result;
  } catch (thrown) {
    walk.emit({ kind: 'failed', activity });
    throw thrown;
  }
}

async function refresh({ walk, options, limit }: Planning, stored: StoredObject): Promise<Prior> {
  const { provider, type } = await keeperOf(walk, stored);
  const restored = await restore(walk, stored, type);
  const unchanged = { stored, provider, type, current: restored, recorded: undefined, equivalences: [] };
  if (!options.refresh || !type.livesOutside) return unchanged;
  const subject = objectKey(stored);
  const call = await callTo(walk, provider, callerOf(subject, resourceAt(walk.graph, declarationOf(stored.address))));
  const activity: Activity = { subject, action: 'refresh' };
  walk.emit({ kind: 'queued', activity });
  const answer = await limit(() => {
    walk.signal.throwIfAborted();
    return announced(walk, activity, idOf(restored.marked), () => type.refresh(restored.object, call));
  });
  if (!answer) return { ...unchanged, current: undefined, recorded: restored.marked };
  const { current: object, equivalences } = answer;
  const found = walk.secrets.notice(withStoredMarks(object.value, stored.record, type.schema), type.schema);
  const marked = screen(walk.secrets, found, type.schema, restored.marked);
  const recorded = sameValue(marked, restored.marked) ? undefined : restored.marked;
  return { ...unchanged, current: { object, marked }, recorded, equivalences };
}

/** Each object is refreshed once. It needs only the state, so it may start before the graph reaches the object. */
export function priorOf(planning: Planning, stored: StoredObject): Promise<Prior> {
  return cached(planning.priors, objectKey(stored), () => refresh(planning, stored));
}
