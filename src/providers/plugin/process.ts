// One running provider binary.
import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { X509Certificate } from 'node:crypto';
import { rmSync } from 'node:fs';
import { basename } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { isatty } from 'node:tty';
import type { Env, Workdir } from '../../workdir';
import { ProviderError } from '../provider';
import { clientIdentity } from './certificate';
import type { Channel, Endpoint } from './channel';
import { wireFor, type Answer, type Method, type Protocol } from './protocol';

/** A plugin refuses to start without this. It is no secret. */
const COOKIE = 'd602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2';
const HEALTH_CHECK = '/grpc.health.v1.Health/Check';
/** Once it serves, what a plugin prints goes to this stream, and it blocks if nobody reads that. */
const PRINTED = '/plugin.GRPCStdio/StreamStdio';
const SHUTDOWN = '/plugin.GRPCController/Shutdown';
/** Two of gRPC's status codes. */
const [DEADLINE_EXCEEDED, UNIMPLEMENTED] = [4, 12];

class PluginFailure extends ProviderError {
  override readonly mayHaveTakenEffect = true;
}

/** A plugin does not notice that we were killed, so a shell waits for our end of a pipe to close. Windows ends children itself. */
function watchOver({ pid }: ChildProcessWithoutNullStreams, folder: string): () => void {
  if (process.platform === 'win32' || pid === undefined) return () => undefined;
  const script = 'read -r _; kill -9 "$0"; rm -rf "$1"';
  const watchdog = spawn('/bin/sh', ['-c', script, String(pid), folder], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  return () => void watchdog.kill('SIGKILL');
}

/**
 * A signal to our whole process group must not end a plugin's writes. At a terminal it has to stay in that group, since a
 * credential helper may ask there, so it is made deaf to a hang-up. It ignores Ctrl-C by itself.
 */
function spawnSheltered(binary: string, options: { cwd: string; env: Env }): ChildProcessWithoutNullStreams {
  if (process.platform === 'win32') return spawn(binary, options);
  return isatty(0)
    ? spawn('/bin/sh', ['-c', 'trap "" HUP INT; exec "$0"', binary], options)
    : spawn(binary, { ...options, detached: true });
}

interface Launch {
  readonly binary: string;
  readonly workdir: Workdir;
  /** Defaults for its environment. */
  readonly tuning: Env;
  /** It then runs in a scratch folder, and not in the root's. */
  readonly isShared: boolean;
}

export class PluginProcess {
  protocol: Protocol = 5;
  endpoint!: Endpoint;
  /** How long it may be silent: before it announces itself, or when asked whether it is alive. */
  readonly patienceMs: number;
  private readonly binary: string;
  private readonly identity = clientIdentity();
  private channel: Channel | undefined;
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly lastWords: string[] = [];
  /** Resolves when the process has ended, with what to tell those who still wait for it. */
  private readonly ended: Promise<PluginFailure>;
  private wasSilent = false;
  private inFlight = 0;
  private heartbeat: NodeJS.Timeout | undefined;

  private constructor({ binary, workdir, tuning, isShared }: Launch) {
    this.binary = binary;
    this.patienceMs = 1000 * (Number(workdir.env.TSIAC_PLUGIN_TIMEOUT) || 60);
    const folder = workdir.scratch();
    const env = {
      ...workdir.env,
      TF_PLUGIN_MAGIC_COOKIE: COOKIE,
      PLUGIN_PROTOCOL_VERSIONS: '5,6',
      PLUGIN_UNIX_SOCKET_DIR: folder,
      PLUGIN_CLIENT_CERT: this.identity.certificate,
    };
    // A plugin's log may hold secrets that we cannot know of, and writing it costs time.
    const quiet = {
      TF_LOG_SDK: 'off',
      TF_LOG_SDK_PROTO: 'off',
      TF_LOG_SDK_FRAMEWORK: 'off',
      TF_LOG_SDK_HELPER_SCHEMA: 'off',
    };
    this.child = spawnSheltered(binary, {
      cwd: isShared ? folder : workdir.folder,
      env: { ...quiet, ...tuning, ...env },
    });
    const dismissWatchdog = watchOver(this.child, folder);
    let isInTrace = false;
    createInterface({ input: this.child.stderr }).on('line', (line) => {
      isInTrace ||= line.startsWith('goroutine ');
      const isLog = /^(\{|\d{4}[/-]\d\d|\s*$)/.test(line);
      if (!isLog && !isInTrace && this.lastWords.push(line) > 5) this.lastWords.shift();
    });
    this.ended = new Promise<string>((resolve) => {
      this.child.on('error', ({ code }: NodeJS.ErrnoException) => resolve(`could not be started (${code})`));
      // The pause lets its last words arrive. Its pipes may never close, if a process that it started holds them.
      this.child.on('exit', (code, signal) =>
        setTimeout(resolve, this.inFlight || !this.channel ? 50 : 0, `ended with ${signal ?? `status ${code}`}`),
      );
    }).then((ending) => {
      dismissWatchdog();
      this.channel?.close();
      for (const stream of [this.child.stdout, this.child.stderr]) stream.destroy();
      rmSync(folder, { recursive: true, force: true });
      const what = this.wasSilent ? `did not answer for ${this.patienceMs / 1000} s, and was stopped` : ending;
      const detail = [`${basename(binary)} ${what}. All that had finished is recorded.`, ...this.lastWords].join('\n');
      return new PluginFailure(this.wasSilent ? 'A provider hung' : 'A provider crashed', detail);
    });
  }

  /** `signal` ends it while it has not announced itself. */
  static async start(launch: Launch, signal: AbortSignal): Promise<PluginProcess> {
    const plugin = new PluginProcess(launch);
    const timer = setTimeout(() => plugin.giveUp(), plugin.patienceMs);
    const abandon = (): unknown => plugin.child.kill('SIGKILL');
    signal.addEventListener('abort', abandon);
    const announced = new Promise<string>((resolve) =>
      createInterface({ input: plugin.child.stdout }).once('line', resolve),
    );
    // gRPC and the likelier protocol are loaded while the binary starts.
    const { Channel } = await import('./channel');
    wireFor(plugin.protocol, 'configure');
    const line = await Promise.race([announced, plugin.ended]);
    clearTimeout(timer);
    signal.removeEventListener('abort', abandon);
    if (typeof line !== 'string') throw line;
    const [, protocol, network, place, certificate] =
      /^1\|([56])\|(unix|tcp)\|(.+?)\|grpc\b\|?([^|]*)/.exec(line) ?? [];
    // Only a socket in our own folder is private without TLS.
    if (!place || (!certificate && network === 'tcp')) {
      await plugin.stop();
      throw new ProviderError(
        'Unsupported provider',
        `${basename(launch.binary)} does not speak plugin protocol 5 or 6 with TLS. Use a later version.`,
      );
    }
    plugin.protocol = Number(protocol) as Protocol;
    const theirs = certificate && new X509Certificate(Buffer.from(certificate, 'base64')).toString();
    const tls = theirs ? { ...plugin.identity, theirs } : undefined;
    plugin.endpoint = { address: network === 'unix' ? `unix:${place}` : place, tls };
    plugin.channel = new Channel(plugin.endpoint);
    plugin.channel.drain(PRINTED);
    return plugin;
  }

  private giveUp(): void {
    this.wasSilent = true;
    this.child.kill('SIGKILL');
  }

  /** A call may rightly take an hour, so a hang is told by whether the plugin still answers anything at all. */
  private async checkHealth(): Promise<void> {
    const failure = await this.channel!.send(HEALTH_CHECK, new Uint8Array(), this.patienceMs).catch(
      (thrown: { code: number }) => thrown,
    );
    if ('code' in failure && failure.code === DEADLINE_EXCEEDED) this.giveUp();
  }

  async call(method: Method, request: object = {}): Promise<Answer> {
    const { path, encode, decode } = wireFor(this.protocol, method);
    if (this.inFlight++ === 0) this.heartbeat = setInterval(() => void this.checkHealth(), this.patienceMs / 4);
    try {
      return decode(await this.channel!.send(path, encode(request)));
    } catch (thrown) {
      const { code, details } = thrown as { code?: number; details?: string };
      if (code === UNIMPLEMENTED && method === 'identities') return {};

      throw (
        (await Promise.race([this.ended, sleep(500)])) ??
        new PluginFailure('A provider failed', `${basename(this.binary)}: ${details ?? String(thrown)}`)
      );
    } finally {
      if (--this.inFlight === 0) clearInterval(this.heartbeat);
    }
  }

  async stop(): Promise<void> {
    const isRunning = this.child.exitCode === null && this.child.signalCode === null;
    if (isRunning) await this.channel?.send(SHUTDOWN, new Uint8Array(), 1000).catch(() => undefined);
    this.child.kill('SIGKILL');
    await this.ended;
  }
}
