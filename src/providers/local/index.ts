import { provider } from '../native/provider';

export const local = provider({
  resources: {
    local_file: async () => (await import('./file')).file,
    local_sensitive_file: async () => (await import('./file')).sensitiveFile,
  },
  dataSources: {
    local_file: async () => (await import('./file-data')).fileData,
    local_sensitive_file: async () => (await import('./file-data')).sensitiveFileData,
  },
});
