// What an object's age tells of a create that was never answered.
import { MINUTE, SECOND } from '../../language/values/time';
import type { Adoption, Intent } from '../provider';

/** AWS refuses a request from a clock that is further off. */
const SKEW = 5 * MINUTE;
/** No create goes on being sent for longer. */
const PATIENCE = 60 * MINUTE;

/** A request may still be on its way, and reads can trail a create by minutes. */
const LAG = 5 * MINUTE;

/** For an object that a second create would double. That a read does not show it is proof only after a while. */
export const notSeen = ({ time }: Intent): 'absent' | undefined => (Date.now() > time + LAG ? 'absent' : undefined);

/** False only if the object cannot be from that create, even by another clock. */
export const mayBeFrom = (created: Date | undefined, { time }: Intent): boolean =>
  !created || !(created.getTime() < time - SKEW || created.getTime() > time + PATIENCE);

export const isRecent = ({ time }: Intent): boolean => Date.now() <= time + PATIENCE;

/** AWS may give a creation time in whole seconds. */
export const createdSince = (created: Date | undefined, intent: Intent): boolean =>
  created !== undefined && created.getTime() >= intent.time - (intent.time % SECOND) && mayBeFrom(created, intent);

/** For an object that has the planned name, which only one can have. */
export function byAge<Found>(created: Date | undefined, intent: Intent, found: Found): Adoption<Found> {
  if (!mayBeFrom(created, intent)) return 'absent';
  return intent.wasFree || createdSince(created, intent) ? found : undefined;
}
