// What a profile, a container or an instance gives. Loaded only when no keys were given.
import { exec } from 'node:child_process';
import { promisify } from 'node:util';
import { SSOClient } from '@aws-sdk/client-sso';
import { fromHttp, fromInstanceMetadata, fromLoginCredentials, fromSSO } from '@aws-sdk/credential-providers';
import { ifPossible } from '../../../if-possible';
import type { Workdir } from '../../../workdir';
import { ProviderError } from '../../provider';
import { isTrue } from './environment';
import { refuseCredentials } from './errors';
import { assumed, keysIn, keysOf, type Seeker, withWebIdentity } from './seeker';
import type { Credentials } from './service';

const REMEDY =
  'Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or name a profile with AWS_PROFILE or the profile argument.';

async function asked(what: string, source: () => Promise<Credentials>, remedy = ''): Promise<Credentials> {
  try {
    return await source();
  } catch (thrown) {
    if (thrown instanceof ProviderError) throw thrown;
    refuseCredentials(`${what} failed: ${(thrown as Error).message.trim()}${remedy && `\n${remedy}`}`);
  }
}

function ofContainer({ workdir }: Seeker): Promise<Credentials> {
  const { env } = workdir;
  const { AWS_CONTAINER_CREDENTIALS_RELATIVE_URI: relative, AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE: tokenFile } = env;
  // The SDK writes to the console when it is given both of a pair.
  const options = {
    awsContainerCredentialsRelativeUri: relative ?? '',
    awsContainerCredentialsFullUri: relative ? '' : (env.AWS_CONTAINER_CREDENTIALS_FULL_URI ?? ''),
    awsContainerAuthorizationTokenFile: workdir.path(tokenFile ?? ''),
    awsContainerAuthorizationToken: tokenFile ? '' : (env.AWS_CONTAINER_AUTHORIZATION_TOKEN ?? ''),
  };
  return asked("Asking for the container's role", () => fromHttp(options)());
}

async function ofInstance({ workdir: { env }, settings }: Seeker): Promise<Credentials> {
  if (settings.skip_metadata_api_check === 'true' || isTrue(env.AWS_EC2_METADATA_DISABLED)) refuseCredentials(REMEDY);
  if (env.AWS_METADATA_URL && !env.AWS_EC2_METADATA_SERVICE_ENDPOINT)
    refuseCredentials('tsiac does not implement AWS_METADATA_URL. Set AWS_EC2_METADATA_SERVICE_ENDPOINT instead.');
  return asked("Asking for an instance's role", fromInstanceMetadata({ maxRetries: 2 }), REMEDY);
}

/** The SDK would run it in the folder and the environment of the process. What it prints is never quoted. */
async function ofProcess(command: string, { folder: cwd, env }: Workdir): Promise<Credentials> {
  const { stdout } = await promisify(exec)(command, { cwd, env });
  const answer = Object(ifPossible(() => JSON.parse(stdout))) as Record<string, string | undefined>;
  const keys = Number(answer.Version) === 1 && keysOf(answer.AccessKeyId, answer.SecretAccessKey, answer.SessionToken);
  if (!keys) throw new Error('It must print a JSON object with Version 1, AccessKeyId and SecretAccessKey.');
  const expiration = answer.Expiration ? new Date(answer.Expiration) : undefined;
  if (expiration && expiration < new Date()) throw new Error('Its credentials have expired.');
  return { ...keys, expiration };
}

async function ofNamedSource(source: string, profile: string, seeker: Seeker): Promise<Credentials> {
  if (source === 'EcsContainer') return ofContainer(seeker);
  if (source === 'Ec2InstanceMetadata') return ofInstance(seeker);
  if (source === 'Environment')
    return (
      keysIn(seeker.workdir.env) ??
      refuseCredentials(`The profile "${profile}" takes its keys from the environment, which has none.`)
    );
  refuseCredentials(
    `credential_source in the profile "${profile}" must be Environment, Ec2InstanceMetadata or EcsContainer.`,
  );
}

