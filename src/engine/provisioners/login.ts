// Opens an SSH connection, through a bastion if there is one, and tries again until the timeout.
import { readFile } from 'node:fs/promises';
import { createConnection } from 'node:net';
import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { BaseAgent, Client, ClientChannel, ConnectConfig, ParsedKey, ServerHostKeyAlgorithm } from 'ssh2';
import { millisecondsIn } from '../../language/values/time';
import type { Workdir } from '../../workdir';
import type { ConnectionSettings } from './connection';
import { knownHostsIn, rememberedKey, rememberKey } from './known-hosts';
import type { Provisioning } from './types';

const ssh2 = (): typeof import('ssh2') => require('ssh2') as typeof import('ssh2');

const LONGEST_ATTEMPT_MS = 30_000;
const LONGEST_PAUSE_MS = 5000;
const KEEPALIVE_MS = 15_000;

/** A machine to log in to. */
interface Hop {
  /** Of its arguments. */
  readonly prefix: '' | 'bastion_';
  readonly config: ConnectConfig & { readonly host: string; readonly port: number };
  /** Under which its key is remembered. */
  readonly name: string;
  /** The key that it must have, if one is known, and what to say if it has another. */
  readonly expected: { readonly key: ParsedKey; readonly fault: string } | undefined;
}

type Route = { settings: ConnectionSettings; agent: ConnectConfig['agent']; workdir: Workdir };

class WrongHostKey extends Error {}

const machineOf = (prefix: Hop['prefix']): string => (prefix ? 'the bastion' : 'the host');

/** The libraries' own errors are dropped, because they may quote the key. */
function privateKeyOf(text: string, argument: string): string {
  const parsed = ssh2().utils.parseKey(text);
  if (!(parsed instanceof Error) && parsed?.isPrivateKey()) return text;
  try {
    // ssh2 does not read PKCS #8.
    return (require('sshpk') as typeof import('sshpk')).parsePrivateKey(text, 'pem').toString('openssh');
  } catch {
    throw new Error(`${argument} must be the text of a private key with no passphrase. Read a file with file().`);
  }
}

function hostKeyOf(text: string, argument: string): ParsedKey {
  const parsed = ssh2().utils.parseKey(text.trim());
  if (parsed instanceof Error) throw new Error(`${argument} must be a public key, such as "ssh-ed25519 AAAA...".`);
  return parsed;
}

/** `identity` is the path of a key, or its comment. A server allows only a few tries, so that key goes first. */
async function agentPreferring(workdir: Workdir, socket: string, identity: string): Promise<BaseAgent> {
  const texts = await Promise.all(
    [identity, `${identity}.pub`].map((path) => readFile(workdir.path(path), 'utf8').catch(() => '')),
  );
  const named = texts.map((text) => ssh2().utils.parseKey(text));
  const isPreferred = (key: ParsedKey): boolean =>
    key.comment.endsWith(identity) ||
    named.some((each) => !(each instanceof Error) && each?.getPublicSSH().equals(key.getPublicSSH()));
  const agent = ssh2().createAgent(socket) as BaseAgent<ParsedKey>;
  const list = agent.getIdentities.bind(agent);
  agent.getIdentities = (answer) =>
    list((failed, keys) =>
      answer(
        failed,
        (keys as ParsedKey[] | undefined)?.toSorted((a, b) => Number(isPreferred(b)) - Number(isPreferred(a))),
      ),
    );
  return agent;
}

function hopTo(prefix: Hop['prefix'], route: Route, bastion?: Hop): Hop {
  const { settings, agent } = route;
  const sourceOf = <Name extends 'port' | 'user' | 'password' | 'private_key'>(name: Name): Name | `bastion_${Name}` =>
    prefix && settings[`bastion_${name}`] ? `bastion_${name}` : name;
  const [password, privateKey] = [settings[sourceOf('password')], settings[sourceOf('private_key')]];
  const config = {
    host: settings[`${prefix}host`]!.replace(/^\[(.*)\]$/, '$1'),
    port: settings[sourceOf('port')] || 22,
    username: settings[sourceOf('user')] || 'root',
    keepaliveInterval: KEEPALIVE_MS,
    keepaliveCountMax: 8,
    ...(agent && { agent }),
    ...(password && { password, tryKeyboard: true }),
    ...(privateKey && { privateKey: privateKeyOf(privateKey, sourceOf('private_key')) }),
  };
  const host = config.host.toLowerCase();
  // One private address is another machine behind each bastion.
  const name = (bastion ? `${bastion.name}>` : '') + (config.port === 22 ? host : `[${host}]:${config.port}`);
  return { prefix, config, name, expected: expectationOf(prefix, name, route) };
}

function expectationOf(prefix: Hop['prefix'], name: string, { settings, workdir }: Route): Hop['expected'] {
  const given = settings[`${prefix}host_key`];
  const start = `The key of ${machineOf(prefix)}`;
  if (given)
    return {
      key: hostKeyOf(given, `${prefix}host_key`),
      fault: `${start} does not match ${prefix}host_key, so no credentials were sent.`,
    };
  const known = rememberedKey(workdir, name);
  return (
    known && {
      key: hostKeyOf(known.key, `The key on ${known.place}`),
      fault: `${start} has changed since it was first used, so no credentials were sent. If the machine was replaced, delete ${known.place}, or set ${prefix}host_key.`,
    }
  );
}

