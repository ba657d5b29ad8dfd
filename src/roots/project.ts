// The configuration in the working directory, or in a saved plan, from its files to what the engine runs on.
import type { StateHost } from '../backends/backend';
import type { Encryption } from '../backends/encryption';
import { earlyScope } from '../config/early-scope';
import { gatherInputs, inputValue, type Input } from '../config/inputs';
import { localPath, withoutLinks } from '../config/local-path';
import { modulesUnder, type ModuleNode, type Variable } from '../config/model';
import { readModule, readModuleFiles } from '../config/module';
import { loadChildren, type Locate, type ModuleSupply, rootNode } from '../config/tree';
import { checkUserProviders } from '../config/user-providers';
import { selectedWorkspace } from '../backends/workspace';
import type { Event } from '../engine/events';
import { buildGraph } from '../engine/graph/build';
import type { ProviderSupply } from '../engine/graph/provider-wiring';
import type { SavedPlan } from '../engine/plan/plan-file';
import { type Findings, validate, type Validation } from '../engine/validate';
import type { Environment } from '../engine/walk/walk';
import type { Scope } from '../language/evaluate/scope';
import { renderTemplate } from '../language/evaluate/templates';
import { collecting, type Diagnostic, DiagnosticError, fail, hasErrors, warning } from '../language/syntax/diagnostics';
import type { Value } from '../language/values/value';
import { cached } from '../maps';
import type { ProviderHost } from '../providers/provider';
import { check, type RootContext, type RootOptions } from './context';
import { tracerFor } from './trace';

export interface Project {
  readonly context: RootContext;
  /** Its children are there once `loadModules` has run. */
  readonly root: ModuleNode;
  readonly inputs: Map<string, Input>;
  readonly saved: SavedPlan | undefined;
  /** All that was found so far, to be told together. */
  readonly diagnostics: Diagnostic[];
  scopeOf(node: ModuleNode): Scope;
}

/** Reads the root module, and what its variables are given. */
export function loadProject(context: RootContext, saved?: SavedPlan): Project {
  const { workdir, options, secrets, providers } = context;
  const diagnostics: Diagnostic[] = [];
  const folder = options.config ?? '.';
  const files =
    saved?.sources.files.get('.') ?? readModuleFiles(workdir, folder, diagnostics).concat(options.extraFile ?? []);
  const module = (context.shared?.readModule ?? readModule)(folder, files, diagnostics);
  module.hasSyntaxErrors ||= diagnostics.some(({ range }) => !range);
  const inputs = gatherInputs(workdir, module, options.inputs ?? [], module.hasSyntaxErrors ? [] : diagnostics);
  const valueOf = (variable: Variable): Value =>
    secrets.notice(saved?.plan.variables.get(variable.name) ?? inputValue(variable, inputs.get(variable.name)));
  const scopeOf = (node: ModuleNode): Scope => earlyScope(node, valueOf);
  const root = rootNode(workdir, saved?.workspace ?? selectedWorkspace(workdir), module);
  providers.configuration = root;
  for (const value of saved?.plan.variables.values() ?? []) secrets.notice(value);
  for (const key of saved?.plan.secretKeys ?? []) secrets.keys.add(key);
  return { context, root, inputs, saved, diagnostics, scopeOf };
}

export async function loadModules(
  { root, saved, scopeOf, diagnostics, context: { workdir, shared } }: Project,
  locate: Locate = async (module) => (await import('../install/modules/installed')).locateInstalled(workdir, module),
): Promise<void> {
  const supply: ModuleSupply = saved
    ? {
        locate: async ({ key }) => ({ directory: saved.sources.folders.get(key)! }),
        follow: (_directory, _source, key) => saved.sources.folders.get(key)!,
        files: (folder) => saved.sources.files.get(folder),
      }
    : {
        locate,
        follow: (directory, source) => withoutLinks(workdir, localPath(withoutLinks(workdir, directory), source)!),
        files: (folder, found) => (workdir.isFolder(folder) ? readModuleFiles(workdir, folder, found) : undefined),
      };
  await loadChildren(root, supply, scopeOf, diagnostics, shared?.readModule);
  checkUserProviders(root, diagnostics);
}

/** With all its modules. Tells the warnings, and throws the errors. */
export async function loadTree(context: RootContext): Promise<Project> {
  const project = loadProject(context);
  await loadModules(project);
  check(context.user, project.diagnostics);
  return project;
}

export function hostFor(project: Project): ProviderHost & StateHost {
  const { context } = project;
  const { user, workdir } = context;
  return {
    workdir,
    parallelism: parallelismOf(context.options),
    warn: (summary, detail) => user.tell([warning(summary, detail)]),
    renderTemplate: (text, variables) =>
      renderTemplate(text, 'the template', variables, { phase: 'apply', planTime: undefined, workdir }),
    async readOutputs(...source) {
      const { readRemoteOutputs } = await import('./remote-state');
      return readRemoteOutputs(hostFor(project), await encryptionOf(project), context, ...source);
    },
    trace: tracerFor(context),
  };
}

