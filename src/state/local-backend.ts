import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { readStoredText } from '../language/syntax/source';
import { DEFAULT_WORKSPACE, WRITTEN_BY_ANOTHER, type Backend, type Slot } from './backend';
import { releaseLocalLock, tryLocalLock } from './local-lock';
import { writePrivateFile } from './private-file';

export const STATE_FILE = 'terraform.tfstate';
export const WORKSPACE_FOLDER = 'terraform.tfstate.d';

function localSlot(path: string): Slot {
  const backup = `${path}.backup`;
  const lockPath = join(dirname(path), `.${basename(path)}.lock.info`);
  const wayBack = `Restore it from version control, or from ${backup}, which holds the state before the last change.`;
  const current = (): string => (existsSync(path) ? readStoredText(path) : '');
  let known = '';
  return {
    name: path,
    journalPath: `${path}.journal`,
    wayBack,
    async read() {
      known = current();
      // Terraform leaves an empty file while it holds its lock on a new state. Beside a backup, it is damage.
      const isThere = known !== '' || (existsSync(path) && statSync(backup, { throwIfNoEntry: false })?.size);
      return isThere ? known : undefined;
    },
    async write(text, before) {
      // Terraform does not see our lock, and a lock can be forced or switched off.
      if (current() !== known) throw new Error(WRITTEN_BY_ANOTHER);
      if (before !== undefined) writePrivateFile(backup, before);
      writePrivateFile(path, text);
      known = text;
    },
    tryLock: async (info) => tryLocalLock(lockPath, info),
    unlock: async (id) => releaseLocalLock(lockPath, id),
  };
}

export function localBackend(path = STATE_FILE, workspaceFolder = WORKSPACE_FOLDER): Backend {
  return {
    async workspaces() {
      const entries = existsSync(workspaceFolder) ? readdirSync(workspaceFolder, { withFileTypes: true }) : [];
      const names = entries.filter((entry) => entry.isDirectory()).map(({ name }) => name);
      return [DEFAULT_WORKSPACE, ...names.sort()];
    },
    slot: (workspace) =>
      localSlot(workspace === DEFAULT_WORKSPACE ? path : join(workspaceFolder, workspace, STATE_FILE)),
    deleteWorkspace: async (workspace) => rmSync(join(workspaceFolder, workspace), { recursive: true }),
  };
}
