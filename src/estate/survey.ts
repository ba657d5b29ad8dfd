// What can be told of a root without planning it: where its state is, and whose states it reads. No provider is started.
import { setUpBackend } from '../backends/setup';
import { decodeBody } from '../config/decode';
import { inputValue } from '../config/inputs';
import { modulesUnder } from '../config/model';
import { diagnose } from '../engine/failures';
import type { Declaration } from '../engine/graph/declarations';
import { evaluateFromState } from '../engine/walk/from-state';
import { expandResource, scopeAt } from '../engine/walk/sites';
import type { Walk } from '../engine/walk/walk';
import { collecting, type Diagnostic, warning } from '../language/syntax/diagnostics';
import { childAt } from '../language/values/path';
import { isMapping, unknownValue, type Value } from '../language/values/value';
import { builtin } from '../providers/builtin';
import { REMOTE_STATE } from '../providers/builtin/remote-state';
import { BUILTIN_SOURCE } from '../providers/registry';
import { environmentOf, hostFor, type Project } from '../roots/project';
import { remoteSlot } from '../roots/remote-state';
import { readState } from '../roots/state';
import { realPathOf } from '../roots/state-files';
import type { Slot } from '../state/slot';
import { type Contents, copyContents } from '../state/state';

/** Equal for two slots that hold one state. */
export const stateIdOf = ({ isRemote, name, workdir }: Slot): string =>
  isRemote ? name : realPathOf(workdir.path(name));

export async function ownStateId(project: Project, backendConfig: readonly string[] | undefined): Promise<string> {
  const { root, scopeOf } = project;
  const { backend } = await setUpBackend(root.module.backend, scopeOf(root), hostFor(project), { backendConfig });
  return stateIdOf(backend.slot(root.workspace));
}

/** The state that a terraform_remote_state names. Nothing while that is unknown. */
export async function stateIdIn(project: Project, config: Value): Promise<string | undefined> {
  const [type, settings, workspace] = ['backend', 'config', 'workspace'].map((name) => childAt(config, name)!) as [
    Value,
    Value,
    Value,
  ];
  const isUnknown = [workspace, settings, ...(isMapping(settings) ? settings.entries.values() : [])].some(
    ({ kind }) => kind === 'unknown',
  );
  if (type.kind !== 'string' || isUnknown) return undefined;
  const name = workspace.kind === 'string' ? workspace.value : 'default';
  return stateIdOf(await remoteSlot(hostFor(project), type.value, settings, name));
}

/** Evaluates with all resources as `contents` has them, or unknown. Faults are left for the plan to tell. */
export async function glance(
  project: Project,
  isWanted: (declaration: Declaration) => boolean,
  contents: Contents = copyContents(),
): Promise<Walk> {
  const supply = async (source: string): Promise<typeof builtin | undefined> =>
    source === BUILTIN_SOURCE ? builtin : undefined;
  const environment = await environmentOf({ ...project, diagnostics: [] }, supply, true);
  const variables = Array.from(project.root.module.variables, ([name, variable]) => {
    return [name, collecting([], () => inputValue(variable, project.inputs.get(name))) ?? unknownValue()] as const;
  });
  return evaluateFromState(environment, contents, new Map(variables), isWanted);
}

const isRemoteState = (each: Declaration): boolean => each.kind === 'resource' && each.resource.type === REMOTE_STATE;

async function statesIn(project: Project, contents?: Contents): Promise<{ ids: string[]; doubts: Diagnostic[] }> {
  const walk = await glance(project, isRemoteState, contents);
  const [ids, doubts] = [[] as string[], [] as Diagnostic[]];
  for (const declaration of walk.graph.declarations.values()) {
    if (declaration.kind !== 'resource' || !isRemoteState(declaration)) continue;
    const groups = collecting([], () => expandResource(walk, declaration));
    let isSure = groups?.every(({ unknown }) => !unknown);
    for (const site of groups?.flatMap(({ sites }) => sites) ?? []) {
      const config = collecting([], () => decodeBody(declaration.body, scopeAt(site), false));
      const id = config && (await stateIdIn(project, config).catch(() => undefined));
      if (id) ids.push(id);
      else isSure = false;
    }
    const detail = `Which state ${declaration.id} reads cannot be told without a plan, so this root may be listed too early. Make its settings from variables and locals.`;
    if (!isSure) doubts.push(warning('A root may need another', detail, declaration.range));
  }
  return { ids, doubts };
}

/** One for each call whose module could not be loaded. */
export function unseenModules({ root }: Project): Diagnostic[] {
  return modulesUnder(root).flatMap(({ module, children, prefix }) =>
    [...module.calls.values()]
      .filter(({ name }) => !children.has(name))
      .map(({ name, range }) => {
        const detail = `${prefix}module.${name} is not there, so the states and files that it reads cannot be told. Run tsiac init -all first.`;
        return warning('A root may need another', detail, range);
      }),
  );
}

/** Its modules must be loaded. The root's own state is read only where the configuration does not tell. */
export async function statesReadBy(project: Project): Promise<{ ids: string[]; doubts: readonly Diagnostic[] }> {
  const resources = modulesUnder(project.root).flatMap(({ module }) => [...module.resources.values()]);
  if (!resources.some(({ type }) => type === REMOTE_STATE)) return { ids: [], doubts: [] };
  try {
    const found = await statesIn(project);
    const store = found.doubts[0] && (await readState(project).catch(() => undefined));
    return store ? await statesIn(project, store.contents) : found;
  } catch (thrown) {
    return { ids: [], doubts: diagnose(thrown) };
  }
}
