import { readFile } from 'node:fs/promises';
import { AssumeRoleCommand, AssumeRoleWithWebIdentityCommand, type AssumeRoleResponse } from '@aws-sdk/client-sts';
import { SECOND, millisecondsIn } from '../../../language/values/time';
import type { Workdir } from '../../../workdir';
import { sts } from '../account/service';
import type { RoleSettings } from '../settings';
import { toTagList } from '../tags';
import { refuseCredentials } from './errors';
import type { Send } from './sender';
import type { Credentials } from './service';

const sessionRequest = (role: RoleSettings): AssumeRoleCommand['input'] => ({
  RoleArn: role.role_arn,
  RoleSessionName: role.session_name || `tsiac-${Date.now()}`,
  DurationSeconds: role.duration ? Math.round(millisecondsIn(role.duration) / SECOND) : undefined,
  Policy: role.policy || undefined,
  PolicyArns: role.policy_arns?.length ? role.policy_arns.map((arn) => ({ arn })) : undefined,
});

const credentialsIn = ({ Credentials: given }: AssumeRoleResponse): Credentials => ({
  accessKeyId: given!.AccessKeyId!,
  secretAccessKey: given!.SecretAccessKey!,
  sessionToken: given!.SessionToken,
  expiration: given!.Expiration,
});

export async function assumeRole(role: RoleSettings, send: Send): Promise<Credentials> {
  const command = new AssumeRoleCommand({
    ...sessionRequest(role),
    ExternalId: role.external_id || undefined,
    SourceIdentity: role.source_identity || undefined,
    Tags: toTagList(role.tags),
    TransitiveTagKeys: role.transitive_tag_keys?.length ? role.transitive_tag_keys : undefined,
  });
  return credentialsIn(await send(sts, command));
}

export async function assumeRoleWithWebIdentity(
  role: RoleSettings,
  workdir: Workdir,
  send: Send,
): Promise<Credentials> {
  const { web_identity_token: token, web_identity_token_file: file } = role;
  if (!role.role_arn || !token === !file) {
    const detail =
      'A web identity needs role_arn (or AWS_ROLE_ARN), and exactly one of web_identity_token ' +
      '(or TF_AWS_WEB_IDENTITY_TOKEN) and web_identity_token_file (or AWS_WEB_IDENTITY_TOKEN_FILE).';
    refuseCredentials(detail);
  }
  const unreadable = ({ message }: Error): never =>
    refuseCredentials(`The web identity's token file cannot be read: ${workdir.shown(message)}`);
  const text = token || (await readFile(workdir.path(file!), 'utf8').catch(unreadable));
  const command = new AssumeRoleWithWebIdentityCommand({ ...sessionRequest(role), WebIdentityToken: text.trim() });
  return credentialsIn(await send(sts, command));
}
