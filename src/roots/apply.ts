import { applyPlan } from '../engine/apply/applier';
import type { Tally } from '../engine/apply/applying';
import type { Outcomes } from '../engine/apply/outcomes';
import type { Graph } from '../engine/graph/declarations';
import { isPending, type Plan, type PlanOptions, waitText } from '../engine/plan/plan';
import type { SavedPlan } from '../engine/plan/plan-file';
import { fail } from '../language/syntax/diagnostics';
import type { Value } from '../language/values/value';
import { outputsOf } from '../state/codec';
import type { StateStore } from '../state/store';
import { check, type RootContext } from './context';
import { planWith, prepare, type Prepared, type ShowPlan } from './planning';
import { checkFresh, prepareSaved } from './saved-plan';
import { withLockedState } from './state';

const MOST_ROUNDS = 10;

export interface ApplyRequest {
  readonly options: PlanOptions;
  readonly saved?: SavedPlan | undefined;
  /** Plans again afterwards. */
  readonly verify?: boolean | undefined;
  readonly show?: ShowPlan;
  /** Is kept up to date, for telling how far an apply came that throws. */
  readonly outcomes?: Outcomes;
  /** Throws if the plan is not to be applied. */
  approve?(plan: Plan): Promise<void>;
  applying?(plan: Plan, graph: Graph): void;
  applied?(applied: Applied): void;
}

export interface Applied {
  /** That of the last round. */
  readonly plan: Plan;
  readonly tally: Tally;
  readonly outputs: ReadonlyMap<string, Value>;
  /** With `verify`, the next plan. */
  readonly next?: Plan;
}

/** An apply that holds the lock. */
type Applying = Prepared & { readonly store: StateStore; readonly request: ApplyRequest };

async function carryOut({ project, environment, store, request }: Applying, plan: Plan): Promise<Applied> {
  request.applying?.(plan, environment.graph);
  const { tally, diagnostics } = await applyPlan(
    environment,
    plan,
    store,
    request.saved !== undefined,
    request.outcomes,
  );
  check(project.context.user, diagnostics);
  return { plan, tally, outputs: outputsOf(store.contents) };
}

/** Whether blocks that still wait in this round must be given up. */
export const isHopeless = (round: number, plans: readonly Plan[]): boolean =>
  round > MOST_ROUNDS || (round > 1 && !plans.some(({ changes }) => changes.some(isPending)));

/** The options for planning what this plan has left waiting. */
export const forNextRound = (options: PlanOptions, { skipped, changes }: Plan): PlanOptions => ({
  ...options,
  only: new Set(skipped),
  earlier: [...(options.earlier ?? []), ...changes],
});

/** Applies, plans what waited, and goes on until nothing does. */
export async function applyInRounds(run: Applying): Promise<Applied> {
  const { project, store, request } = run;
  let [options, total]: [PlanOptions, Tally | undefined] = [request.options, undefined];
  for (let round = 1; ; round++) {
    const plan = await planWith(run, store, options, request.show);
    const [wait] = plan.waiting;
    if (wait && isHopeless(round, [plan])) {
      fail(
        'Some blocks still wait',
        `After ${round - 1} of at most ${MOST_ROUNDS} rounds, ${wait.id} cannot be planned, because ${waitText(wait)}.`,
      );
    }
    await request.approve?.(plan);
    const applied = await carryOut(run, plan);
    for (const key of total ? (Object.keys(total) as (keyof Tally)[]) : []) applied.tally[key] += total![key];
    total = applied.tally;
    if (!wait) return applied;
    options = forNextRound(options, plan);
    project.context.user.say(`\nRound ${round + 1}: planning what waited.\n`);
  }
}

async function applySaved(run: Applying, saved: SavedPlan): Promise<Applied> {
  checkFresh(saved, run.store);
  const applied = await carryOut(run, { ...saved.plan, variables: run.variables });
  const { added, changed, destroyed } = applied.tally;
  const left = saved.plan.waiting.map(({ id }) => `\n  ${id}`).join('');
  if (!left) return applied;
  const done = `${added} added, ${changed} changed, ${destroyed} destroyed`;
  fail(
    'The apply is not complete',
    `All that the saved plan showed is done (${done}), and it does no more. Plan and apply again for:${left}`,
  );
}

export async function applyRoot(context: RootContext, request: ApplyRequest): Promise<Applied> {
  const { saved, options } = request;
  if (!saved) await context.providers.startAhead(options);
  const prepared = await (saved ? prepareSaved(context, saved) : prepare(context, options));
  return withLockedState(prepared.project, 'apply', async (store) => {
    const run = { ...prepared, store, request };
    const applied = await (saved ? applySaved(run, saved) : applyInRounds(run));
    request.applied?.(applied);
    if (!request.verify) return applied;
    context.user.say('\nPlanning again, to verify.\n');
    const again = { ...options, mode: applied.plan.mode, refresh: true, replace: [] };
    return { ...applied, next: await planWith(prepared, store, again) };
  });
}
