import { homedir } from 'node:os';
import { join } from 'node:path';

export type Env = Readonly<Record<string, string | undefined>>;

export const homeIn = (env: Env): string => env.HOME || env.USERPROFILE || homedir();

/** A path in a block may hold `$NAME` and `${NAME}`, and begin with `~`. */
export function expandPath(path: string, env: Env): string {
  const filled = path.replace(
    /\$(?:(\w+)|\{(\w+)\})/g,
    (_, bare?: string, braced?: string) => env[bare ?? braced!] ?? '',
  );
  return /^~($|[/\\])/.test(filled) ? join(homeIn(env), filled.slice(1)) : filled;
}

export const isTrue = (text: string | undefined): boolean => text?.toLowerCase() === 'true';
