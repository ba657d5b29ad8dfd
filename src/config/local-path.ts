import { lstatSync, readlinkSync } from 'node:fs';
import { isAbsolute, join, parse, posix, sep } from 'node:path';
import type { Workdir } from '../workdir';

export const isLocalSource = (source: string): boolean => /^\.\.?([/\\]|$)/.test(source);

/** Where a source that starts with `./` or `../` leads, from the working directory. Nothing for any other source. */
export function localPath(directory: string, source: string): string | undefined {
  if (!isLocalSource(source)) return undefined;
  return posix.join(directory, source.replaceAll('\\', '/')).replace(/\/$/, '');
}

/** The same place with no link on the way. As in Terraform, the path stays relative unless a link is absolute. */
export function withoutLinks(workdir: Workdir, path: string): string {
  // A loop of links does not exist either.
  if (!workdir.exists(path)) return path;
  const { root } = parse(path);
  let reached = root || '.';
  for (const step of path.slice(root.length).replaceAll(sep, '/').split('/')) {
    const next = join(reached, step);
    const target = lstatSync(workdir.path(next)).isSymbolicLink() ? readlinkSync(workdir.path(next)) : undefined;
    reached = target === undefined ? next : withoutLinks(workdir, isAbsolute(target) ? target : `${reached}/${target}`);
  }
  return reached.replaceAll(sep, '/');
}
