import { error, hasErrors, type Diagnostic } from '../../language/syntax/diagnostics';
import { copyContents } from '../../state/state';
import type { StateStore } from '../../state/store';
import { INTERRUPTED, diagnose } from '../failures';
import { hasChanges, type Plan } from '../plan/plan';
import { schedule } from '../schedule';
import { standingsOf } from '../standings';
import { startWalk, type Environment } from '../walk/walk';
import type { Applying, Tally } from './applying';
import { predecessorsOf, type Task } from './order';
import { RemoteNames } from '../remote-names';
import { refuseChangedFiles } from './planned-files';
import { tasksFor } from './tasks';

const DEFAULT_PARALLELISM = 10;

/** Whatever fails, all that was done is in the state when this returns, or the diagnostics say where it is. */
export async function applyPlan(
  environment: Environment,
  plan: Plan,
  store: StateStore,
  isSaved: boolean,
): Promise<{ tally: Tally; diagnostics: Diagnostic[] }> {
  const walk = startWalk(
    environment,
    { phase: 'apply', planTime: plan.time },
    plan.variables,
    plan.mode === 'refresh-only',
  );
  const { diagnostics, signal } = walk;
  if (isSaved) await refuseChangedFiles(environment, plan);
  const imported = plan.changes.filter(({ importId }) => importId !== undefined).length;
  const tally = { added: 0, changed: 0, destroyed: 0, forgotten: 0, skipped: 0, imported };
  const applying: Applying = {
    walk,
    plan,
    store,
    tally,
    standings: standingsOf(walk.graph, new Set(plan.populated), new Set(plan.createFirst)),
    names: new RemoteNames(),
    results: new Map(),
    deposed: new Map(),
  };
  const tasks = await tasksFor(applying, isSaved);

  const contents = { ...copyContents(plan.start), secretKeys: walk.secrets.keys };
  for (const { name, action } of plan.outputs) if (action === 'delete') contents.outputs.delete(name);
  await store.begin(contents, hasChanges(plan));

  let wasStopped = false;
  const run = (task: Task): boolean | Promise<boolean> => {
    wasStopped ||= signal.aborted || store.failure !== undefined;
    return !wasStopped && (task.run?.() ?? true);
  };
  try {
    await schedule(tasks, predecessorsOf, run, environment.parallelism ?? DEFAULT_PARALLELISM);
  } finally {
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
  return { tally, diagnostics };
}
