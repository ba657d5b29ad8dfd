// From credential, endpoint and region settings to a sender. It knows nothing of resources.
import { NODE_REGION_CONFIG_FILE_OPTIONS, NODE_REGION_CONFIG_OPTIONS, loadConfig } from '@smithy/core/config';
import { ProviderError } from '../../provider';
import type { Identity } from '../account/identity';
import { regionFault } from '../fields';
import { credentialsFrom, type CredentialSettings, type SharedFiles } from './credentials';
import { httpHandler } from './http';
import { senderFor, type Send, type SenderSettings } from './sender';

export interface SessionSettings
  extends CredentialSettings, Omit<SenderSettings, 'region' | 'profile' | 'credentials' | 'requestHandler' | 'trace'> {
  readonly region?: string | undefined;
  readonly profile?: string | undefined;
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

async function defaultRegion(profile: string | undefined, files: SharedFiles | undefined): Promise<string> {
  const environmentVariableSelector = (env: NodeJS.ProcessEnv): string | undefined =>
    env.AWS_REGION || env.AWS_DEFAULT_REGION || undefined;
  const region = await loadConfig(
    { ...NODE_REGION_CONFIG_OPTIONS, environmentVariableSelector, default: '' },
    { ...NODE_REGION_CONFIG_FILE_OPTIONS, ...files, profile },
  )();
  if (region) return region;
  throw new ProviderError('No AWS region', 'Set the region argument, or AWS_REGION, or a region in your AWS profile.');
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

export async function openSession(settings: SessionSettings, trace: (line: string) => void): Promise<Session> {
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';
  const { endpoints, stsRegion, maxRetries, keepsPace, useFipsEndpoint, useDualstackEndpoint } = settings;
  const routing = { endpoints, stsRegion, useFipsEndpoint, useDualstackEndpoint };
  const profile = settings.profile || undefined;
  const region = settings.region || (await defaultRegion(profile, settings.files));
  const fault = settings.skipRegionCheck ? undefined : regionFault(region);
  if (fault) {
    const detail = `The region ${fault}. To use another name, set skip_region_validation.`;
    throw new ProviderError('Invalid AWS region', detail, ['region']);
  }
  const transport = { ...routing, region, profile, maxRetries, keepsPace, trace, requestHandler: await httpHandler() };
  const credentials = credentialsFrom(settings, transport);
  if (!settings.skipCredentialsCheck) await credentials();
  const send = senderFor({ ...transport, credentials });
  let identity: Promise<Identity> | undefined;
  const session: Session = {
    region,
    send,
    identity: () => (identity ??= import('../account/identity').then(({ askIdentity }) => askIdentity(send))),
  };
  await checkAccount(session, settings);
  return session;
}
