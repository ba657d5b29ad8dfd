import { MINUTE } from '../../../language/values/time';
import { ProviderError } from '../../provider';
import type { RoleSettings } from './roles';
import { senderFor, type SenderSettings } from './sender';
import type { Credentials } from './service';

/** In place of the shared credentials and configuration files in the home folder. */
export interface SharedFiles {
  readonly filepath?: string | undefined;
  readonly configFilepath?: string | undefined;
}

export interface CredentialSettings {
  readonly files?: SharedFiles | undefined;
  readonly accessKey?: string | undefined;
  readonly secretKey?: string | undefined;
  readonly token?: string | undefined;
  /** Assumed in turn, each with the credentials of the one before. */
  readonly assumeRoles?: readonly RoleSettings[] | undefined;
  readonly webIdentity?: RoleSettings | undefined;
  readonly skipMetadataApi?: boolean | undefined;
}

type Source = () => Promise<Credentials>;
type Transport = Omit<SenderSettings, 'credentials'>;

/** Asks once for all callers, and again shortly before the answer expires. */
function shared(source: Source): Source {
  let answer: Promise<Credentials> | undefined;
  let renewAt = Infinity;
  return () => {
    if (!answer || Date.now() > renewAt) {
      renewAt = Infinity;
      answer = source();
      answer.then(
        ({ expiration }) => (renewAt = (expiration?.getTime() ?? Infinity) - 5 * MINUTE),
        () => (renewAt = 0),
      );
    }
    return answer;
  };
}

function givenKeys(settings: CredentialSettings, profile: string | undefined): Credentials | undefined {
  const { env } = process;
  const [accessKeyId, secretAccessKey, sessionToken] =
    settings.accessKey || profile
      ? [settings.accessKey, settings.secretKey, settings.token]
      : [env.AWS_ACCESS_KEY_ID, env.AWS_SECRET_ACCESS_KEY, env.AWS_SESSION_TOKEN];
  if (!accessKeyId || !secretAccessKey) return undefined;
  return { accessKeyId, secretAccessKey, sessionToken: sessionToken || undefined };
}

async function lookUp(settings: CredentialSettings, transport: Transport): Promise<Credentials> {
  const { credentialChain } = await import('./chain');
  return credentialChain(transport, settings)().catch((error: Error) => {
    const remedy =
      'Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or name a profile with AWS_PROFILE or the profile argument ' +
      '(for single sign-on, run `aws sso login` first).';
    throw new ProviderError('No AWS credentials', `${remedy}\nThe last place tried said: ${error.message}`);
  });
}

/** In the official provider's order: keys in the settings, a profile in the settings, keys in the environment, the rest. */
export function credentialsFrom(settings: CredentialSettings, transport: Transport): Source {
  const { webIdentity, assumeRoles = [] } = settings;
  const keys: Source = async () => givenKeys(settings, transport.profile) ?? lookUp(settings, transport);
  const step = (how: 'assumeRole' | 'assumeRoleWithWebIdentity', role: RoleSettings, credentials: Source): Source =>
    shared(async () => (await import('./roles'))[how](role, senderFor({ ...transport, credentials })));
  const first = webIdentity ? step('assumeRoleWithWebIdentity', webIdentity, keys) : shared(keys);
  return assumeRoles.filter((role) => role.role_arn).reduce((source, role) => step('assumeRole', role, source), first);
}
