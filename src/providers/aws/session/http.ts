import type { Agent } from 'node:https';
import { NodeHttpHandler } from '@smithy/node-http-handler';
import { MINUTE, SECOND } from '../../../language/values/time';

// The sender bounds the calls in flight. A second queue here would count towards the connection timeout.
const AGENT = { keepAlive: true, maxSockets: Infinity };

function handlerWith(httpsAgent: Agent | typeof AGENT): NodeHttpHandler {
  return new NodeHttpHandler({
    httpAgent: AGENT,
    httpsAgent,
    connectionTimeout: 10 * SECOND,
    socketTimeout: 2 * MINUTE,
    // Long enough to upload a function's package on a slow line.
    requestTimeout: 15 * MINUTE,
    throwOnRequestTimeout: true,
  });
}

/** Keeps connections alive, and follows `HTTPS_PROXY` and `NO_PROXY`. */
export async function httpHandler(): Promise<NodeHttpHandler> {
  const direct = handlerWith(AGENT);
  const proxy = process.env.https_proxy || process.env.HTTPS_PROXY;
  if (!proxy) return direct;
  const { HttpsProxyAgent } = await import('https-proxy-agent');
  const { getProxyForUrl } = require('proxy-from-env') as typeof import('proxy-from-env');
  const proxied = handlerWith(new HttpsProxyAgent(proxy.includes('://') ? proxy : `http://${proxy}`, AGENT));
  const sendDirectly = direct.handle.bind(direct);
  direct.handle = (request, options) =>
    request.protocol === 'https:' && getProxyForUrl(`https://${request.hostname}:${request.port ?? 443}`)
      ? proxied.handle(request, options)
      : sendDirectly(request, options);
  return direct;
}
