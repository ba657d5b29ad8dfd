import { DEFAULT_WORKSPACE } from '../../backends/backend';
import { checkWorkspaceName } from '../../backends/workspace';
import { fail } from '../../language/syntax/diagnostics';
import { loadProject } from '../../roots/project';
import type { Root } from '../../roots/root';
import { backendOf, hasWorkspace, inspectState, slotIn, withLock } from '../../roots/state';
import type { Slot } from '../../state/slot';
import { objectKey } from '../../state/state';
import { StateStore } from '../../state/store';
import type { Run } from '../command';

const MOST_LISTED = 10;

async function checkEmpty(name: string, slot: Slot, root: Root): Promise<void> {
  const { contents, warnings } = await StateStore.load(slot);
  await inspectState(contents, root);
  root.user.tell(warnings);
  const managed = [...contents.objects.values()].filter(({ address }) => address.mode === 'managed');
  const held = [...managed.map(objectKey), ...Array.from(contents.unanswered.values(), ({ address }) => address)];
  if (held.length + warnings.length === 0) return;
  const listed = [...held.slice(0, MOST_LISTED), ...(held.length > MOST_LISTED ? ['...'] : [])];
  fail(
    'The workspace is not empty',
    `"${name}" still holds resources. Destroy them first, or forget them with -force.${listed.map((line) => `\n  ${line}`).join('')}`,
  );
}

export const run: Run = async ({ root, terminal, flags, operands }) => {
  const name = checkWorkspaceName(operands[0]!);
  const project = loadProject(root);
  if (name === DEFAULT_WORKSPACE) fail('Cannot delete the workspace', 'The default workspace is always there.');
  if (name === project.root.workspace)
    fail('Cannot delete the workspace', `"${name}" is selected. Select another first.`);
  const backend = await backendOf(project);
  if (!(await hasWorkspace(backend, name))) fail('No such workspace', `The backend has no workspace "${name}".`);
  const slot = await slotIn(project, backend, name);
  await withLock(root, slot, 'workspace delete', async () => {
    if (!flags.force) await checkEmpty(name, slot, root);
    await backend.deleteWorkspace(name);
  });
  terminal.say(`Deleted the workspace "${name}".\n`);
};
