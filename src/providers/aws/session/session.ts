// From credential, endpoint and region settings to a sender. It knows nothing of resources.
import { state } from '@aws-sdk/core/client';
import type { Env } from '../../../workdir';
import { ProviderError, type ProviderHost } from '../../provider';
import type { Identity } from '../account/identity';
import { regionFault } from '../fields';
import { credentialsFrom } from './credentials';
import { endpointsFrom } from './endpoints';
import { expandPath, isTrue } from './environment';
import { httpHandler, type HttpSettings } from './http';
import { loadProfiles, type Profiles, type ProfileSettings } from './profiles';
import type { CredentialSettings, Seeker } from './seeker';
import { senderFor, type Send } from './sender';

type Host = Pick<ProviderHost, 'workdir' | 'trace'>;

/** What a block says. The environment, and then the profile, fill what it leaves out. */
export interface SessionSettings extends CredentialSettings, ProfileSettings, HttpSettings {
  readonly region?: string | undefined;
  readonly stsRegion?: string | undefined;
  /** By a service's name. */
  readonly endpoints?: Readonly<Record<string, string | undefined>> | undefined;
  readonly useFipsEndpoint?: boolean | undefined;
  readonly useDualstackEndpoint?: boolean | undefined;
  readonly maxRetries?: number | undefined;
  readonly retryMode?: string | undefined;
  readonly skipRegionCheck?: boolean | undefined;
  /** Look for credentials only when a call needs them. */
  readonly skipCredentialsCheck?: boolean | undefined;
  readonly allowedAccounts?: readonly string[] | undefined;
  readonly forbiddenAccounts?: readonly string[] | undefined;
}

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
  const fault = settings.skipRegionCheck ? undefined : regionFault(region);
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
  const caBundle = settings.caBundle ? expandPath(settings.caBundle, workdir) : profiles.setting('ca_bundle');
  return {
    region: regionOf(settings, profiles, env),
    stsRegion: settings.stsRegion,
    endpointOf: endpointsFrom(settings.endpoints ?? {}, profiles, env),
    useFipsEndpoint: settings.useFipsEndpoint || isTrue(profiles.setting('use_fips_endpoint')),
    useDualstackEndpoint: settings.useDualstackEndpoint || isTrue(profiles.setting('use_dualstack_endpoint')),
    maxRetries: settings.maxRetries ?? retriesIn(profiles),
    keepsPace: (settings.retryMode || profiles.setting('retry_mode')) === 'standard',
    userAgent: env.TF_APPEND_USER_AGENT?.trim(),
    requestHandler: await httpHandler({ ...settings, caBundle }, workdir),
    trace,
  };
}

async function checkAccount(session: Session, settings: SessionSettings): Promise<void> {
  const { allowedAccounts = [], forbiddenAccounts = [] } = settings;
  if (allowedAccounts.length + forbiddenAccounts.length === 0) return;
  const { account } = await session.identity();
  const isForbidden = forbiddenAccounts.includes(account);
  if (!isForbidden && (allowedAccounts.length === 0 || allowedAccounts.includes(account))) return;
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
  if (!settings.skipCredentialsCheck) await credentials();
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
