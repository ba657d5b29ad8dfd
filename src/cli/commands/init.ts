import { recordPath } from '../../backends/data-folder';
import type { ModuleSupply } from '../../config/tree';
import { fail } from '../../language/syntax/diagnostics';
import type { Run } from '../command';
import { loadModules, openProject, type Project } from '../project';
import { initProviders } from '../provider-init';
import { readState, slotOf } from '../state-access';

/** Tells whether any module is not local. */
export async function initModules(project: Project, upgrade: boolean): Promise<boolean> {
  const { terminal, flags, workdir } = project.invocation;
  let installer: ModuleSupply['locate'] | undefined;
  const download: ModuleSupply['locate'] = async (module) => {
    const { moduleInstaller } = await import('../../install/modules/install');
    const { readCliConfiguration } = await import('../../install/cli-configuration');
    installer ??= moduleInstaller(readCliConfiguration(workdir), {
      upgrade,
      say: (line) => terminal.say(`${line}\n`),
    });
    return installer(module);
  };
  await loadModules(project, flags.get === false ? undefined : download);
  terminal.check(project.diagnostics);
  if (flags.get !== false && project.root.children.size > 0)
    (await import('../../install/modules/manifest')).completeManifest(workdir, project.root);
  return installer !== undefined;
}

export const run: Run = async (invocation) => {
  const { terminal, flags } = invocation;
  if ((flags.lockfile ?? 'readonly') !== 'readonly') fail('Invalid -lockfile', 'Its only mode is readonly.');
  const project = openProject(invocation);
  const hasModules = await initModules(project, flags.upgrade ?? false);
  const hasBackend = project.root.module.backend ?? recordPath(invocation.workdir) ?? flags.backendConfig;
  if (flags.backend !== false && hasBackend) await (await import('../backend-init')).initBackend(project);
  else if (flags.backend !== false) await slotOf(project);
  // A state that cannot be read is for the plan to refuse.
  const store = flags.backend === false ? undefined : await readState(project).catch(() => undefined);
  const hasBinaries = await initProviders(project, [...(store?.contents.objects.values() ?? [])]);
  terminal.say(
    `${terminal.look.paint('green', 'tsiac is ready.')}${hasModules || hasBinaries ? '' : ' There was nothing to download.'}\n`,
  );
  return 0;
};
