import { readFileSync } from 'node:fs';
import type { Agent, AgentOptions } from 'node:https';
import { NodeHttpHandler } from '@smithy/node-http-handler';
import { MINUTE, SECOND } from '../../../language/values/time';
import type { Workdir } from '../../../workdir';
import { ProviderError } from '../../provider';
import type { SessionSettings } from '../settings';
import { proxyChoice } from './proxy';

function certificatesIn(path: string, workdir: Workdir): string {
  try {
    const text = readFileSync(workdir.path(path), 'utf8');
    if (text.includes('-----BEGIN CERTIFICATE-----')) return text;
    throw new Error(`${path} holds no PEM certificate`);
  } catch (thrown) {
    const detail = `${workdir.shown((thrown as Error).message)}. Check custom_ca_bundle, AWS_CA_BUNDLE and the profile's ca_bundle.`;
    throw new ProviderError('Cannot read the CA bundle', detail);
  }
}

export async function httpHandler(settings: SessionSettings, workdir: Workdir): Promise<NodeHttpHandler> {
  const options = {
    keepAlive: true,
    // The sender bounds the calls in flight. A second queue here would count towards the connection timeout.
    maxSockets: Infinity,
    // These are trusted in place of the usual ones.
    ...(settings.custom_ca_bundle && { ca: certificatesIn(settings.custom_ca_bundle, workdir) }),
    ...(settings.insecure && { rejectUnauthorized: false }),
  };
  const getProxyForUrl = proxyChoice(settings, workdir.env);
  async function agentFor(protocol: 'http:' | 'https:'): Promise<Agent | AgentOptions> {
    if (!getProxyForUrl) return options;
    // Unless it is told its protocol, the agent makes and searches several stack traces for each request.
    const told = { ...options, getProxyForUrl, secureEndpoint: protocol === 'https:' };
    return Object.assign(new (await import('proxy-agent')).ProxyAgent(told), { protocol });
  }
  return new NodeHttpHandler({
    httpAgent: await agentFor('http:'),
    httpsAgent: await agentFor('https:'),
    connectionTimeout: 10 * SECOND,
    socketTimeout: 2 * MINUTE,
    // Long enough to upload a function's package on a slow line.
    requestTimeout: 15 * MINUTE,
    throwOnRequestTimeout: true,
  });
}
