import { DecryptCommand, EncryptCommand, type DecryptRequest } from '@aws-sdk/client-kms';
import { SECOND } from '../../../language/values/time';
import { map, string, type Field } from '../../native/fields';
import type { Aws } from '../context';

const LARGEST = 4096;

export const plaintext = (): Field<string, 'maybe'> =>
  string()
    .sensitive()
    .check((text) => (text && Buffer.byteLength(text) <= LARGEST ? undefined : `must be 1 to ${LARGEST} bytes long`));

export const encryptionContext = (): Field<Record<string, string>, 'maybe'> => map(string()).optional();

interface Sealing {
  readonly key_id: string;
  readonly context: Record<string, string> | undefined;
}

/** A key or an alias that was made a moment ago may not be found yet. A mistyped one should not take long to report. */
export const BRIEF_LAG = { retry: { NotFound: true }, retryFor: 10 * SECOND } as const;

/** The blob is base64. */
export async function encrypt(
  secret: string,
  { key_id, context }: Sealing,
  aws: Aws,
): Promise<{ blob: string; keyArn: string }> {
  const command = new EncryptCommand({ KeyId: key_id, Plaintext: Buffer.from(secret), EncryptionContext: context });
  const { CiphertextBlob, KeyId } = await aws.send(command, BRIEF_LAG);
  return { blob: Buffer.from(CiphertextBlob!).toString('base64'), keyArn: KeyId! };
}

export async function decrypt(base64: string, request: DecryptRequest, aws: Aws): Promise<string> {
  const { Plaintext } = await aws.send(
    new DecryptCommand({ ...request, CiphertextBlob: Buffer.from(base64, 'base64') }),
  );
  return Buffer.from(Plaintext ?? []).toString();
}