/** What a profile gives without another profile, and before its role. */
async function ofItself(profile: string, seeker: Seeker): Promise<Credentials> {
  const { profiles, transport, workdir } = seeker;
  const section = profiles.section(profile) ?? {};
  const keys = keysOf(section.aws_access_key_id, section.aws_secret_access_key, section.aws_session_token);
  if (keys) return keys;
  if (section.credential_source) return ofNamedSource(section.credential_source, profile, seeker);
  const { requestHandler, endpointOf, region, useFipsEndpoint } = transport;
  const fromFile = (key: string): object => ({ ...profiles.fileOf(profile, key), profile });
  const signOn = ['sso_session', 'sso_start_url', 'sso_account_id', 'sso_role_name'].find((key) => section[key]);
  if (signOn) {
    const endpoint = endpointOf({ name: 'sso' });
    const ssoClient = new SSOClient({
      region: profiles.section(`sso-session.${section.sso_session}`)?.sso_region ?? section.sso_region,
      requestHandler,
      endpoint,
      useFipsEndpoint: !endpoint && useFipsEndpoint,
    });
    // The SDK declares its private copy of this client. `clientConfig` is for the other service, which renews the token.
    const source = fromSSO({ ...fromFile(signOn), ssoClient: ssoClient as never, clientConfig: { requestHandler } });
    return asked(`Single sign-on for the profile "${profile}"`, source);
  }
  if (section.login_session) {
    const source = fromLoginCredentials({ ...fromFile('login_session'), clientConfig: { requestHandler, region } });
    return asked(`The login of the profile "${profile}"`, source);
  }
  const { credential_process: command } = section;
  if (command) return asked(`credential_process of the profile "${profile}"`, () => ofProcess(command, workdir));
  if (section.aws_access_key_id || section.aws_secret_access_key)
    refuseCredentials(`The profile "${profile}" needs both aws_access_key_id and aws_secret_access_key.`);
  const isInContainer =
    workdir.env.AWS_CONTAINER_CREDENTIALS_RELATIVE_URI || workdir.env.AWS_CONTAINER_CREDENTIALS_FULL_URI;
  return isInContainer ? ofContainer(seeker) : ofInstance(seeker);
}

/** `via` are the profiles that led here by `source_profile`. */
export async function ofProfile(profile: string, seeker: Seeker, via: readonly string[] = []): Promise<Credentials> {
  const section = seeker.profiles.section(profile) ?? (profile === 'default' && via.length === 0 ? {} : undefined);
  if (!section) throw seeker.profiles.missing(profile);
  const { role_arn, source_profile: source, web_identity_token_file, role_session_name: session_name } = section;
  // Keys end a chain, whatever role stands beside them, so a profile may be its own source.
  if (via.length > 0 && section.aws_access_key_id) return ofItself(profile, seeker);
  if (via.includes(profile)) refuseCredentials(`source_profile leads in a circle: ${[...via, profile].join(', ')}.`);
  const needsRole = ['source_profile', 'credential_source', 'web_identity_token_file'].filter((key) => section[key]);
  if (needsRole.length > 1)
    refuseCredentials(`The profile "${profile}" may have only one of ${needsRole.join(' and ')}.`);
  if (!role_arn && needsRole[0])
    refuseCredentials(`The profile "${profile}" has ${needsRole[0]}, and so needs role_arn.`);
  if (!role_arn) return ofItself(profile, seeker);
  if (web_identity_token_file && !section.aws_access_key_id)
    return withWebIdentity({ role_arn, session_name, web_identity_token_file }, seeker);
  if (section.mfa_serial)
    refuseCredentials(
      `The profile "${profile}" needs an MFA code, which tsiac does not ask for. Use credential_process.`,
    );
  const base = await (source ? ofProfile(source, seeker, [...via, profile]) : ofItself(profile, seeker));
  const duration = Number(section.duration_seconds) > 0 ? `${Number(section.duration_seconds)}s` : undefined;
  return assumed({ role_arn, session_name, duration, external_id: section.external_id }, async () => base, seeker);
}
