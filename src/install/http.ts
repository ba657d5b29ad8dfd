import { setTimeout as sleep } from 'node:timers/promises';
import { EnvHttpProxyAgent, fetch, type Dispatcher, type Response } from 'undici';
import { cached } from '../maps';
import type { Env } from '../workdir';
import { parseSource, type Source } from './modules/address';
import type { CliConfiguration } from './cli-configuration';

const DEFAULT_RETRIES = 2;
const DEFAULT_TIMEOUT_S = 60;
const LONGEST_WAIT_S = 30;

/** No status means that the connection failed. */
export class RequestError extends Error {
  constructor(
    message: string,
    readonly status?: number,
    readonly waitSeconds?: number,
  ) {
    super(message);
  }
}

export interface Request<T> {
  readonly url: URL;
  readonly token?: string | undefined;
  /** The variable that says how often to try again, if it is not that of a registry. */
  readonly retriesFrom?: string;
  /** Takes the whole body. It is called afresh for each try. */
  read(response: Response): Promise<T>;
}

function proxyIn(env: Env, name: string): string {
  const written = (env[name] || env[name.toLowerCase()] || '').trim();
  const proxy = !written || written.includes('://') ? written : `http://${written}`;
  if (proxy && !URL.canParse(proxy)) throw new Error(`${name} must be a URL, or a host and a port.`);
  return proxy;
}

const dispatchers = new WeakMap<Env, Dispatcher>();

function dispatcherFor(env: Env): Dispatcher {
  const timeout = 1000 * (Number(/^\d+$/.exec(env.TF_REGISTRY_CLIENT_TIMEOUT ?? '')) || DEFAULT_TIMEOUT_S);
  return new EnvHttpProxyAgent({
    httpProxy: proxyIn(env, 'HTTP_PROXY'),
    httpsProxy: proxyIn(env, 'HTTPS_PROXY'),
    noProxy: env.NO_PROXY || env.no_proxy || '',
    headersTimeout: timeout,
    bodyTimeout: timeout,
  });
}

async function tryOnce<T>(env: Env, { url: given, token, read }: Request<T>): Promise<T> {
  const dispatcher = cached(dispatchers, env, dispatcherFor);
  const url = new URL(given);
  const login = url.username && Buffer.from(decodeURIComponent(`${url.username}:${url.password}`)).toString('base64');
  url.username = url.password = '';
  const authorization = token ? `Bearer ${token.trim()}` : login && `Basic ${login}`;
  // The library's own refusal would quote the header.
  if (/[^ -~]/.test(authorization)) throw new Error(`The token for ${url.host} holds a character that no token has.`);
  const headers = { 'user-agent': 'tsiac', ...(authorization && { authorization }) };
  try {
    const response = await fetch(url, { dispatcher, headers });
    if (response.ok) return await read(response);
    await response.body?.cancel();
    const { status } = response;
    const remedy = [401, 403].includes(status)
      ? 'Check the credentials for this host'
      : isPassing(status)
        ? 'Try again later'
        : 'Check the source';
    const wait = Number(response.headers.get('retry-after'));
    throw new RequestError(`${url.origin}${url.pathname} answered with status ${status}. ${remedy}.`, status, wait);
  } catch (thrown) {
    // Only the library gives a cause: for no connection, and for a body that broke off.
    const cause = (thrown as Error).cause as NodeJS.ErrnoException | undefined;
    throw cause ? new RequestError(`${url.host} could not be reached: ${cause.message || cause.code}.`) : thrown;
  }
}

const isPassing = (status: number | undefined): boolean =>
  !status || status === 429 || (status >= 500 && status !== 501);

/** Follows redirects, without the credentials once they leave the origin. Throws unless a try ends in success. */
export async function get<T>({ workdir: { env } }: CliConfiguration, request: Request<T>): Promise<T> {
  const asked = /^\d+$/.exec(env[request.retriesFrom ?? 'TF_REGISTRY_DISCOVERY_RETRY'] ?? '');
  for (let retries = 0; ; retries++) {
    try {
      return await tryOnce(env, request);
    } catch (thrown) {
      if (!(thrown instanceof RequestError) || !isPassing(thrown.status)) throw thrown;
      if (retries === Number(asked ?? DEFAULT_RETRIES)) throw thrown;
      await sleep(1000 * Math.min(thrown.waitSeconds || 2 ** retries / 2, LONGEST_WAIT_S));
    }
  }
}

/** Where a server says that a package is. A path is relative to the URL that was asked, never to this machine. */
export function sourceNamedBy(location: string, asked: URL): Source {
  const source = parseSource(/^\.{0,2}\//.test(location) ? new URL(location, asked).href : location);
  if (source.kind === 'archive' && source.url.protocol === 'file:') throw new Error('The server named a local file.');
  return source;
}
