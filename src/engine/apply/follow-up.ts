import type { Plan, PlanOptions } from '../plan/plan';
import { makePlan } from '../plan/planner';
import type { ApplyRun } from './applying';

/** Plans some of the shown instances again, from the state as it is now. Nothing if that fails. */
export async function planAgain(
  { environment, store, shown, diagnostics }: ApplyRun,
  addresses: Iterable<string>,
  { replace = [], earlier = [] }: Partial<Pick<PlanOptions, 'replace' | 'earlier'>> = {},
): Promise<Plan | undefined> {
  const within = { addresses: new Set(addresses), skipped: shown.skipped };
  const only = new Set(environment.graph.declarations.keys());
  const options = {
    mode: 'normal',
    refresh: false,
    targets: [],
    excludes: [],
    only,
    within,
    replace,
    earlier,
  } as const;
  const made = await makePlan(environment, store, shown.variables, options, shown.time);
  diagnostics.push(...made.diagnostics);
  return made.plan;
}
