// What a command prints, and how its failure is told.
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import type { Provisioning } from './types';

const LINES_IN_ERROR = 20;

/** Says each line as it comes, unless it is withheld. The list that it gives holds the latest lines. */
export function relay(streams: readonly Readable[], { isWithheld, say }: Provisioning): readonly string[] {
  const lines: string[] = [];
  for (const input of streams) {
    if (isWithheld) input.resume();
    else
      createInterface({ input, crlfDelay: Infinity }).on('line', (printed) => {
        // On a terminal, programs print colour codes.
        const line = stripVTControlCharacters(printed);
        if (lines.push(line) > LINES_IN_ERROR) lines.shift();
        say(line);
      });
  }
  return lines;
}

export const endingOf = (code: number | null, signal: string | null | undefined): string =>
  signal ? `was ended by ${signal}` : `exited with status ${code}`;

export function failure(what: string, lines: readonly string[], { isWithheld }: Provisioning): Error {
  if (isWithheld) return new Error(`${what}. Its output is withheld, because its configuration holds a secret.`);
  return new Error(`${what}.${lines.some(Boolean) ? ` It last printed:\n${lines.join('\n')}` : ''}`);
}

/** Reads from a path on this machine. A failure names the path only if it holds no secret. */
export async function reading<T>(
  path: string,
  { isWithheld, workdir }: Provisioning,
  read: (path: string) => Promise<T>,
): Promise<T> {
  return read(workdir.path(path)).catch(({ code }: NodeJS.ErrnoException) => {
    throw new Error(`${isWithheld ? 'A local file' : JSON.stringify(path)} cannot be read (${code}).`);
  });
}
