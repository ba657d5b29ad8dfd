import { resolve } from 'node:path';
import type { Workdir } from '../../workdir';
import { provider } from '../native/provider';
import type { Provider, ResourceType } from '../provider';

/** One file has a relative name and an absolute one. */
function namedIn({ folder }: Workdir, type: ResourceType): ResourceType {
  const resolved = (name: string | undefined): string | undefined => name && resolve(folder, name);
  return { ...type, remoteName: (value) => resolved(type.remoteName(value)) };
}

export const local = (workdir: Workdir): Provider =>
  provider({
    resources: {
      local_file: async () => namedIn(workdir, (await import('./file')).file),
      local_sensitive_file: async () => namedIn(workdir, (await import('./file')).sensitiveFile),
    },
    dataSources: {
      local_file: async () => (await import('./file-data')).fileData,
      local_sensitive_file: async () => (await import('./file-data')).sensitiveFileData,
    },
  });
