import { readFile } from 'node:fs/promises';
import { ProviderError } from '../../provider';
import type { Aws } from '../context';

/** For `needs`. */
export const PACKAGE_IN_S3 = [
  ['s3_bucket', 's3_key'],
  ['s3_key', 's3_bucket'],
  ['s3_object_version', 's3_bucket'],
] as const;

export function readPackage(filename: string, { workdir }: Aws): Promise<Buffer> {
  return readFile(workdir.path(filename)).catch((error: NodeJS.ErrnoException) => {
    const detail = `The file ${filename} could not be read (${error.code}). Build it first, or correct the path.`;
    throw new ProviderError('Cannot read the deployment package', detail, ['filename']);
  });
}
