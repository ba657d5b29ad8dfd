import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { atEnd } from './cleanup';
import { BIN, type Project } from './project';
import { until } from './waiting';

const SCRIPT = 'import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))';

/** Runs tsiac on a real pseudo-terminal. */
export function onTerminal(p: Project, ...args: string[]) {
  const env = { ...process.env, ...p.env, CI: '', NO_COLOR: '', TERM: 'xterm' };
  const child = spawn('python3', ['-c', SCRIPT, process.execPath, BIN, ...args], { cwd: p.folder, env });
  atEnd(() => child.kill());
  let lastTyped = 0;
  const terminal = {
    printed: '',
    ended: once(child, 'close').then(([code]) => code),
    type(keys: string) {
      lastTyped = terminal.printed.length;
      child.stdin.write(keys);
    },
    /** Looks only at what was printed since the last keys. */
    waitFor: (text: string) =>
      until(
        () => terminal.printed.includes(text, lastTyped),
        () => `"${text}" never appeared:\n${terminal.printed}`,
      ),
  };
  child.stdout.setEncoding('utf8').on('data', (text) => (terminal.printed += text));
  return terminal;
}
