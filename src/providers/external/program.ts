import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { ifPossible } from '../../if-possible';
import { dataSource } from '../native/data-source';
import { list, map, string } from '../native/fields';
import type { Hosted } from '../native/provider';
import { ProviderError } from '../provider';

const failure = (detail: string): ProviderError => new ProviderError('External program failed', detail, ['program']);

/** The output is never quoted, since it often holds a secret. */
function resultOf(output: string): Record<string, string> {
  const parsed: unknown = ifPossible(() => JSON.parse(output));
  if (parsed === undefined)
    throw failure('The output is not JSON. Print one JSON object, and send anything else to standard error.');
  if (typeof parsed !== 'object' || Array.isArray(parsed)) throw failure('The output must be a JSON object.');
  const entries = Object.entries(parsed ?? {}).map(([key, value]) => [key, value ?? '']);
  const wrong = entries.find(([, value]) => typeof value !== 'string');
  if (wrong) throw failure(`Every value in the output must be a string, and that of "${wrong[0]}" is not.`);
  return Object.fromEntries(entries);
}

export const program = dataSource({
  schema: {
    id: string().computed(),
    program: list(string())
      .required()
      .check((words) => (words.some(Boolean) ? undefined : 'must name a program')),
    query: map(string()).optional(),
    working_dir: string().optional(),
    result: map(string()).computed().derivedFrom('query', 'program'),
  },
  async read({ program: words, query = {}, working_dir }, { signal, workdir }: Hosted) {
    const [command, ...args] = words.filter(Boolean);
    const running = promisify(execFile)(command!, args, {
      cwd: workdir.path(working_dir || '.'),
      env: workdir.env,
      signal,
      maxBuffer: Infinity,
    });
    // A program may exit without reading its query.
    running.child.stdin!.on('error', () => undefined).end(JSON.stringify(query));
    const { stdout } = await running.catch((thrown: { code?: string | number; signal?: string; stderr: string }) => {
      signal.throwIfAborted();
      const { code, stderr } = thrown;
      if (typeof code === 'string')
        throw failure(`${command} could not be started (${code}). Check program and working_dir.`);
      throw failure(`${command} ended with ${thrown.signal ?? `status ${code}`}.\n${stderr}`.trim());
    });
    return { id: '-', result: resultOf(stdout) };
  },
});
