import type { BackendType } from './backend';

export const BACKENDS = new Map<string, () => Promise<BackendType>>([
  // One line for each backend, by the label of its block.
  ['local', async () => (await import('./local')).local],
  ['s3', async () => (await import('./s3')).s3],
]);
