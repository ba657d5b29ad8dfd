// A backend that keeps its states and locks in memory. Only its journals are files.
import { DEFAULT_WORKSPACE, WRITTEN_BY_ANOTHER, type Backend } from '../../src/backends/backend';
import type { LockInfo } from '../../src/state/slot';
import { project } from './project';

const { workdir } = project();

export function memoryBackend(): Backend {
  const [states, locks, id] = [new Map<string, string>(), new Map<string, LockInfo>(), crypto.randomUUID()];
  return {
    workspaces: async () => [...new Set([DEFAULT_WORKSPACE, ...[...states.keys()].sort()])],
    deleteWorkspace: async (workspace) => void states.delete(workspace),
    slot(workspace) {
      let known: string | undefined;
      return {
        name: `${workspace} in memory`,
        workdir,
        journalPath: `${id}-${workspace}.journal`,
        wayBack: '',
        read: async () => (known = states.get(workspace)),
        async write(text) {
          if (states.get(workspace) !== known) throw new Error(WRITTEN_BY_ANOTHER);
          states.set(workspace, (known = text));
        },
        tryLock: async (info) => locks.get(workspace) ?? void locks.set(workspace, info),
        unlock: async (id) => locks.get(workspace)?.ID === id && locks.delete(workspace),
      };
    },
  };
}
