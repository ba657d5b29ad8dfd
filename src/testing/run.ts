// One run: planned or applied, and judged.
import { diagnose } from '../engine/failures';
import { blockOf } from '../engine/graph/declarations';
import type { PlanOptions } from '../engine/plan/plan';
import { type Diagnostic, fail, hasErrors, warning } from '../language/syntax/diagnostics';
import { isMockMade } from '../providers/mock';
import { applyInRounds } from '../roots/apply';
import { planWith } from '../roots/planning';
import { inspectState } from '../roots/state';
import type { StateStore } from '../state/store';
import { checkAssertions, outputsIn } from './assertions';
import { checkBehind, checksThatRead, isBehind, missingFailures, unexpected } from './failures';
import type { Run } from './file';
import { activate, type Active, type Ready } from './prepare';
import type { Setting } from './setting';
import type { RunResult, Shown } from './results';
import type { States } from './states';

/** A mock would delete it from the state alone. */
async function refuseMockOverReal(
  { environment: { graph }, project }: Active,
  store: StateStore,
  run: Run,
): Promise<void> {
  for (const { address, provider: recorded, record } of store.contents.objects.values()) {
    if (address.mode !== 'managed' || isMockMade(record.tsiac)) continue;
    const keeper = blockOf(graph, address)?.provider ?? (await graph.providerAt(recorded));
    const real = keeper?.inTest?.mock && (await project.context.providers.supply(keeper.source));
    if (!real || (await real.resourceType(address.type))?.livesOutside === false) continue;
    const detail = `An earlier run really created ${address.text}, and a mock could not destroy it. Give this run a state_key of its own.`;
    fail('A mock cannot take over a real object', detail, run.range);
  }
}

async function plan(active: Active, store: StateStore, options: PlanOptions): Promise<Shown | undefined> {
  const { told } = active;
  let shown: Shown | undefined;
  await planWith(active, store, options, (made, typeOf) => (shown = { plan: made, typeOf })).catch((thrown) =>
    told.push(...diagnose(thrown)),
  );

  return shown;
}

/** Tells whether it got past the plan. */
async function apply(
  active: Active,
  store: StateStore,
  { file, run, values }: Setting,
  states: States,
): Promise<boolean> {
  const { told, environment } = active;
  let [hasBegun, toldBefore] = [false, 0];
  const show = (): void => void (toldBefore = told.length);
  async function approve(): Promise<void> {
    // What a check says of the plan is overtaken by the apply.
    told.push(...told.splice(toldBefore).filter((each) => !checkBehind(environment.graph, each)));
    await refuseMockOverReal(active, store, run);
    await states.noteApply(file, run, values.outputs);
    hasBegun = true;
  }
  const request = { options: run.options, show, approve };
  await applyInRounds({ ...active, store, request }).catch((thrown) => told.push(...diagnose(thrown)));
  return hasBegun;
}

/** Sees the objects as an apply has left them. */
async function lookAgain(ready: Ready, store: StateStore, signal: AbortSignal): Promise<Active> {
  const again = activate(ready, signal);
  await plan(again, store, { ...ready.setting.run.options, mode: 'refresh-only', refresh: true, replace: [] });
  return again;
}

/** An apply does not repeat a read that its plan made or failed to make. A check must judge what the run has built. */
async function withFreshChecks(ready: Ready, store: StateStore, { told, environment }: Active): Promise<Diagnostic[]> {
  const { graph, signal } = environment;
  const checks = checksThatRead(graph);
  if (!checks[0] || hasErrors(told)) return told;
  const isOfThem = (each: Diagnostic): boolean => checks.includes(checkBehind(graph, each) ?? '');
  const fresh = (await lookAgain(ready, store, signal)).told;
  return [...told.filter((each) => !isOfThem(each)), ...fresh.filter((each) => isOfThem(each) || hasErrors([each]))];
}

function tooEarly({ environment: { graph }, told }: Active, { expectedFailures }: Run): Diagnostic[] {
  const detail = 'It fails while planning, so nothing could be applied. Give this run command = plan.';
  return expectedFailures
    .filter(({ target }) => told.some((each) => each.severity === 'error' && isBehind(graph, target, each)))
    .map(({ range }) => warning('Expected failure comes too early', detail, range));
}

/** Its diagnostics are without the warnings that made it ready. */
export async function perform(
  ready: Ready,
  states: States,
  signal: AbortSignal,
  isVerbose: boolean,
): Promise<Omit<RunResult, 'name' | 'time'>> {
  const {
    setting,
    environment: { graph },
  } = ready;
  const { run, values } = setting;
  const [active, store] = [activate(ready, signal), await states.storeFor(run)];
  const planned = run.command === 'plan' ? await plan(active, store, run.options) : undefined;
  const hasApplied = run.command === 'apply' && (await apply(active, store, setting, states));
  const all = hasApplied ? await withFreshChecks(ready, store, active) : active.told;
  const told = all.filter(({ summary }) => summary !== 'The plan is partial');
  if (signal.aborted && hasErrors(told)) return { status: 'error', diagnostics: told };
  if (run.command === 'apply' && !hasApplied)
    return { status: 'error', diagnostics: [...tooEarly(active, run), ...told] };

  const [diagnostics, missing] = [unexpected(graph, run, told), missingFailures(graph, run, told)];
  // As in Terraform, a failure that an apply lacks lets the file go on, and one that a plan lacks does not.
  if (hasErrors(diagnostics) || (missing[0] && !hasApplied))
    return { status: 'error', diagnostics: [...diagnostics, ...missing] };
  // An apply that failed as expected has no value for the object that failed.
  const { walk } = hasApplied && hasErrors(told) ? await lookAgain(ready, store, signal) : active;
  values.outputs.set(run.name, outputsIn(walk!));
  const failures = [...missing, ...checkAssertions(setting, walk!, diagnostics)];
  const status = hasErrors(diagnostics) ? 'error' : failures[0] ? 'fail' : 'pass';
  const shown = isVerbose && hasApplied ? await inspectState(store.contents, active.project.context) : planned;
  return { status, diagnostics: [...diagnostics, ...failures], shown: isVerbose ? shown : undefined };
}
