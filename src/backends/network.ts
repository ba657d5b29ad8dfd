// How a backend reaches an HTTP server: through the proxies, and with the certificates, that Terraform would use.
import { type Agent, type IncomingHttpHeaders, type IncomingMessage, request as overHttp } from 'node:http';
import { request as overHttps } from 'node:https';
import { buffer } from 'node:stream/consumers';
import { type ConnectionOptions, createSecureContext } from 'node:tls';
import { ProxyAgent } from 'proxy-agent';
import { MINUTE } from '../language/values/time';
import { proxyChoice } from '../providers/aws/session/proxy';
import type { Workdir } from '../workdir';
import { trusted } from './certificates';

export function agentFor(workdir: Workdir, given: ConnectionOptions = {}): Agent {
  const { ca, cert, key, rejectUnauthorized = true } = { ...trusted(workdir), ...given };
  // A context is made once, since reading all the roots takes longer than a request.
  const tls = { secureContext: createSecureContext({ ca, cert, key }), rejectUnauthorized };
  return new ProxyAgent({ ...tls, keepAlive: true, getProxyForUrl: proxyChoice({}, workdir.env) ?? (() => '') });
}

export interface Request {
  readonly method?: string;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: string | undefined;
}

export interface Answer {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly text: string;
}

/** Whether another try may end otherwise. */
export const isPassing = (status: number): boolean => status === 429 || (status >= 500 && status !== 501);

/** One try, which follows no redirect. Throws only if no whole answer came. */
export async function send(agent: Agent, url: URL, { method = 'GET', headers, body }: Request = {}): Promise<Answer> {
  const length = body !== undefined && { 'content-length': Buffer.byteLength(body) };
  const options = { agent, method, headers: { 'user-agent': 'tsiac', ...headers, ...length }, timeout: 2 * MINUTE };
  try {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const request = (url.protocol === 'https:' ? overHttps : overHttp)(url, options, resolve);
      request.on('timeout', () => request.destroy(new Error('it stayed silent')));
      request.on('error', reject).end(body);
    });
    return { status: response.statusCode!, headers: response.headers, text: (await buffer(response)).toString() };
  } catch (thrown) {
    const { message, code } = thrown as NodeJS.ErrnoException;
    throw new Error(`${url.host} could not be reached: ${(message || code)?.trim().replace(/\.$/, '')}.`);
  }
}
