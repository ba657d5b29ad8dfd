import { hostname, userInfo } from 'node:os';
import { ifPossible } from '../if-possible';
import { fail } from '../language/syntax/diagnostics';
import type { LockInfo, Slot } from './slot';
import { LANGUAGE_VERSION } from './state';

interface LockRequest {
  /** Such as `apply`, for whoever finds the lock taken. */
  readonly operation: string;
  /** A run that holds several locks gives them one ID. */
  readonly id?: string | undefined;
  readonly timeoutMs: number;
  readonly signal: AbortSignal;
  onWait(holder: LockInfo): void;
}

/** Stands for the holder of a lock whose content makes no sense. */
export function unreadableLock(path: string): LockInfo {
  return { ID: 'unreadable', Operation: '', Info: '', Who: 'someone', Version: '', Created: '', Path: path };
}

/** The holder that a lock's JSON names, as far as it does. */
export function holderIn(text: string, path: string): LockInfo {
  const fields = Object.entries(ifPossible(() => JSON.parse(text) as object) ?? {});
  return {
    ...unreadableLock(path),
    ...Object.fromEntries(fields.filter(([, value]) => typeof value === 'string' && value)),
  };
}

/** Gives the lock's ID. */
export async function acquireLock(
  slot: Slot,
  { operation, id, timeoutMs, signal, onWait }: LockRequest,
): Promise<string> {
  const info: LockInfo = {
    ID: id ?? crypto.randomUUID(),
    Operation: operation,
    Info: 'tsiac',
    Who: `${slot.workdir.env.USER ?? slot.workdir.env.USERNAME ?? ifPossible(() => userInfo().username) ?? ''}@${hostname()}`,
    Version: LANGUAGE_VERSION,
    Created: new Date().toISOString(),
    Path: slot.name,
  };
  const deadline = Date.now() + timeoutMs;
  for (let attempt = 0; ; attempt++) {
    const holder = await slot.tryLock(info).catch(async (thrown) => {
      // The lock, or one of two, may have been taken all the same.
      await Promise.allSettled([slot.unlock(info.ID)]);
      throw thrown;
    });
    if (!holder) return info.ID;
    if (Date.now() >= deadline || signal.aborted) {
      const { Who, Created, Operation } = holder;
      fail(
        'The state is locked',
        `${Who} has held the lock on ${slot.name}${Created && ` since ${Created}`}${Operation && `, for ${Operation}`}. ` +
          `Wait for it with -lock-timeout=5m. If that run is surely over, run: tsiac force-unlock ${Operation.endsWith(' -all') && id ? '-all ' : ''}${holder.ID}`,
      );
    }
    if (attempt === 0) onWait(holder);
    await new Promise((resolve) => setTimeout(resolve, Math.min(100 * 2 ** attempt, 2000, deadline - Date.now())));
  }
}
