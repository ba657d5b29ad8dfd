import { provider } from '../native/provider';

export const archive = provider({
  listsAllTypes: true,
  resources: { archive_file: async () => (await import('./file')).archiveFile },
  dataSources: { archive_file: async () => (await import('./file')).archiveFileData },
});
