import { string } from '../../native/fields';
import { awsDataSource } from '../data-source';
import { DENIED, unless } from '../session/errors';
import { BRIEF_LAG, encrypt, encryptionContext, plaintext } from './encryption';
import { describeKey, isAlias, kms } from './service';

export const ciphertextData = awsDataSource({
  service: kms,
  kind: 'stable',
  schema: {
    key_id: string().required(),
    plaintext: plaintext().required(),
    context: encryptionContext(),
    ciphertext_blob: string().computed(),
  },
  async fingerprint(config, aws) {
    const { key_id: KeyId } = config;
    // Only an alias can come to mean another key, so only an alias costs a call.
    if (!isAlias(KeyId)) return `${aws.region} ${KeyId}`;
    const described = await unless(DENIED, describeKey(KeyId, aws, BRIEF_LAG));
    // Terraform encrypts in every plan, and that answer names the key too.
    return `${aws.region} ${described?.Arn ?? (await encrypt(config.plaintext, config, aws)).keyArn}`;
  },
  async read(config, aws) {
    const { blob, keyArn } = await encrypt(config.plaintext, config, aws);
    return { id: keyArn, ciphertext_blob: blob };
  },
});
