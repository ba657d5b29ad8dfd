import { recordPath } from '../backends/data-folder';
import { localPath } from '../config/local-path';
import type { Locate } from '../config/tree';
import { fail } from '../language/syntax/diagnostics';
import type { BackendInit } from './backend-init';
import { check, type RootContext } from './context';
import { loadModules, loadProject, type Project } from './project';
import { initProviders, type ProviderInit } from './provider-init';
import { readState, slotOf } from './state';

export interface InitOptions extends BackendInit, ProviderInit {
  readonly backend?: boolean;
  readonly get?: boolean;
  readonly fromModule?: string;
}

/** Tells whether any module is not local. */
export async function initModules(project: Project, options: InitOptions): Promise<boolean> {
  const { upgrade = false } = options;
  const { user, workdir } = project.context;
  let installer: Locate | undefined;
  const download: Locate = async (module) => {
    const { moduleInstaller } = await import('../install/modules/install');
    installer ??= moduleInstaller(workdir, upgrade, (line) => user.say(`${line}\n`));
    return installer(module);
  };
  await loadModules(project, options.get === false ? undefined : download);
  check(user, project.diagnostics);
  if (options.get !== false && project.root.children.size > 0)
    (await import('../install/modules/manifest')).completeManifest(workdir, project.root);
  return installer !== undefined;
}

/** In a copy, such a path leads to whatever happens to lie around the new folder. */
function refuseCallsAbove({ root }: Project): void {
  for (const { caller } of root.children.values()) {
    if (!/^\.\.(\/|$)/.test(localPath('.', caller!.source) ?? '')) continue;
    const detail =
      'The module was copied, but not the folder that this source leads to. Give it a remote source, and run tsiac init.';
    fail('A module is outside the copy', detail, caller!.call.source.range);
  }
}

/** Tells whether anything comes from elsewhere. `initTests` gives the configurations that the root's tests run. */
export async function initRoot(
  context: RootContext,
  options: InitOptions,
  initTests?: (project: Project) => Promise<Project[]>,
): Promise<boolean> {
  if ((options.lockfile ?? 'readonly') !== 'readonly') fail('Invalid -lockfile', 'Its only mode is readonly.');
  if (options.fromModule) {
    const { copyModule } = await import('../install/modules/copy');
    await copyModule(context.workdir, options.fromModule, (text) => context.user.say(text));
  }
  const project = loadProject(context);
  const hasModules = await initModules(project, options);
  if (options.fromModule) refuseCallsAbove(project);
  const tested = (await initTests?.(project)) ?? [];
  const hasBackend = project.root.module.backend ?? recordPath(context.workdir) ?? options.backendConfig;
  if (options.backend !== false && hasBackend) await (await import('./backend-init')).initBackend(project, options);
  else if (options.backend !== false) await slotOf(project);
  // A state that cannot be read is for the plan to refuse.
  const store = options.backend === false ? undefined : await readState(project).catch(() => undefined);
  return (
    (await initProviders(project, [...(store?.contents.objects.values() ?? [])], options, tested)) ||
    hasModules ||
    tested.some(({ root }) => root.isDownloaded) ||
    Boolean(options.fromModule)
  );
}
