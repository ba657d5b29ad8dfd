import { readFile } from 'node:fs/promises';
import { AssumeRoleCommand, AssumeRoleWithWebIdentityCommand, type AssumeRoleResponse } from '@aws-sdk/client-sts';
import { SECOND, millisecondsIn } from '../../../language/values/time';
import { ProviderError } from '../../provider';
import { sts } from '../account/service';
import { toTagList } from '../tags';
import type { Send } from './sender';
import type { Credentials } from './service';

/** Named as in the `assume_role` and `assume_role_with_web_identity` blocks. */
export interface RoleSettings {
  readonly role_arn?: string | undefined;
  readonly session_name?: string | undefined;
  readonly duration?: string | undefined;
  readonly policy?: string | undefined;
  readonly policy_arns?: readonly string[] | undefined;
  readonly external_id?: string | undefined;
  readonly source_identity?: string | undefined;
  readonly tags?: Readonly<Record<string, string>> | undefined;
  readonly transitive_tag_keys?: string[] | undefined;
  readonly web_identity_token?: string | undefined;
  readonly web_identity_token_file?: string | undefined;
}

type SessionRequest = Pick<
  AssumeRoleCommand['input'],
  'RoleArn' | 'RoleSessionName' | 'DurationSeconds' | 'Policy' | 'PolicyArns'
>;

const sessionRequest = (role: RoleSettings): SessionRequest => ({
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

export async function assumeRoleWithWebIdentity(role: RoleSettings, send: Send): Promise<Credentials> {
  const { env } = process;
  const file = role.web_identity_token_file || env.AWS_WEB_IDENTITY_TOKEN_FILE;
  const WebIdentityToken = role.web_identity_token || (file && (await readFile(file, 'utf8')).trim());
  const role_arn = role.role_arn || env.AWS_ROLE_ARN;
  if (!WebIdentityToken || !role_arn) {
    const detail = 'assume_role_with_web_identity needs role_arn, and web_identity_token or web_identity_token_file.';
    throw new ProviderError('No AWS credentials', detail);
  }
  const request = sessionRequest({ ...role, role_arn, session_name: role.session_name || env.AWS_ROLE_SESSION_NAME });
  return credentialsIn(await send(sts, new AssumeRoleWithWebIdentityCommand({ ...request, WebIdentityToken })));
}
