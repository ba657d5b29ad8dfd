import type { Workdir } from '../../../workdir';

/** A path in a block may hold `$NAME` and `${NAME}`, and begin with `~`. */
export function expandPath(path: string, workdir: Workdir): string {
  const filled = path.replace(
    /\$(?:(\w+)|\{(\w+)\})/g,
    (_, bare?: string, braced?: string) => workdir.env[bare ?? braced!] ?? '',
  );
  return workdir.withHome(filled);
}

export const isTrue = (text: string | undefined): boolean => text?.toLowerCase() === 'true';