function parallelismOf({ parallelism }: RootOptions): number | undefined {
  if (parallelism === undefined) return undefined;
  if (/^[1-9]\d*$/.test(String(parallelism))) return Number(parallelism);
  fail('Invalid -parallelism', 'It must be a whole number, 1 or more.');
}

/** Terraform ignores these beside another backend. To obey them would be to plan against the wrong state. */
function checkStateFlags({ root: { module }, context: { options } }: Project): void {
  const flag = options.state ? '-state' : options.stateOut && '-state-out';
  if (flag && module.backend && module.backend.labels[0] !== 'local')
    fail(`Invalid ${flag}`, `It is for the local backend only. Remove ${flag}.`, module.backend.header);
}

/** Loads all modules and builds the graph. Faults are added to the project's diagnostics, except that bad syntax throws. */
export async function loadEnvironment(project: Project, isQuiet = false): Promise<Environment> {
  checkStateFlags(project);
  await loadModules(project);
  return environmentOf(project, project.context.providers.supply, isQuiet);
}

/** The same for a project whose modules are loaded. */
export async function environmentOf(project: Project, supply: ProviderSupply, isQuiet: boolean): Promise<Environment> {
  const { root, diagnostics, context } = project;
  const { user, options, secrets } = context;
  const isBroken = modulesUnder(root).some(({ module }) => module.hasSyntaxErrors);
  // Even a broken configuration is bound to its schemas, which tell what must be masked in the lines that are quoted.
  const graph = await buildGraph(root, supply, isBroken ? [] : diagnostics);
  if (isBroken) throw new DiagnosticError(diagnostics);
  const emit = (event: Event): void => void (isQuiet || user.event(event));
  return { graph, emit, secrets, host: hostFor(project), signal: user.signal, parallelism: parallelismOf(options) };
}

/** Adds the faults that evaluation finds, except those that the text alone has shown already, in better words. */
export async function startValidation(
  { diagnostics }: Project,
  environment: Environment,
  how: Validation,
): Promise<Pick<Findings, 'ofBinaries'>> {
  const keyOf = ({ summary, range }: Diagnostic): unknown => range && `${summary} ${range.file.name} ${range.start}`;
  const known = new Set(diagnostics.map(keyOf).filter(Boolean));
  const isNew = (each: Diagnostic): boolean => !known.has(keyOf(each));
  const findings = await validate(environment, how);
  for (const each of findings.diagnostics.filter(isNew)) diagnostics.push(each);
  return { ofBinaries: findings.ofBinaries?.then((found) => found.filter(isNew)) };
}

/** The same, with what the binaries find. */
export async function validateProject(project: Project, environment: Environment, beforePlan: boolean): Promise<void> {
  const { ofBinaries } = await startValidation(project, environment, { beforePlan, asksProviders: true });
  project.diagnostics.push(...((await ofBinaries) ?? []));
}

/** The value of each root variable that `values` lacks. It asks the user for those that have none. */
export async function resolveVariables(
  { context: { user, secrets }, root, inputs, diagnostics }: Project,
  mayAsk: boolean,
  values = new Map<string, Value>(),
): Promise<Map<string, Value>> {
  for (const variable of root.module.variables.values()) {
    if (values.has(variable.name)) continue;
    const { name } = variable;
    if (!inputs.has(name) && !variable.default && mayAsk) {
      const text = await user.askFor?.(variable);
      if (text === undefined) mayAsk = false;
      else inputs.set(name, { text, from: `the answer for var.${name}` });
    }
    const value = collecting(diagnostics, () => inputValue(variable, inputs.get(name)));
    if (value) values.set(name, secrets.notice(value));
  }
  return values;
}

/** A broken configuration does not keep the state from being read, unless it may have hidden where or how it is kept. */
export function checkStateSettings({ root, diagnostics }: Project): void {
  const mayHideThem =
    root.module.files.some(({ text }) => /\b(backend|cloud|encryption)\b/.test(text)) ||
    diagnostics.some(({ range }) => !range);
  if (hasErrors(diagnostics) && mayHideThem) throw new DiagnosticError(diagnostics);
}

const encryptions = new WeakMap<Project, Promise<Encryption>>();

export async function encryptionOf(project: Project): Promise<Encryption> {
  const { root, scopeOf } = project;
  checkStateSettings(project);
  if (!root.module.encryption && !project.context.workdir.env.TF_ENCRYPTION) return {};
  const { readEncryption } = await import('../backends/encryption');
  return cached(encryptions, project, () => readEncryption(root.module.encryption, scopeOf(root), hostFor(project)));
}
