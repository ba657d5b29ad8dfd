// -state, -state-out and -backup: files that a command line names in place of the backend's.
import { realpathSync } from 'node:fs';
import { basename, dirname, join, normalize, resolve } from 'node:path';
import { DEFAULT_WORKSPACE } from '../backends/backend';
import { localBackend } from '../backends/local/backend';
import { ifPossible } from '../if-possible';
import { fail } from '../language/syntax/diagnostics';
import { writePrivateFile } from '../state/private-file';
import type { Slot } from '../state/slot';
import type { Workdir } from '../workdir';
import { encryptionOf, type Project } from './project';

async function fileSlot(project: Project, path: string): Promise<Slot> {
  const { state: cipher } = await encryptionOf(project);
  return { ...localBackend(project.context.workdir, normalize(path)).slot(DEFAULT_WORKSPACE), cipher };
}

/** Follows links, as far as the path exists. */
export const realPathOf = (path: string): string =>
  ifPossible(() => realpathSync.native(path)) ??
  (dirname(path) === path ? path : join(realPathOf(dirname(path)), basename(path)));

const isOneFile = ({ folder }: Workdir, a: string, b: string): boolean =>
  realPathOf(resolve(folder, a)) === realPathOf(resolve(folder, b));

export const isSameFile = ({ workdir, name, isRemote }: Slot, path: string): boolean =>
  !isRemote && isOneFile(workdir, name, path);

/** The lock, the journal and the backup are those of the file that is written. */
function writingTo(from: Slot, to: Slot): Slot {
  if (from.isRemote)
    fail('Invalid -state-out', `The state is in ${from.name}, and must be written there. Remove -state-out.`);
  if (from.workdir.exists(from.journalPath)) {
    const detail = `${from.journalPath} holds work that -state-out would leave behind. Run once without -state-out.`;
    fail('The state has a journal', detail);
  }
  let overwritten: string | undefined;
  return {
    ...to,
    name: from.name,
    wayBack: from.wayBack,
    writesElsewhere: true,
    async read(unchecked) {
      overwritten = (await to.read(unchecked)) || undefined;
      return from.read(unchecked);
    },
    async write(text) {
      await to.write(text, overwritten);
      overwritten = undefined;
    },
  };
}

const backedUpTo = (slot: Slot, path: string): Slot => ({
  ...slot,
  async write(text, before) {
    if (before !== undefined && path !== '-') writePrivateFile(slot.workdir.path(path), before);
    await slot.write(text);
  },
});

/** A backup must not be written over a state. */
export function checkBackup(workdir: Workdir, backup: string | undefined, ...states: (string | undefined)[]): void {
  if (backup && states.some((state) => state && isOneFile(workdir, state, backup)))
    fail('Invalid backup', `${backup} is the state itself. Name another file, or - for no backup.`);
}

export async function slotByFlags(project: Project, usual: () => Promise<Slot>): Promise<Slot> {
  const { state, stateOut, backup } = project.context.options;
  const from = await (state ? fileSlot(project, state) : usual());
  checkBackup(from.workdir, backup, from.name, stateOut);
  const withBackup = (slot: Slot): Slot => (backup ? backedUpTo(slot, backup) : slot);
  if (!stateOut || isSameFile(from, stateOut)) return withBackup(from);
  return writingTo(from, withBackup(await fileSlot(project, stateOut)));
}
