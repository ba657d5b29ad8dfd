import type { Env, Workdir } from '../../../workdir';
import type { Profiles } from './profiles';
import type { RoleSettings } from './roles';
import { senderFor, type SenderSettings } from './sender';
import type { Credentials } from './service';

export interface CredentialSettings {
  readonly accessKey?: string | undefined;
  readonly secretKey?: string | undefined;
  readonly token?: string | undefined;
  readonly profile?: string | undefined;
  /** Assumed in turn, each with the credentials of the one before. */
  readonly assumeRoles?: readonly RoleSettings[] | undefined;
  readonly webIdentity?: RoleSettings | undefined;
  readonly skipMetadataApi?: boolean | undefined;
}

/** All that a search for credentials goes by. */
export interface Seeker {
  readonly settings: CredentialSettings;
  readonly workdir: Workdir;
  readonly profiles: Profiles;
  /** Calls for a role go the way of all others. */
  readonly transport: Omit<SenderSettings, 'credentials'>;
}

export type Source = () => Promise<Credentials>;

export const keysOf = (accessKeyId?: string, secretAccessKey?: string, token?: string): Credentials | undefined =>
  accessKeyId && secretAccessKey ? { accessKeyId, secretAccessKey, sessionToken: token || undefined } : undefined;

export const keysIn = (env: Env): Credentials | undefined =>
  keysOf(
    env.AWS_ACCESS_KEY_ID || env.AWS_ACCESS_KEY,
    env.AWS_SECRET_ACCESS_KEY || env.AWS_SECRET_KEY,
    env.AWS_SESSION_TOKEN,
  );

export async function assumed(role: RoleSettings, credentials: Source, { transport }: Seeker): Promise<Credentials> {
  return (await import('./roles')).assumeRole(role, senderFor({ ...transport, credentials }));
}

export async function withWebIdentity(role: RoleSettings, { transport, workdir }: Seeker): Promise<Credentials> {
  // The call is not signed.
  const credentials: Source = async () => ({ accessKeyId: '', secretAccessKey: '' });
  return (await import('./roles')).assumeRoleWithWebIdentity(role, workdir, senderFor({ ...transport, credentials }));
}
