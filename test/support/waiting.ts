import type { ChildProcess } from 'node:child_process';
import { setTimeout } from 'node:timers/promises';

const PATIENCE_MS = 60_000;

/** Polls until the condition holds. `complaint` says what is wrong if it never does. */
export async function until(holds: () => boolean | Promise<boolean>, complaint: () => string) {
  const deadline = Date.now() + PATIENCE_MS;
  while (!(await holds())) {
    if (Date.now() > deadline) throw new Error(complaint());
    await setTimeout(20);
  }
}

/** Gives the first match in what the process prints from now on, and fails if it ends first. */
export function untilItSays(child: ChildProcess, pattern: RegExp) {
  return new Promise<RegExpExecArray>((resolve, reject) => {
    const streams = [child.stdout, child.stderr];
    let said = '';
    function look(text: string | Buffer) {
      const match = pattern.exec((said += text));
      if (!match) return;
      for (const stream of streams) stream?.off('data', look).resume();
      resolve(match);
    }
    for (const stream of streams) stream?.on('data', look);
    child.once('error', reject).once('close', () => reject(new Error(`${child.spawnfile} ended early:\n${said}`)));
  });
}