/** Gives the key of the machine. */
function logIn(
  client: Client,
  { prefix, config, expected }: Hop,
  readyTimeout: number,
  sock: Duplex,
): Promise<ParsedKey> {
  const [machine, hostKey] = [machineOf(prefix), expected?.key];
  // A server has keys of several types, and must be asked for the one that we can check.
  const keyTypes = hostKey?.type === 'ssh-rsa' ? ['rsa-sha2-512', 'rsa-sha2-256', 'ssh-rsa'] : [hostKey?.type];
  let shown: Buffer;
  return new Promise((resolve, reject) => {
    const refuseKey = (): false => {
      reject(new WrongHostKey(expected!.fault));
      return false;
    };
    client
      .on('ready', () => resolve(ssh2().utils.parseKey(shown) as ParsedKey))
      .on('close', () => reject(new Error(`${machine} closed the connection`)))
      .on('keyboard-interactive', (_name, _help, _language, prompts, answer) =>
        answer(prompts.map(() => config.password!)),
      )
      .on('error', ({ level, message, code }: NodeJS.ErrnoException & { level?: string }) => {
        // After a fault of the agent, the other ways to log in are still tried.
        if (level === 'agent') return;
        if (hostKey && message.includes('no matching host key format')) refuseKey();
        else if (level === 'client-authentication') reject(new Error(`${machine} accepted none of the credentials`));
        else if (/too many authentication failures/i.test(message))
          reject(
            new Error(
              `${machine} allows fewer tries than there are keys (name one with agent_identity or private_key)`,
            ),
          );
        // A system error's message holds the address, which may be a secret.
        else reject(new Error(`${machine} did not answer (${typeof code === 'string' ? code : message})`));
      })
      .connect({
        ...config,
        sock,
        readyTimeout,
        ...(hostKey && { algorithms: { serverHostKey: keyTypes as ServerHostKeyAlgorithm[] } }),
        hostVerifier(key: Buffer) {
          shown = key;
          return !hostKey || hostKey.getPublicSSH().equals(key) || refuseKey();
        },
      });
  });
}

function tunnel(bastion: Client, { config }: Hop, limit: number): Promise<ClientChannel> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => reject(new Error('the bastion could not reach the host'));
    setTimeout(giveUp, limit).unref();
    bastion.forwardOut('127.0.0.1', 0, config.host, config.port, (failed, channel) =>
      failed ? giveUp() : resolve(channel),
    );
  });
}

export interface Login {
  readonly client: Client;
  readonly hasAgent: boolean;
  close(): void;
}

/** The connection closes when the signal fires. */
async function attempt(hops: readonly Hop[], limit: number, { signal, say, workdir }: Provisioning): Promise<Login> {
  const { host, port } = hops[0]!.config;
  const socket = createConnection({ host, port, noDelay: true });
  const clients: Client[] = [];
  const close = (): void => {
    signal.removeEventListener('abort', close);
    for (const client of clients.toReversed()) client.end();
    // A silent server would keep it open, and the process with it.
    socket.destroy();
  };
  signal.addEventListener('abort', close);
  try {
    for (const hop of hops) {
      const sock = clients[0] ? await tunnel(clients[0], hop, limit) : socket;
      clients.push(new (ssh2().Client)());
      const key = await logIn(clients.at(-1)!, hop, limit, sock);
      // Only after the login: until then, a new machine may still make itself new keys.
      try {
        rememberKey(workdir, hop.name, `${key.type} ${key.getPublicSSH().toString('base64')}`);
        if (!hop.expected) say(`This is the first login to ${machineOf(hop.prefix)}. Its key is checked from now on.`);
      } catch (thrown) {
        say(
          `The key of ${machineOf(hop.prefix)} cannot be remembered in ${knownHostsIn(workdir)} (${(thrown as NodeJS.ErrnoException).code}).`,
        );
      }
    }
  } catch (thrown) {
    close();
    throw thrown;
  }
  return { client: clients.at(-1)!, hasAgent: Boolean(hops[0]!.config.agent), close };
}

/** A new machine may refuse connections, and then credentials, for some time while it starts. */
export async function connect(settings: ConnectionSettings, provisioning: Provisioning): Promise<Login> {
  const { signal, say, workdir } = provisioning;
  const socket = settings.agent === false ? undefined : workdir.env.SSH_AUTH_SOCK;
  if (settings.agent && !socket) throw new Error('agent is true, but SSH_AUTH_SOCK is not set. Start an SSH agent.');
  const agent =
    socket && settings.agent_identity ? await agentPreferring(workdir, socket, settings.agent_identity) : socket;
  const timeout = settings.timeout || '5m';
  const deadline = Date.now() + millisecondsIn(timeout);
  let reason = '';
  for (let pause = 250; !signal.aborted; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
    // Another provisioner may have logged in meanwhile, and remembered the key.
    const bastion = settings.bastion_host ? hopTo('bastion_', { settings, agent, workdir }) : undefined;
    const hops = [...(bastion ? [bastion] : []), hopTo('', { settings, agent, workdir }, bastion)];
    try {
      return await attempt(hops, Math.min(Math.max(deadline - Date.now(), 1000), LONGEST_ATTEMPT_MS), provisioning);
    } catch (thrown) {
      if (thrown instanceof WrongHostKey) throw thrown;
      const { message } = thrown as Error;
      if (message !== reason && !signal.aborted) say(`Waiting, because ${message}.`);
      reason = message;
    }
    if (Date.now() >= deadline) throw new Error(`There was no connection within the timeout of ${timeout}: ${reason}.`);
    await sleep(Math.min(pause, deadline - Date.now()), undefined, { signal }).catch(() => undefined);
  }
  throw new Error('It was interrupted.');
}
