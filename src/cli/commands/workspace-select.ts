import { checkWorkspaceName, selectWorkspace } from '../../backends/workspace';
import { fail } from '../../language/syntax/diagnostics';
import { readStoredText } from '../../language/syntax/source';
import { didYouMean } from '../../language/syntax/suggest';
import { loadProject } from '../../roots/project';
import { backendOf, hasWorkspace, parseStateFile, slotIn, withLock } from '../../roots/state';
import { StateStore } from '../../state/store';
import type { Invocation, Run } from '../command';

/** Selects the workspace that the operand names, which must be new, must exist, or may be either. */
export async function enterWorkspace(invocation: Invocation, wanted: 'new' | 'existing' | 'either'): Promise<void> {
  const name = checkWorkspaceName(invocation.operands[0]!);
  const { TF_WORKSPACE: forced } = invocation.root.workdir.env;
  if (forced && forced !== name)
    fail('TF_WORKSPACE is set', `It selects "${forced}". Unset it to select another workspace.`);
  const project = loadProject(invocation.root);
  const backend = await backendOf(project);
  const exists = await hasWorkspace(backend, name);
  if (exists && wanted === 'new')
    fail('The workspace exists', `To use "${name}", run tsiac workspace select with that name.`);
  if (!exists && wanted === 'existing') {
    const advice = didYouMean(name, await backend.workspaces()) || ' To create it, add -or-create.';
    fail('No such workspace', `The backend has no workspace "${name}".${advice}`);
  }
  if (!exists) {
    const { root, flags } = invocation;
    const seed = flags.state && (await parseStateFile(root, flags.state, readStoredText(root.workdir, flags.state)));
    const slot = await slotIn(project, backend, name);
    await withLock(root, slot, 'workspace new', async () => {
      const store = await StateStore.load(slot);
      await (seed ? store.adopt(seed.identity, seed.contents) : store.replace(store.contents));
    });
  }
  selectWorkspace(invocation.root.workdir, name);
  invocation.terminal.say(`${exists ? 'Selected' : 'Created and selected'} the workspace "${name}".\n`);
}

export const run: Run = (invocation) => enterWorkspace(invocation, invocation.flags.orCreate ? 'either' : 'existing');
