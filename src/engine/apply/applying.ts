import type { Diagnostic } from '../../language/syntax/diagnostics';
import type { Value } from '../../language/values/value';
import type { StateStore } from '../../state/store';
import type { Change, Plan } from '../plan/plan';
import type { Standings } from '../standings';
import type { Environment, Walk } from '../walk/walk';
import type { RemoteNames } from '../remote-names';
import type { Outcomes } from './outcomes';
import type { Pace } from './pace';

export interface Tally {
  added: number;
  changed: number;
  destroyed: number;
  forgotten: number;
  imported: number;
  /** Updates and replacements that turned out empty. */
  skipped: number;
}

/** All the rounds of one approved plan. */
export interface ApplyRun {
  readonly environment: Environment;
  readonly store: StateStore;
  readonly shown: Plan;
  readonly tally: Tally;
  readonly outcomes: Outcomes;
  readonly diagnostics: Diagnostic[];
  /** The changes of the rounds so far. */
  readonly done: Change[];
}

/** The state of one round. */
export interface Applying {
  readonly walk: Walk;
  readonly plan: Plan;
  readonly store: StateStore;
  readonly standings: Standings;
  /** The IDs of the blocks that lose an object only after what uses them has been written or read. */
  readonly deletedLast: ReadonlySet<string>;
  readonly names: RemoteNames;
  readonly pace: Pace;
  /** Once it tells so, nothing new is started. */
  mustStop(): boolean;
  /** The value of each instance that has been written or read, by address. */
  readonly results: Map<string, Value>;
  /** The key under which each replaced object was put aside, by address. */
  readonly deposed: Map<string, string>;
  readonly tally: Tally;
  readonly outcomes: Outcomes;
}
