import { error, hasErrors } from '../../language/syntax/diagnostics';
import { declarationOf } from '../../state/address';
import { type LastApply, saltedDigest } from '../../state/last-apply';
import { copyContents, objectKey } from '../../state/state';
import { INTERRUPTED, diagnose } from '../failures';
import { hasChanges, isPending, type Plan } from '../plan/plan';
import { schedule } from '../schedule';
import { standingsOf } from '../standings';
import { startWalk, type Walk } from '../walk/walk';
import type { Applying, ApplyRun } from './applying';
import { mayRun, predecessorsOf, type Task } from './order';
import { RemoteNames } from '../remote-names';
import { Pace } from './pace';
import { tasksFor } from './tasks';

const DEFAULT_PARALLELISM = 10;

/** The record without what this round has finished. Its values wait until the attributes that show them are stored. */
function concluded({ shown }: ApplyRun, { walk, plan, store, results }: Applying): LastApply | undefined {
  const { last, objects } = store.contents;
  if (!last) return undefined;
  const finished = plan.changes.filter((change) => {
    // A change that was shown may have turned out empty.
    if (!isPending(change)) return plan.mode === 'normal';
    return change.after ? results.has(change.address.text) : !objects.has(objectKey(change));
  });
  const keys = new Set(finished.map((change) => saltedDigest(last.salt, objectKey(change))));
  const [unfinished, lost] = [last.unfinished, last.lost].map((list) => list?.filter((key) => !keys.has(key)));
  const values = unfinished?.[0] ? undefined : shown.start.last?.values;
  const unchecked = shown.changes
    .filter(({ goesWith }) => goesWith && (hasErrors(walk.diagnostics) || walk.signal.aborted))
    .map(({ address }) => saltedDigest(last.salt, address.text));
  const unlessEmpty = (list: string[] | undefined): string[] | undefined => (list?.[0] ? list : undefined);
  return {
    ...last,
    values,
    unfinished: unlessEmpty(unfinished),
    lost: unlessEmpty(lost),
    unchecked: unlessEmpty(unchecked),
  };
}

/** Carries out the plan's changes. Whatever fails, all that was done is in the state, or the diagnostics say where it is. */
export async function applyRound(whole: ApplyRun, plan: Plan, isSaved = false): Promise<Walk> {
  const { environment, store, tally, outcomes } = whole;
  const walk = startWalk(
    environment,
    { phase: 'apply', planTime: plan.time },
    plan.variables,
    plan.mode === 'refresh-only',
  );
  const { diagnostics, signal } = walk;
  walk.trial?.watch(walk);
  const parallelism = environment.parallelism ?? DEFAULT_PARALLELISM;
  const createFirst = new Set(plan.createFirst);
  const deletedLast = plan.changes.filter(
    ({ action, address, deposed }) =>
      (action === 'delete' || action === 'replace') && (deposed || createFirst.has(declarationOf(address))),
  );
  let wasStopped = false;
  const applying: Applying = {
    pace: new Pace(parallelism),
    mustStop: () => (wasStopped ||= signal.aborted || store.failure !== undefined),
    walk,
    plan,
    store,
    tally,
    outcomes,
    standings: standingsOf(walk.graph, new Set(plan.populated), createFirst),
    deletedLast: new Set(deletedLast.map(({ address }) => declarationOf(address))),
    names: new RemoteNames(),
    results: new Map(),
    deposed: new Map(),
  };
  const tasks = await tasksFor(applying, isSaved);

  const contents = { ...copyContents(plan.start), secretKeys: walk.secrets.keys };
  for (const { name, action } of plan.outputs) if (action === 'delete') contents.outputs.delete(name);
  if (contents.last?.unfinished) contents.last = { ...contents.last, values: undefined };
  await store.begin(contents, hasChanges(plan));

  const run = (task: Task): boolean | Promise<boolean> => {
    const outcome = task.begun ?? (!applying.mustStop() && mayRun(task) && (task.run?.() ?? true));
    const note = (hasSucceeded: boolean): true => {
      task.hasSucceeded = hasSucceeded;
      return true;
    };
    return typeof outcome === 'boolean' ? note(outcome) : outcome.then(note);
  };
  try {
    await schedule(tasks, predecessorsOf, run, parallelism);
    await applying.pace.finish(hasErrors(diagnostics));
  } finally {
    store.contents.last = concluded(whole, applying);
    await store.finish().catch((thrown) => diagnostics.push(...diagnose(thrown)));
  }
  if (wasStopped && signal.aborted) diagnostics.push(INTERRUPTED);
  if (wasStopped && !hasErrors(diagnostics)) {
    diagnostics.push(
      error(
        'The apply stopped early',
        `A write of the state failed: ${store.failure}\nAll finished work has since been stored. Apply again.`,
      ),
    );
  }
  return walk;
}
