// Applies a plan: its changes, then those that hung on unknown values, then what the deletes took along.
import { type Diagnostic, error, hasErrors } from '../../language/syntax/diagnostics';
import { sameValue } from '../../language/values/equal';
import { childAt } from '../../language/values/path';
import type { Value } from '../../language/values/value';
import { departure } from '../../providers/checked';
import { declarationOf, parseTarget } from '../../state/address';
import { objectKey } from '../../state/state';
import type { StateStore } from '../../state/store';
import { type Graph, resourceAt } from '../graph/declarations';
import { type Change, isPending, type Plan } from '../plan/plan';
import type { Environment } from '../walk/walk';
import type { ApplyRun, Tally } from './applying';
import { planAgain } from './follow-up';
import { Outcomes } from './outcomes';
import { refuseChangedFiles } from './planned-files';
import { applyRound } from './round';
import { settleAfter } from './settle';

const WEIGHTS: Partial<Record<Change['action'], number>> = { 'no-op': 0, update: 1, replace: 2 };

/** Only plain arguments are compared: a provider may fill in the rest differently for a new object and an old one. */
function writesAsShown(graph: Graph, { address, before, after }: Change, shown: Change): boolean {
  return [...resourceAt(graph, declarationOf(address))!.type!.schema.attributes].every(([name, { computed }]) => {
    const [was, is, wanted] = [before, after, shown.after].map((value) => childAt(value!, name)!) as [
      Value,
      Value,
      Value,
    ];
    return (
      computed || !['string', 'number', 'bool'].includes(wanted.kind) || sameValue(was, is) || sameValue(wanted, is)
    );
  });
}

/** A change may turn out smaller than it was shown, and otherwise must be the same. */
function isWithin(graph: Graph, change: Change, shown: Change | undefined): boolean {
  if (change.action === 'update' && shown?.action === 'replace') return writesAsShown(graph, change, shown);
  if (!shown || change.action !== shown.action) return WEIGHTS[change.action]! < (shown ? WEIGHTS[shown.action]! : 1);
  return !shown.after || change.address.mode === 'data' || !departure(shown.after, change.after);
}

/** Plans the undecided changes again, now that more is known. */
async function decide(run: ApplyRun, undecided: readonly Change[]): Promise<Plan | undefined> {
  const { environment, tally, diagnostics, done } = run;
  const isRequested = ({ causes }: Change): boolean => causes.some(({ kind }) => kind === 'requested');
  const replace = undecided.filter(isRequested).map(({ address }) => parseTarget(address.text)!);
  const plan = await planAgain(
    run,
    undecided.map(({ address }) => address.text),
    { replace, earlier: done },
  );
  const shown = new Map(undecided.map((change) => [objectKey(change), change]));
  for (const change of plan?.changes ?? []) {
    const subject = objectKey(change);
    const isRead = change.address.mode === 'data';
    if (!isRead && !isWithin(environment.graph, change, shown.get(subject)))
      diagnostics.push(
        error(
          'The plan is out of date',
          `${subject} would now change in another way than the plan showed. Plan again.`,
        ),
      );
    if (isRead || isPending(change)) continue;
    environment.emit({ kind: 'skipped', activity: { subject, action: 'update' } });
    tally.skipped++;
  }
  return hasErrors(diagnostics) ? undefined : plan;
}

export async function applyPlan(
  environment: Environment,
  shown: Plan,
  store: StateStore,
  isSaved: boolean,
  outcomes = new Outcomes(),
): Promise<{ tally: Tally; diagnostics: Diagnostic[] }> {
  if (isSaved) await refuseChangedFiles(environment, shown);
  const imported = shown.changes.filter(({ importId }) => importId !== undefined).length;
  const tally = { added: 0, changed: 0, destroyed: 0, forgotten: 0, skipped: 0, imported };
  const run: ApplyRun = { environment, store, shown, tally, outcomes, diagnostics: [], done: [] };
  for (let plan: Plan | undefined = shown; plan;) {
    outcomes.expect(plan, shown);
    const later = new Set(plan.undecided);
    const isLater = ({ address }: Change): boolean => later.has(declarationOf(address));
    const changes = plan.changes.filter((each) => !isLater(each));
    const undecided: Change[] = plan.changes.filter(isLater).filter(isPending);
    const round: Plan = { ...plan, changes, skipped: [...plan.skipped, ...later] };
    const walk = await applyRound(run, round, isSaved && plan === shown);
    for (const change of changes.filter(isPending)) run.done.push(change);
    run.diagnostics.push(...walk.diagnostics);
    if (hasErrors(run.diagnostics)) break;
    if (!undecided[0] && shown.mode === 'normal') await settleAfter(run, walk);
    plan = undecided[0] && (await decide(run, undecided));
  }
  return { tally, diagnostics: run.diagnostics };
}
