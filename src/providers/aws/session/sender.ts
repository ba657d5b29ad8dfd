// Sends one call, and sends it again where that is both safe and likely to help.
import { isThrottlingError, isTransientError } from '@smithy/core/retry';
import { SECOND } from '../../../language/values/time';
import { cached, whileRunning } from '../../../maps';
import { ProviderError } from '../../provider';
import { backOff } from './back-off';
import type { EndpointOf } from './endpoints';
import { AwsError } from './errors';
import { AdaptiveLimit } from './limit';
import type { Client, ClientSettings, Command, Service } from './service';
import { appendToUserAgent } from './user-agent';

export interface SenderSettings extends Omit<
  ClientSettings,
  'endpoint' | 'maxAttempts' | 'ignoreConfiguredEndpointUrls'
> {
  readonly endpointOf: EndpointOf;
  /** Added to each call's User-Agent. */
  readonly userAgent?: string | undefined;
  readonly stsRegion?: string | undefined;
  readonly maxRetries?: number | undefined;
  /** Throttling does not lower the number of calls in flight. */
  readonly keepsPace?: boolean | undefined;
  trace(line: string): void;
}

interface SendOptions {
  readonly region?: string | undefined;
  /** Stops the wait between two attempts. */
  readonly signal?: AbortSignal | undefined;
  /** A second arrival would make a second object, so the call is sent again only after a clear refusal. */
  readonly once?: boolean | undefined;
}

export type Send = <Output>(service: Service, command: Command<Output>, options?: SendOptions) => Promise<Output>;

type SdkError = Parameters<typeof isTransientError>[0] & { code?: string };

/** The calls to one service in one region. */
interface Channel {
  readonly client: Client;
  readonly limit: AdaptiveLimit;
  readonly readsInFlight: Map<string, Promise<unknown>>;
}

const NEVER_CONNECTED = ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'EHOSTUNREACH', 'ENETUNREACH'];
const READS = /^(Get|List|Describe)/;
const CHANGES_NOTHING = /^(Get|List|Describe|Encrypt|Decrypt|AssumeRole)/;
const DEFAULT_RETRIES = { throttled: 25, unanswered: 10, unreachable: 3, quota: 3, refused: 0 };

function kindOf(error: SdkError): keyof typeof DEFAULT_RETRIES {
  // The SDK counts this as throttling, but it mostly means a quota, which waiting does not lift.
  if (error.name === 'LimitExceededException' && !/rate exceeded/i.test(error.message)) return 'quota';
  if (isThrottlingError(error)) return 'throttled';
  if (NEVER_CONNECTED.includes(error.code ?? '')) return 'unreachable';
  return isTransientError(error) ? 'unanswered' : 'refused';
}

// The bundle numbers classes that share a name.
const actionOf = (command: Command<unknown>): string => command.constructor.name.replace(/Command\d*$/, '');

export function senderFor(settings: SenderSettings): Send {
  const { endpointOf, userAgent, stsRegion, maxRetries, keepsPace, trace, ...shared } = settings;
  const channels = new Map<string, Channel>();

  function channelTo(service: Service, region: string): Channel {
    return cached(channels, `${service.name} ${region}`, () => {
      const endpoint = endpointOf(service);
      // The SDK refuses to combine these with an endpoint that was given.
      const asGiven = endpoint && { useFipsEndpoint: false, useDualstackEndpoint: false };
      const client = service.client({
        ...shared,
        ...asGiven,
        region,
        endpoint,
        ignoreConfiguredEndpointUrls: true,
        maxAttempts: 1,
      });
      return { client, limit: new AdaptiveLimit(), readsInFlight: new Map() };
    });
  }

  async function deliver(
    { client, limit }: Channel,
    call: string,
    command: Command<unknown>,
    { once, signal }: SendOptions,
  ): Promise<unknown> {
    let inDoubt = false;
    for (let attempt = 0; ; attempt++) {
      const start = Date.now();
      try {
        const output = await limit.run(
          async () => client.send(command as never),
          (error) => !keepsPace && kindOf(error as SdkError) === 'throttled',
        );
        trace(`aws ${call}: ok in ${Date.now() - start} ms`);
        return output;
      } catch (thrown) {
        if (thrown instanceof ProviderError) throw thrown;
        const error = thrown as SdkError;
        const [kind, code] = [kindOf(error), error.$metadata?.httpStatusCode ? error.name : (error.code ?? error.name)];
        trace(`aws ${call}: ${code} in ${Date.now() - start} ms`);
        inDoubt ||= kind === 'unanswered' && !CHANGES_NOTHING.test(actionOf(command));
        const retries = kind === 'refused' || (once && inDoubt) ? 0 : (maxRetries ?? DEFAULT_RETRIES[kind]);
        if (attempt >= retries) throw new AwsError(call, code, error.message, inDoubt, error.$metadata?.httpStatusCode);
        await backOff(attempt, 20 * SECOND, signal);
      }
    }
  }

  return <Output>(service: Service, command: Command<Output>, options: SendOptions = {}) => {
    const channel = channelTo(service, (service.name === 'sts' && stsRegion) || (options.region ?? shared.region));
    const { readsInFlight } = channel;
    if (userAgent) appendToUserAgent(command, 'environment', [userAgent]);
    const call = `${service.name}:${actionOf(command)}`;
    const send = (): Promise<Output> => deliver(channel, call, command, options) as Promise<Output>;
    // A read that began before a write ended must not answer for one that begins after it.
    if (!READS.test(actionOf(command))) return send().finally(() => readsInFlight.clear());
    // A body is a stream, which only one caller can read.
    if (call === 's3:GetObject') return send();
    return whileRunning(readsInFlight, call + JSON.stringify(command.input), send) as Promise<Output>;
  };
}
