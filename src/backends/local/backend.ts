import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { withoutLinks } from '../../config/local-path';
import { fail } from '../../language/syntax/diagnostics';
import { readStoredText } from '../../language/syntax/source';
import type { LockInfo, Slot } from '../../state/slot';
import type { Workdir } from '../../workdir';
import { type Backend, DEFAULT_WORKSPACE, WRITTEN_BY_ANOTHER } from '../backend';
import { HeldFile, systemLock } from './held-file';
import { readHolder, releaseLocalLock, tryLocalLock } from './lock-file';
import { unreadableLock } from '../../state/lock';
import { writePrivateFile } from '../../state/private-file';

export const STATE_FILE = 'terraform.tfstate';
export const WORKSPACE_FOLDER = 'terraform.tfstate.d';

function localSlot(workdir: Workdir, name: string): Slot {
  const path = workdir.path(name);
  const backup = `${path}.backup`;
  const lockPath = join(dirname(path), `.${basename(path)}.lock.info`);
  const wayBack = `Restore it from version control, or from ${name}.backup, which holds the state before the last change.`;
  const current = (): string => (existsSync(path) ? readStoredText(workdir, name) : '');
  let known = '';
  let held: { id: string; file: HeldFile } | undefined;

  function release(id: string): void {
    if (held?.id !== id) return;
    held.file.release();
    held = undefined;
  }

  function tryLock(info: LockInfo): LockInfo | undefined {
    const trySystemLock = systemLock();
    const file = trySystemLock && HeldFile.take(path, trySystemLock);
    if (trySystemLock && !file) return readHolder(lockPath) ?? unreadableLock(name);
    held = file && { id: info.ID, file };
    const holder = tryLocalLock(lockPath, info, Boolean(file));
    if (holder) release(info.ID);
    return holder;
  }
  return {
    name,
    workdir,
    // All links to a state share its journal. One that an earlier release left beside the link is still read.
    journalPath: `${workdir.exists(`${name}.journal`) ? name : withoutLinks(workdir, name)}.journal`,
    wayBack,
    async read() {
      known = current();
      // A new state is an empty file while it is locked. Beside a backup, one that this run did not make is damage.
      if (known === '' && held?.file.isNew) return undefined;
      const isThere = known !== '' || (existsSync(path) && statSync(backup, { throwIfNoEntry: false })?.size);
      return isThere ? known : undefined;
    },
    async write(text, before) {
      // A lock can be forced or switched off.
      if (current() !== known) throw new Error(WRITTEN_BY_ANOTHER);
      if (before !== undefined) writePrivateFile(backup, before);
      if (held?.file.isInPlace) held.file.replace(text);
      else writePrivateFile(path, text);
      known = text;
    },
    async tryLock(info) {
      try {
        return tryLock(info);
      } catch (thrown) {
        const { code } = thrown as NodeJS.ErrnoException;
        const remedy = 'It and its folder must be writable. A plan can do without, with -lock=false.';
        fail('Cannot lock the state', `${name} could not be locked (${code}). ${remedy}`);
      }
    },
    async unlock(id) {
      try {
        return releaseLocalLock(lockPath, id);
      } finally {
        release(id);
      }
    },
  };
}

export function localBackend(workdir: Workdir, path = STATE_FILE, workspaceFolder = WORKSPACE_FOLDER): Backend {
  const folder = workdir.path(workspaceFolder);
  return {
    async workspaces() {
      const entries = existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
      const names = entries.filter((entry) => entry.isDirectory()).map(({ name }) => name);
      return [DEFAULT_WORKSPACE, ...names.sort()];
    },
    slot: (workspace) =>
      localSlot(workdir, workspace === DEFAULT_WORKSPACE ? path : join(workspaceFolder, workspace, STATE_FILE)),
    deleteWorkspace: async (workspace) => rmSync(workdir.path(join(workspaceFolder, workspace)), { recursive: true }),
  };
}
