// Validating and planning.
import { setMaxListeners } from 'node:events';
import { modulesUnder } from '../config/model';
import { diagnose, distinctDiagnostics } from '../engine/failures';
import { lookUpTypes, type TypeLookup } from '../engine/inspect';
import type { Plan, PlanOptions } from '../engine/plan/plan';
import type { SavedPlan } from '../engine/plan/plan-file';
import { makePlan } from '../engine/plan/planner';
import type { Environment } from '../engine/walk/walk';
import { type Diagnostic, fail, hasErrors, warning } from '../language/syntax/diagnostics';
import type { Value } from '../language/values/value';
import type { StateStore } from '../state/store';
import { check, type RootContext } from './context';
import {
  loadEnvironment,
  loadProject,
  type Project,
  resolveVariables,
  startValidation,
  validateProject,
} from './project';
import { withLockedState } from './state';

export interface Prepared {
  readonly project: Project;
  readonly environment: Environment;
  readonly variables: ReadonlyMap<string, Value>;
}

/** For a plan that begins while the binaries validate. An error of theirs stops it, and `planWith` throws that. */
function whileValidating(environment: Environment, validating: Promise<readonly Diagnostic[]>): Environment {
  const refusal = new AbortController();
  void validating.then((found) => hasErrors(found) && refusal.abort());
  const signal = AbortSignal.any([environment.signal, refusal.signal]);
  setMaxListeners(0, signal);
  return { ...environment, signal, validating };
}

/**
 * Loads and validates the configuration and its variables, and throws all their errors together. With `onlyPlans`, a
 * configuration in which tsiac itself finds no error need not wait for the binaries to start.
 */
export async function prepare(
  context: RootContext,
  { mode, refresh }: Partial<PlanOptions> = {},
  isQuiet = false,
  onlyPlans = false,
): Promise<Prepared> {
  const project = loadProject(context);
  const { diagnostics, root } = project;
  // An empty folder would otherwise mean "destroy everything".
  if (root.module.files.length + diagnostics.length === 0 && mode !== 'destroy') {
    fail(
      'No configuration files',
      'This folder has no .tf file. To destroy all that the state holds, run tsiac destroy.',
    );
  }
  const environment = await loadEnvironment(project, isQuiet);
  const how = { beforePlan: true, asksProviders: refresh !== 'affected' };
  const { ofBinaries } = await startValidation(project, environment, how);
  const variables = await resolveVariables(project, !hasErrors(diagnostics));
  const late = onlyPlans && !hasErrors(diagnostics) ? ofBinaries : undefined;
  if (ofBinaries && !late) diagnostics.push(...(await ofBinaries));
  check(context.user, diagnostics);
  if (mode === 'normal') context.providers.configureAhead();
  return { project, environment: late ? whileValidating(environment, late) : environment, variables };
}

export type ShowPlan = (plan: Plan, typeOf: TypeLookup, warnings: readonly Diagnostic[]) => void;

/** Throws the errors, if there are any. `show` comes before the warnings, which belong under the plan. */
export async function planWith(
  { project, environment, variables }: Prepared,
  store: StateStore,
  options: PlanOptions,
  show?: ShowPlan,
): Promise<Plan> {
  const { user, providers } = project.context;
  const { plan, diagnostics } = await makePlan(environment, store, variables, options);
  if (environment.validating) check(user, await environment.validating);
  if (plan?.isPartial)
    diagnostics.push(warning('The plan is partial', 'With -target or -exclude, other changes may be left out.'));
  if (plan) show?.(plan, await lookUpTypes([...plan.changes, ...plan.drift], providers.supply), diagnostics);
  check(user, diagnostics);
  await providers.noteUse();
  return plan!;
}

export interface Planned {
  readonly plan: Plan;
  /** With all else that an apply needs. */
  toSave(warnings: SavedPlan['warnings']): Promise<SavedPlan>;
}

/** A plan that is not shown makes no progress lines either. */
export async function planRoot(context: RootContext, options: PlanOptions, show?: ShowPlan): Promise<Planned> {
  await context.providers.startAhead(options);
  const prepared = await prepare(context, options, !show, true);
  return withLockedState(prepared.project, 'plan', async (store) =>
    savable(prepared.project, store, await planWith(prepared, store, options, show)),
  );
}

export function savable({ root, inputs, context }: Project, store: StateStore, plan: Plan): Planned {
  const nodes = modulesUnder(root);
  const toSave = async (warnings: SavedPlan['warnings']): Promise<SavedPlan> => ({
    plan,
    warnings,
    state: { name: store.slot.name, folded: store.folded },
    ephemeral: [...inputs.keys()].filter((name) => root.module.variables.get(name)?.ephemeral),
    sources: {
      files: new Map(nodes.map(({ module }) => [module.directory, module.files])),
      folders: new Map(nodes.map(({ path, module }) => [path.join('.'), module.directory])),
    },
    providers: await context.providers.pins(),
    workspace: root.workspace,
  });
  return { plan, toSave };
}

async function faultsOf(project: Project): Promise<readonly Diagnostic[]> {
  await validateProject(project, await loadEnvironment(project), false);
  const { root, diagnostics } = project;
  const { backend, encryption } = root.module;
  const keep = (thrown: unknown): void => void diagnostics.push(...diagnose(thrown));
  if (backend) await (await import('../backends/choice')).checkBackend(backend, diagnostics).catch(keep);
  if (encryption) await (await import('../backends/encryption')).checkEncryption(encryption, diagnostics).catch(keep);
  return diagnostics;
}

export const validateRoot = async (context: RootContext): Promise<Diagnostic[]> =>
  distinctDiagnostics(await Promise.resolve(context).then(loadProject).then(faultsOf).catch(diagnose));
