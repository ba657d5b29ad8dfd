import { setTimeout as sleep } from 'node:timers/promises';
import { ProviderError } from '../../provider';

/** Waits longer for each attempt, counted from 0, and unevenly, so that calls that failed together part. */
export async function backOff(attempt: number, longest: number, signal: AbortSignal | undefined): Promise<void> {
  const delay = Math.min(longest, 50 * 1.6 ** attempt) * (0.75 + Math.random() / 2);
  await sleep(delay, undefined, { signal }).catch(() => {
    throw new ProviderError('Interrupted', 'tsiac stopped waiting for AWS. What AWS had begun may still finish.');
  });
}
