import type { Value } from '../../language/values/value';
import type { StateStore } from '../../state/store';
import type { Plan } from '../plan/plan';
import type { Standings } from '../standings';
import type { Walk } from '../walk/walk';
import type { RemoteNames } from '../remote-names';

export interface Tally {
  added: number;
  changed: number;
  destroyed: number;
  forgotten: number;
  imported: number;
  /** Updates that turned out empty. */
  skipped: number;
}

/** The state of one apply. */
export interface Applying {
  readonly walk: Walk;
  readonly plan: Plan;
  readonly store: StateStore;
  readonly standings: Standings;
  readonly names: RemoteNames;
  /** The value of each instance that has been written or read, by address. */
  readonly results: Map<string, Value>;
  /** The key under which each replaced object was put aside, by address. */
  readonly deposed: Map<string, string>;
  readonly tally: Tally;
}
