// Commands on a remote machine. Files travel through its shell too, so it needs neither scp nor SFTP.
import { Readable } from 'node:stream';
import { quote } from 'shlex';
import type { ClientChannel, ExecOptions } from 'ssh2';
import { childAt } from '../../language/values/path';
import { toPlainObject } from '../../providers/native/plain';
import { CONNECTION_SCHEMA, type ConnectionSettings } from './connection';
import { connect, type Login } from './login';
import { endingOf, failure, relay } from './output';
import type { Provisioning } from './types';

type Options = ExecOptions & { readonly agentForward?: boolean };

export interface Shell {
  readonly settings: ConnectionSettings;
  /** Runs a command of our own, with `input` as its standard input. `what` begins the error if it fails. */
  send(what: string, command: string, input?: Readable): Promise<void>;
  /** Runs the user's program as Terraform does: on a terminal, and with the agent forwarded. */
  runProgram(what: string, command: string): Promise<void>;
}

/** A path as one word of a command, and never an option. Commands start in the home folder, which `~` means. */
export const remotePath = (path: string): string =>
  quote(path.startsWith('/') ? path : `./${path.replace(/^~(\/|$)/, '')}`);

function start(
  { client }: Login,
  command: string,
  options: Options,
  use: (channel: ClientChannel) => void,
): Promise<void> {
  return new Promise((resolve, reject) => {
    // The user's login shell may be of any kind.
    client.exec(`sh -c ${quote(command)}`, options, (failed, channel) =>
      failed ? reject(failed) : resolve(use(channel)),
    );
  });
}

async function execute(
  login: Login,
  provisioning: Provisioning,
  what: string,
  command: string,
  options: Options,
  input?: Readable,
): Promise<void> {
  let lines: readonly string[] = [];
  const [code, signal] = await new Promise<[(number | null)?, string?]>((resolve, reject) => {
    const use = (channel: ClientChannel): void => {
      lines = relay([channel, channel.stderr], provisioning);
      const errorsEnded = new Promise((ended) => channel.stderr.on('end', ended));
      channel
        .on('error', reject)
        .on('close', (...ending: [number?, string?]) => void errorsEnded.then(() => resolve(ending)));
      input?.on('error', reject).pipe(channel);
    };
    start(login, command, options, use)
      // A server may forbid forwarding, which few commands need.
      .catch((thrown: Error) => {
        if (!thrown.message.includes('agent forwarding')) throw thrown;
        return start(login, command, { ...options, agentForward: false }, use);
      })
      .catch(reject);
  }).finally(() => input?.destroy());
  if (code === 0) return;
  if (provisioning.signal.aborted) throw new Error('It was interrupted.');
  const ending = code === undefined ? 'lost its connection before it ended' : endingOf(code, signal);
  throw failure(`${what} ${ending}`, lines, provisioning);
}

export async function withShell(provisioning: Provisioning, use: (shell: Shell) => Promise<void>): Promise<void> {
  const { connection, say } = provisioning;
  const settings = toPlainObject(connection, CONNECTION_SCHEMA) as ConnectionSettings;
  const host = childAt(connection, 'host')!.marks ? 'the host' : settings.host;
  const route = settings.bastion_host ? ' through a bastion' : '';
  say(`Connecting to ${host}${route}...`);
  const login = await connect(settings, provisioning);
  try {
    await use({
      settings,
      send: (what, command, input = Readable.from([])) => execute(login, provisioning, what, command, {}, input),
      runProgram: (what, command) =>
        execute(login, provisioning, what, command, { pty: { term: 'xterm' }, agentForward: login.hasAgent }),
    });
  } finally {
    login.close();
  }
}
