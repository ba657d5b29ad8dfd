import { applyPlan } from '../../engine/apply/applier';
import type { Tally } from '../../engine/apply/applying';
import { type Change, hasChanges, isPending, type Plan, type PlanOptions } from '../../engine/plan/plan';
import { fail } from '../../language/syntax/diagnostics';
import { waitText } from '../../render/causes';
import { renderUnconverged } from '../../render/unconverged';
import { outputsOf } from '../../state/codec';
import type { StateStore } from '../../state/store';
import type { Invocation, Run } from '../command';
import { planOptionsOf, planWith, prepare, showPlan, type Prepared } from '../planning';
import { checkFresh, prepareSaved } from '../saved-plan';
import { withLockedState } from '../state-access';

const MOST_ROUNDS = 10;

const QUESTIONS = {
  normal: 'Do you want to perform these actions?',
  destroy: 'Do you really want to destroy these resources? There is no undo.',
  'refresh-only': 'Do you want to record these changes in the state?',
};

async function approve({ terminal, flags }: Invocation, plan: Plan): Promise<void> {
  if (flags.autoApprove || !hasChanges(plan)) return;
  if (!terminal.takesInput)
    fail('Cannot ask for approval', 'Input is switched off, so nothing was applied. Add -auto-approve.');
  const question = `\n${terminal.look.paint('bold', QUESTIONS[plan.mode])}\n  Only "yes" is taken as approval.`;
  if (!(await terminal.confirms(question)))
    fail('Apply cancelled', 'The answer was not "yes", so these changes were not made.');
}

async function carryOut({ project, environment }: Prepared, plan: Plan, store: StateStore): Promise<Tally> {
  project.invocation.terminal.view.applying?.(plan, environment.graph);
  const { tally, diagnostics } = await applyPlan(environment, plan, store, project.saved !== undefined);
  project.invocation.terminal.check(diagnostics);
  return tally;
}

function conclude({ terminal }: Invocation, plan: Plan, tally: Tally, store: StateStore): void {
  terminal.view.applied(plan, tally, outputsOf(store.contents));
}

/** Applies, plans what waited, and goes on until nothing does. */
async function applyInRounds(prepared: Prepared, store: StateStore, first: PlanOptions): Promise<void> {
  const { invocation } = prepared.project;
  const earlier: Change[] = [];
  let [options, total]: [PlanOptions, Tally | undefined] = [first, undefined];
  for (let round = 1; ; round++) {
    const plan = await planWith(prepared, store, options, showPlan);
    const [wait] = plan.waiting;
    if (wait && (round > MOST_ROUNDS || (round > 1 && !plan.changes.some(isPending)))) {
      fail(
        'Some blocks still wait',
        `After ${round - 1} of at most ${MOST_ROUNDS} rounds, ${wait.id} cannot be planned, because ${waitText(wait)}.`,
      );
    }
    await approve(invocation, plan);
    const tally = await carryOut(prepared, plan, store);
    for (const key of total ? (Object.keys(tally) as (keyof Tally)[]) : []) tally[key] += total![key];
    total = tally;
    if (!wait) return conclude(invocation, plan, total, store);
    for (const change of plan.changes) earlier.push(change);
    options = { ...first, only: new Set(plan.skipped), earlier };
    invocation.terminal.say(
      `\n${invocation.terminal.look.paint('bold', `Round ${round + 1}: planning what waited.`)}\n`,
    );
  }
}

async function applySaved(prepared: Prepared, store: StateStore, plan: Plan): Promise<void> {
  const { invocation } = prepared.project;
  checkFresh(prepared.project.saved!, store);
  const tally = await carryOut(prepared, plan, store);
  if (!plan.waiting[0]) return conclude(invocation, plan, tally, store);
  const done = `${tally.added} added, ${tally.changed} changed, ${tally.destroyed} destroyed`;
  const left = plan.waiting.map(({ id }) => `\n  ${id}`).join('');
  fail(
    'The apply is not complete',
    `All that the saved plan showed is done (${done}), and it does no more. Plan and apply again for:${left}`,
  );
}

async function verify(prepared: Prepared, store: StateStore, options: PlanOptions): Promise<number> {
  const { terminal } = prepared.project.invocation;
  terminal.say('\nPlanning again, to verify.\n');
  const plan = await planWith(prepared, store, { ...options, refresh: true, replace: [] });
  terminal.say(hasChanges(plan) ? renderUnconverged(plan, terminal.look) : '\nVerified: the next plan is empty.\n');
  return hasChanges(plan) ? 2 : 0;
}

export const run: Run = async (invocation) => {
  const { flags, operands } = invocation;
  const options = planOptionsOf(flags);
  const prepared = operands[0] === undefined ? await prepare(invocation) : await prepareSaved(invocation, operands[0]);
  const saved = prepared.project.saved && { ...prepared.project.saved.plan, variables: prepared.variables };
  return withLockedState(prepared.project, 'apply', async (store) => {
    await (saved ? applySaved(prepared, store, saved) : applyInRounds(prepared, store, options));
    return flags.verify ? verify(prepared, store, { ...options, mode: saved?.mode ?? options.mode }) : 0;
  });
};
