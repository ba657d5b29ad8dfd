// How an exception from a user's code is told.
import { sep } from 'node:path';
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
  const where = place ? ` (${place.replace(process.cwd() + sep, '')})` : '';
  return `${thrown.message}${typeof code === 'string' ? `: ${code}` : ''}${where}`;
}

/** Runs one of the user's functions. */
export async function calling<T>(method: string, run: () => T | Promise<T>): Promise<T> {
  try {
    return await run();
  } catch (thrown) {
    if (thrown instanceof ProviderError) throw thrown;
    throw new ProviderError(`The provider's ${method} failed`, describeException(thrown));
  }
}
