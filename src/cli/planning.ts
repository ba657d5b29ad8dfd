// What the commands that plan have in common.
import { lookUpTypes } from '../engine/inspect';
import type { Plan, PlanOptions } from '../engine/plan/plan';
import { makePlan } from '../engine/plan/planner';
import type { Environment } from '../engine/walk/walk';
import { fail, hasErrors, warning } from '../language/syntax/diagnostics';
import type { Value } from '../language/values/value';
import { parseTarget, type Target } from '../state/address';
import type { StateStore } from '../state/store';
import type { Invocation } from './command';
import { refuseTogether } from './exclusive-flags';
import type { Flags } from './flags';
import { loadEnvironment, openProject, resolveVariables, validateProject, type Project } from './project';
import { supplyProvider } from './provider-supply';
import type { Terminal } from './terminal';

export function targetIn(text: string): Target {
  const detail = `"${text}" is not the address of a resource or module. Quote it for the shell, as in 'aws_iam_role.app["web"]'.`;
  return parseTarget(text) ?? fail('Invalid address', detail);
}

export function planOptionsOf({
  destroy,
  refreshOnly,
  refresh = true,
  replace = [],
  target = [],
  exclude = [],
}: Flags): PlanOptions {
  if (destroy && refreshOnly) refuseTogether('-destroy', '-refresh-only');
  if (refreshOnly && !refresh) refuseTogether('-refresh-only', '-refresh=false');
  if ((destroy || refreshOnly) && replace[0]) refuseTogether('-replace', destroy ? '-destroy' : '-refresh-only');
  if (target[0] && exclude[0]) refuseTogether('-target', '-exclude');
  const mode = destroy ? 'destroy' : refreshOnly ? 'refresh-only' : 'normal';
  return {
    mode,
    refresh,
    replace: replace.map(targetIn),
    targets: target.map(targetIn),
    excludes: exclude.map(targetIn),
  };
}

export interface Prepared {
  readonly project: Project;
  readonly environment: Environment;
  readonly variables: ReadonlyMap<string, Value>;
}

/** Loads and validates the configuration and its variables, and throws all their errors together. */
export async function prepare(invocation: Invocation, isQuiet = false): Promise<Prepared> {
  const project = openProject(invocation);
  const { diagnostics, root } = project;
  // An empty folder would otherwise mean "destroy everything".
  if (root.module.files.length + diagnostics.length === 0 && !invocation.flags.destroy) {
    fail(
      'No configuration files',
      'This folder has no .tf file. To destroy all that the state holds, run tsiac destroy.',
    );
  }
  const environment = await loadEnvironment(project, isQuiet);
  await validateProject(project, environment, true);
  const variables = await resolveVariables(project, !hasErrors(diagnostics));
  invocation.terminal.check(diagnostics);
  return { project, environment, variables };
}

/** Throws the errors, if there are any. `show` comes before the warnings, which belong under the plan. */
export async function planWith(
  { project, environment, variables }: Prepared,
  store: StateStore,
  options: PlanOptions,
  show?: (plan: Plan, terminal: Terminal) => Promise<void>,
): Promise<Plan> {
  const { terminal } = project.invocation;
  const { plan, diagnostics } = await makePlan(environment, store, variables, options);
  if (plan) await show?.(plan, terminal);
  if (plan?.isPartial)
    diagnostics.push(warning('The plan is partial', 'With -target or -exclude, other changes may be left out.'));
  terminal.check(diagnostics);
  return plan!;
}

export async function showPlan(plan: Plan, terminal: Terminal): Promise<void> {
  terminal.view.plan(plan, await lookUpTypes([...plan.changes, ...plan.drift], supplyProvider));
}
