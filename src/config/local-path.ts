import { posix } from 'node:path';

/** Where a source that starts with `./` or `../` leads, from the working directory. Nothing for any other source. */
export function localPath(directory: string, source: string): string | undefined {
  if (!/^\.\.?([/\\]|$)/.test(source)) return undefined;
  return posix.join(directory, source.replaceAll('\\', '/')).replace(/\/$/, '');
}
