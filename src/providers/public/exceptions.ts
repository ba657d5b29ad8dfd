// How an exception from a user's code is told.
import { sep } from 'node:path';
import type { Workdir } from '../../workdir';
import { ProviderError } from '../provider';

/** The message is not reworded, or a secret in it would escape its mask. The place is the innermost in the user's code. */
export function describeException(thrown: unknown): string {
  if (!(thrown instanceof Error)) return String(thrown);
  const places = [...(thrown.stack ?? '').matchAll(/^\s+at (?:.*? \(|async )?(?:file:\/\/)?(.+:\d+):\d+\)?$/gm)];
  const place = places
    .map(([, each]) => each!)
    .find((each) => !each.startsWith('node:') && !each.startsWith(__dirname) && !each.includes('node_modules'));
  // fetch says only "fetch failed". The message of its cause holds the address, which may be a secret.
  const { code } = Object(thrown.cause) as { code?: unknown };
  const where = place ? ` (${place})` : '';
  return `${thrown.message}${typeof code === 'string' ? `: ${code}` : ''}${where}`;
}

class Thrown extends ProviderError {}

/** Runs one of the user's functions. */
export async function calling<T>(method: string, run: () => T | Promise<T>): Promise<T> {
  try {
    return await run();
  } catch (thrown) {
    if (thrown instanceof ProviderError) throw thrown;
    throw new Thrown(`The provider's ${method} failed`, describeException(thrown));
  }
}

/** The same provider or type, with the place of an exception told from the working folder. */
export function placedIn<T extends object | undefined>({ folder }: Workdir, target: T): T {
  function rethrow(thrown: unknown): never {
    if (!(thrown instanceof Thrown)) throw thrown;
    throw new ProviderError(thrown.summary, thrown.detail.replace(` (${folder}${sep}`, ' ('));
  }
  const placed = Object.entries(target ?? {})
    .filter(([name, method]) => method && ['connect', 'apply', 'refresh', 'import', 'read'].includes(name))
    .map(([name, method]) => [name, (...args: unknown[]) => method(...args).catch(rethrow)]);
  return target && { ...target, ...Object.fromEntries(placed) };
}
