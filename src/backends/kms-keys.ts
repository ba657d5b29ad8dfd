import { DecryptCommand, GenerateDataKeyCommand } from '@aws-sdk/client-kms';
import { cached } from '../maps';
import { kms } from '../providers/aws/kms/service';
import type { Send } from '../providers/aws/session/sender';
import { string, type Planned } from '../providers/native/fields';
import { AWS_ACCESS, connect } from './aws-access';
import type { KeyProvider } from '../state/encryption/methods';
import type { StateHost } from './backend';

export const KMS_FIELDS = {
  ...AWS_ACCESS,
  kms_key_id: string().required(),
  key_spec: string().required().oneOf('AES_128', 'AES_256'),
};

/** Each run that writes has a data key of its own, which is stored beside the data, encrypted by KMS. */
export function kmsKeys(settings: Planned<typeof KMS_FIELDS>, host: StateHost): KeyProvider {
  const { kms_key_id: KeyId, key_spec: KeySpec } = settings;
  const opened = new Map<string, Promise<Buffer>>();
  let session: Promise<Send> | undefined;
  const send: Send = async (service, command) => (await (session ??= connect(settings, host)))(service, command);
  return {
    async newKey() {
      const { Plaintext, CiphertextBlob } = await send(kms, new GenerateDataKeyCommand({ KeyId, KeySpec }));
      return {
        key: Buffer.from(Plaintext!),
        meta: { ciphertext_blob: Buffer.from(CiphertextBlob!).toString('base64') },
      };
    },
    oldKey: (meta) =>
      cached(opened, String(meta.ciphertext_blob), async (blob) => {
        const { Plaintext } = await send(
          kms,
          new DecryptCommand({ KeyId, CiphertextBlob: Buffer.from(blob, 'base64') }),
        );
        return Buffer.from(Plaintext!);
      }),
  };
}
