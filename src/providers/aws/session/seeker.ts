import type { Env, Workdir } from '../../../workdir';
import type { RoleSettings, SessionSettings } from '../settings';
import type { Profiles } from './profiles';
import { senderFor, type SenderSettings } from './sender';
import type { Credentials } from './service';

/** All that a search for credentials goes by. */
export interface Seeker {
  readonly settings: SessionSettings;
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
