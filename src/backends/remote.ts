// What the backends on a server share.
import { rmSync } from 'node:fs';
import { sha256 } from '../digest';
import { DiagnosticError, fail, messageOf } from '../language/syntax/diagnostics';
import { ValueError } from '../language/values/error';
import type { Slot } from '../state/slot';
import type { Workdir } from '../workdir';
import { type Backend, DEFAULT_WORKSPACE, withoutUrlLogins, WRITTEN_BY_ANOTHER } from './backend';

export const shortDigest = (text: string): string => sha256(text, 'hex').slice(0, 16);

/** Holds one text. `Stored` has beside it whatever names that version. */
export interface Place<Stored extends { readonly text: string }> {
  get(): Promise<Stored | undefined>;
  /** Writes over `prior`, or with none given, where there is nothing. Gives nothing if it found anything else. */
  put(text: string, prior: Stored | undefined): Promise<Stored | undefined>;
}

/** Writes only over what this run last read or wrote. */
export function guarded<Stored extends { readonly text: string }>(place: Place<Stored>): Pick<Slot, 'read' | 'write'> {
  let prior: Stored | undefined;
  /** Writes that were sent, and may have arrived with no answer. */
  const inDoubt = new Set<string>();

  async function write(text: string): Promise<void> {
    inDoubt.add(text);
    const found = (await place.put(text, prior)) ?? (await place.get());
    if (!found || !inDoubt.delete(found.text)) throw new Error(WRITTEN_BY_ANOTHER);
    prior = found;
    if (found.text !== text) return write(text);
    inDoubt.clear();
  }

  return { read: async () => (prior = await place.get())?.text, write };
}

export type Calls = Pick<Slot, 'read' | 'write' | 'tryLock' | 'unlock'>;

/** A backend's own part. Its calls fail with a plain message, which holds no credential. */
export interface Server {
  readonly wayBack: string;
  /** The same for two workspaces only if they are one state. */
  nameOf(workspace: string): string;
  open(workspace: string): Calls;
  /** In any order, and with or without the default one. */
  workspaces(): Promise<string[]>;
  remove(workspace: string): Promise<void>;
  /** A line on what to do about a call that failed. */
  adviceOn?(thrown: unknown): string | undefined;
}

export function remoteBackend(workdir: Workdir, server: Server): Backend {
  const journalOf = (workspace: string): string =>
    workdir.ownData('journals', `${workspace}-${shortDigest(server.nameOf(workspace))}.journal`);
  async function explained<T>(summary: string, workspace: string, work: Promise<T>): Promise<T> {
    try {
      return await work;
    } catch (thrown) {
      if (thrown instanceof DiagnosticError || thrown instanceof ValueError) throw thrown;
      const reason = `For ${server.nameOf(workspace)}: ${workdir.shown(messageOf(thrown))}`;
      fail(summary, [withoutUrlLogins(reason), server.adviceOn?.(thrown)].filter(Boolean).join('\n'));
    }
  }

  return {
    slot(workspace) {
      const calls = server.open(workspace);
      return {
        ...calls,
        name: withoutUrlLogins(server.nameOf(workspace)),
        workdir,
        journalPath: journalOf(workspace),
        isRemote: true,
        wayBack: server.wayBack,
        read: (unchecked) => explained('Cannot read the state', workspace, calls.read(unchecked)),
        tryLock: (info) => explained('Cannot lock the state', workspace, calls.tryLock(info)),
      };
    },
    async workspaces() {
      const names = await explained('Cannot list the workspaces', DEFAULT_WORKSPACE, server.workspaces());
      return [DEFAULT_WORKSPACE, ...names.filter((name) => name && name !== DEFAULT_WORKSPACE).sort()];
    },
    async deleteWorkspace(workspace) {
      await explained('Cannot delete the workspace', workspace, server.remove(workspace));
      rmSync(workdir.path(journalOf(workspace)), { force: true });
    },
  };
}
