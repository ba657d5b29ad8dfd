import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { endingOf, failure, relay } from './output';
import type { LocalExecSettings, Provisioning } from './types';

/** How long to wait for output after the command has ended: a process that it left running may hold the pipes open. */
const LINGER_MS = 200;

export async function localExec(settings: LocalExecSettings, provisioning: Provisioning): Promise<void> {
  const { isWithheld, say, workdir } = provisioning;
  const { command, interpreter, working_dir: cwd, environment, quiet } = settings;
  const isWindowsShell = !interpreter?.length && process.platform === 'win32';
  const [program, ...args] = [
    ...(interpreter?.length ? interpreter : isWindowsShell ? ['cmd', '/C'] : ['/bin/sh', '-c']),
    command,
  ];
  if (!isWithheld && !quiet) say(`Executing: ${JSON.stringify([program, ...args])}`, true);
  if (cwd && !workdir.exists(cwd)) throw new Error('Its working_dir does not exist.');

  const output = isWithheld ? 'ignore' : 'pipe';
  let lines: readonly string[];
  let code: number | null, signal: string | null;
  try {
    const env = { ...workdir.env, ...environment };
    const child = spawn(program!, args, {
      cwd: workdir.path(cwd || '.'),
      env,
      stdio: ['ignore', output, output],
      windowsVerbatimArguments: isWindowsShell,
    });
    const streams = [child.stdout, child.stderr].filter((stream) => stream !== null);
    lines = relay(streams, provisioning);
    child.once('exit', () => setTimeout(() => streams.forEach((stream) => stream.destroy()), LINGER_MS).unref());
    [code, signal] = (await once(child, 'close')) as [number | null, string | null];
  } catch (thrown) {
    throw new Error(
      `${isWithheld ? 'The interpreter' : program} could not be started (${(thrown as NodeJS.ErrnoException).code}).`,
    );
  }
  if (code !== 0) throw failure(`The command ${endingOf(code, signal)}`, lines, provisioning);
}
