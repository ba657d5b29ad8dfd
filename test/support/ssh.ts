// SSH servers and an agent on loopback, each with its own keys in a scratch folder.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { userInfo } from 'node:os';
import { Server, utils, type AuthContext, type Connection, type ParsedKey } from 'ssh2';
import { installed } from './installed';
import { project } from './project';
import { listen, startServer } from './servers';

export const USER = userInfo().username;

export interface Key {
  path: string;
  private: string;
  public: string;
}

export interface Host {
  port: number;
  hostKey: string;
}

export function newKey(type = 'ed25519', ...flags: string[]): Key {
  const scratch = project();
  execFileSync('ssh-keygen', ['-q', '-t', type, '-N', '', '-C', 'test', '-f', scratch.path('key'), ...flags]);
  return { path: scratch.path('key'), private: scratch.read('key'), public: scratch.read('key.pub').trim() };
}

/** A port that hangs up on each caller, as a machine does while it starts, until `forwardTo` is set. */
export async function startGate() {
  const gate = { port: 0, forwardTo: 0, callers: 0 };
  const server = createServer((socket) => {
    gate.callers++;
    if (!gate.forwardTo) return void socket.destroy();
    const onward = connect(gate.forwardTo, '127.0.0.1').on('error', () => socket.destroy());
    socket
      .on('error', () => onward.destroy())
      .pipe(onward)
      .pipe(socket);
  });
  gate.port = await listen(server);
  return gate;
}

/** Gives the agent's socket. */
export async function startAgent(...keys: Key[]) {
  const socket = project().path('agent');
  await startServer('ssh-agent', ['-D', '-a', socket], /SSH_AUTH_SOCK/);
  execFileSync('ssh-add', ['-q', ...keys.map(({ path }) => path)], { env: { ...process.env, SSH_AUTH_SOCK: socket } });
  return socket;
}

function serve(client: Connection, home: string) {
  client.on('tcpip', (accept, reject, { destPort }) => {
    const onward = connect(destPort, '127.0.0.1', () => {
      onward.off('error', reject).on('error', () => undefined);
      onward.pipe(accept()).pipe(onward);
    }).on('error', reject);
  });
  client.on('session', (accept) => {
    const session = accept().on('pty', (allow) => allow());
    session.on('exec', (start, _reject, { command }) => {
      const channel = start();
      const child = spawn('/bin/sh', ['-c', command], { cwd: home });
      channel.pipe(child.stdin).on('error', () => undefined);
      child.stdout.pipe(channel, { end: false });
      child.stderr.pipe(channel.stderr, { end: false });
      child.on('close', (code) => {
        channel.exit(code ?? 1);
        channel.end();
      });
    });
  });
}

/** The server of the ssh2 library, which can take a password that no account has. */
export async function startLibraryHost({ password = '', keys = [] as Key[] }): Promise<Host> {
  const [hostKey, home] = [newKey(), project().folder];
  const allowed = keys.map((key) => utils.parseKey(key.public) as ParsedKey);
  const accepts = (login: AuthContext) => {
    if (login.method === 'password') return password !== '' && login.password === password;
    if (login.method !== 'publickey') return false;
    const key = allowed.find((each) => each.getPublicSSH().equals(login.key.data));
    return key && (!login.signature || key.verify(login.blob!, login.signature, login.hashAlgo) === true);
  };
  const server = new Server({ hostKeys: [hostKey.private] }, (client) => {
    client.on('error', () => undefined);
    client.on('authentication', (login) =>
      login.username === USER && accepts(login) ? login.accept() : login.reject(),
    );
    serve(client, home);
  });
  const listener = createServer({ noDelay: true }, (socket) => server.injectSocket(socket));
  return { port: await listen(listener), hostKey: hostKey.public };
}

/**
 * OpenSSH, as the current user. For root it starts only on a machine with an sshd account and its empty folder, which
 * .ci/run provides and a test must not make. Without them the library's server stands in, and the run says so.
 */
export async function startHost(keys: Key[]): Promise<Host> {
  const sshd = installed('sshd');
  const [hostKey, probe] = [newKey(), createServer()];
  const port = await listen(probe);
  await once(probe.close(), 'close');
  const scratch = project({ authorized: keys.map((key) => `${key.public}\n`).join('') });
  const settings = [
    `ListenAddress 127.0.0.1:${port}`,
    `HostKey "${hostKey.path}"`,
    `AuthorizedKeysFile "${scratch.path('authorized')}"`,
    'AuthenticationMethods publickey',
    'PermitUserRC no',
    'StrictModes no',
    'PidFile none',
  ];
  scratch.write('config', settings.join('\n'));
  const flags = ['-f', scratch.path('config')];
  const { stderr } = spawnSync(sshd, ['-t', ...flags], { encoding: 'utf8' });
  if (/privilege separation/i.test(stderr)) {
    process.stderr.write(`OpenSSH is NOT tested, and the ssh2 library's server stands in: ${stderr}`);
    return startLibraryHost({ keys });
  }
  // Later releases shut out an address whose logins fail, as some tests' do on purpose.
  const lenient = ['-o', 'PerSourcePenalties=no'];
  if (spawnSync(sshd, ['-t', ...flags, ...lenient]).status === 0) flags.push(...lenient);
  await startServer(sshd, ['-D', '-e', ...flags], /Server listening/);
  return { port, hostKey: hostKey.public };
}
