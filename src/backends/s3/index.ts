import type { BackendType } from '../backend';
import { S3_FIELDS, S3_RULES } from './settings';

export const s3: BackendType<typeof S3_FIELDS> = {
  fields: S3_FIELDS,
  rules: S3_RULES,
  locating: ['bucket', 'key', 'workspace_key_prefix', 'endpoint', 'endpoints'],
  location(text) {
    const server = text('endpoints', 's3') || text('endpoint');
    return `s3://${text('bucket')}/${text('key')}${server ? ` at ${server}` : ''} (workspaces under "${text('workspace_key_prefix') ?? 'env:'}")`;
  },
  connect: async (settings, host) => (await import('./backend')).s3Backend(settings, host),
};
