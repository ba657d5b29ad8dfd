// From credential, endpoint and region settings to a sender. It knows nothing of resources.
import { state } from '@aws-sdk/core/client';
import type { Env } from '../../../workdir';
import { ProviderError, type ProviderHost } from '../../provider';
import type { Identity } from '../account/identity';
import { regionFault } from '../fields';
import type { SessionSettings } from '../settings';
import { credentialsFrom } from './credentials';
import { endpointsFrom } from './endpoints';
import { expandPath, isTrue } from './environment';
import { httpHandler } from './http';
import { loadProfiles, type Profiles } from './profiles';
import type { Seeker } from './seeker';
import { senderFor, type Send } from './sender';

type Host = Pick<ProviderHost, 'workdir' | 'trace'>;

export interface Session {
  readonly region: string;
  readonly send: Send;
  /** Asks STS, the first time only. */
  identity(): Promise<Identity>;
}

function regionOf(settings: SessionSettings, profiles: Profiles, env: Env): string {
  const region = settings.region || env.AWS_REGION || env.AWS_DEFAULT_REGION || profiles.setting('region');
  if (!region)
    throw new ProviderError(
      'No AWS region',
      'Set the region argument, or AWS_REGION, or a region in your AWS profile.',
    );
  const fault = settings.skip_region_validation ? undefined : regionFault(region);
  if (!fault) return region;
  const detail = `The region ${fault}. To use another name, set skip_region_validation.`;
  throw new ProviderError('Invalid AWS region', detail, ['region']);
}

function retriesIn(profiles: Profiles): number | undefined {
  const attempts = profiles.setting('max_attempts');
  if (attempts === undefined || /^\d+$/.test(attempts)) return Number(attempts) ? Number(attempts) - 1 : undefined;
  throw new ProviderError(
    'Invalid AWS setting',
    "AWS_MAX_ATTEMPTS, or the profile's max_attempts, must be a whole number.",
  );
}

async function transportOf(settings: SessionSettings, profiles: Profiles, host: Host): Promise<Seeker['transport']> {
  const { workdir, trace } = host;
  const { env } = workdir;
  const { custom_ca_bundle: bundle, endpoints = [] } = settings;
  const caBundle = bundle ? expandPath(bundle, workdir) : profiles.setting('ca_bundle');
  const urls = endpoints.flatMap((each) => Object.entries(each)).filter(([, url]) => url);
  return {
    region: regionOf(settings, profiles, env),
    stsRegion: settings.sts_region,
    endpointOf: endpointsFrom(Object.fromEntries(urls), profiles, env),
    useFipsEndpoint: settings.use_fips_endpoint || isTrue(profiles.setting('use_fips_endpoint')),
    useDualstackEndpoint: settings.use_dualstack_endpoint || isTrue(profiles.setting('use_dualstack_endpoint')),
    maxRetries: settings.max_retries ?? retriesIn(profiles),
    keepsPace: (settings.retry_mode || profiles.setting('retry_mode')) === 'standard',
    userAgent: env.TF_APPEND_USER_AGENT?.trim(),
    requestHandler: await httpHandler({ ...settings, custom_ca_bundle: caBundle }, workdir),
    trace,
  };
}

async function checkAccount(session: Session, settings: SessionSettings): Promise<void> {
  const { allowed_account_ids: allowed = [], forbidden_account_ids: forbidden = [] } = settings;
  if (allowed.length + forbidden.length === 0) return;
  const { account } = await session.identity();
  const isForbidden = forbidden.includes(account);
  if (!isForbidden && (allowed.length === 0 || allowed.includes(account))) return;
  const verdict = isForbidden ? 'is in forbidden_account_ids' : 'is not in allowed_account_ids';
  const detail = `The credentials belong to account ${account}, which ${verdict}. Use other credentials.`;
  throw new ProviderError('Wrong AWS account', detail);
}

export async function openSession(settings: SessionSettings, host: Host): Promise<Session> {
  // The SDK is pinned, so its warning that later releases need a later Node is not for our users.
  state.warningEmitted = true;
  const profiles = await loadProfiles(settings, host.workdir);
  const transport = await transportOf(settings, profiles, host);
  const credentials = credentialsFrom({ settings, workdir: host.workdir, profiles, transport });
  if (!settings.skip_credentials_validation) await credentials();
  const send = senderFor({ ...transport, credentials });
  let identity: Promise<Identity> | undefined;
  const session: Session = {
    region: transport.region,
    send,
    identity: () => (identity ??= import('../account/identity').then(({ askIdentity }) => askIdentity(send))),
  };
  await checkAccount(session, settings);
  return session;
}
