// One source of credentials is chosen by what is set. If it fails, no other is tried: that may be another account.
import { MINUTE } from '../../../language/values/time';
import type { Workdir } from '../../../workdir';
import { ProviderError } from '../../provider';
import type { RoleSettings } from '../settings';
import { expandPath } from './environment';
import { refuseCredentials } from './errors';
import { assumed, keysIn, keysOf, type Seeker, type Source, withWebIdentity } from './seeker';
import type { Credentials } from './service';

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

/** The environment fills what the block leaves out. */
function completed(role: RoleSettings, workdir: Workdir): RoleSettings {
  const { env } = workdir;
  const { web_identity_token: token, web_identity_token_file: file } = role;
  return {
    ...role,
    role_arn: role.role_arn || env.AWS_ROLE_ARN,
    session_name: role.session_name || env.AWS_ROLE_SESSION_NAME,
    web_identity_token_file: file ? expandPath(file, workdir) : token ? undefined : env.AWS_WEB_IDENTITY_TOKEN_FILE,
    web_identity_token: token || (file ? undefined : env.TF_AWS_WEB_IDENTITY_TOKEN),
  };
}

/** In the official provider's order. */
async function firstCredentials(seeker: Seeker): Promise<Credentials> {
  const { settings, workdir, profiles } = seeker;
  const { access_key: accessKey, secret_key: secretKey, token, profile } = settings;
  const { assume_role_with_web_identity: webIdentity } = settings;
  if (accessKey || secretKey || token) {
    const detail = 'Where access_key, secret_key or token is set, neither of the first two may be empty.';
    return keysOf(accessKey, secretKey, token) ?? refuseCredentials(detail);
  }
  if (webIdentity) return withWebIdentity(completed(webIdentity, workdir), seeker);
  const keys = profile ? undefined : keysIn(workdir.env);
  if (keys) return keys;
  if (!profile && workdir.env.AWS_WEB_IDENTITY_TOKEN_FILE)
    return withWebIdentity({ ...completed({}, workdir), web_identity_token: undefined }, seeker);
  return (await import('./sources')).ofProfile(profiles.name, seeker);
}

export function credentialsFrom(seeker: Seeker): Source {
  const { assume_role: roles = [] } = seeker.settings;
  if (roles.some((role) => !role.role_arn))
    throw new ProviderError('Missing role', 'Give each assume_role a role_arn, or take it out.', ['assume_role']);
  return roles.reduce<Source>(
    (source, role) => shared(() => assumed(role, source, seeker)),
    shared(() => firstCredentials(seeker)),
  );
}
