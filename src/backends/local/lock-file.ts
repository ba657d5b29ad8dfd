// The file that names a local lock's holder. It is a lock by itself, and is broken once that process is gone.
import { linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname } from 'node:path';
import type { LockInfo } from '../../state/slot';
import { unreadableLock } from '../../state/lock';

type Holder = LockInfo & {
  readonly tsiac?: { readonly host: string; readonly pid: number; readonly started?: number };
};

const codeOf = (thrown: unknown): string | undefined => (thrown as NodeJS.ErrnoException).code;

export function readHolder(path: string): Holder | undefined {
  try {
    return JSON.parse(readFileSync(path, 'utf8')) as Holder;
  } catch (thrown) {
    if (codeOf(thrown) === 'ENOENT') return undefined;
    if (!(thrown instanceof SyntaxError)) throw thrown;
    return unreadableLock(path);
  }
}

/** On the machine's steady clock, in milliseconds. */
const startTime = (): number => Number(process.hrtime.bigint() / 1_000_000n) - process.uptime() * 1000;

function isDead({ tsiac }: Holder, isFileHeld: boolean): boolean {
  // A Terraform that was still running would hold the state file itself.
  if (!tsiac) return isFileHeld;
  if (tsiac.host !== hostname()) return false;
  // In a container, the next run often has the same process ID as the one that was killed.
  if (tsiac.pid === process.pid) return !(Math.abs(tsiac.started! - startTime()) < 100);
  try {
    process.kill(tsiac.pid, 0);
    return false;
  } catch (thrown) {
    return codeOf(thrown) === 'ESRCH';
  }
}

/** Creates the file with its content in one step, or tells that it exists. */
function claim(path: string, info: LockInfo): boolean {
  const draft = `${path}.${process.pid}.tmp`;
  try {
    const tsiac = { host: hostname(), pid: process.pid, started: startTime() };
    writeFileSync(draft, JSON.stringify({ ...info, tsiac }));
    linkSync(draft, path);
    return true;
  } catch (thrown) {
    if (codeOf(thrown) === 'EEXIST') return false;
    throw thrown;
  } finally {
    rmSync(draft, { force: true });
  }
}

export function releaseLocalLock(path: string, id: string): boolean {
  if (readHolder(path)?.ID !== id) return false;
  rmSync(path);
  return true;
}

export function tryLocalLock(path: string, info: LockInfo, isFileHeld = false): LockInfo | undefined {
  mkdirSync(dirname(path), { recursive: true });
  while (!claim(path, info)) {
    const holder = readHolder(path);
    if (!holder) continue;
    // Breaking a dead lock takes a lock too, or a second run could remove the lock that the first has just taken.
    const breaker = `${path}.break`;
    if (!isDead(holder, isFileHeld) || tryLocalLock(breaker, info)) return holder;
    releaseLocalLock(path, holder.ID);
    releaseLocalLock(breaker, info.ID);
  }
  return undefined;
}
