import { string, type Stored } from '../../native/fields';
import type { Notes } from '../../native/resource';
import type { Aws } from '../context';
import { fixed, identifier } from '../fields';
import { awsResource } from '../resource';
import { AwsError, unless } from '../session/errors';
import { digestOf, isDigestOf } from './digest';
import { decrypt, encrypt, encryptionContext, plaintext } from './encryption';
import { describeKey, isAlias, kms, sameKey } from './service';

const schema = {
  key_id: identifier().equivalentWhen('same key, by ID and by ARN', sameKey),
  plaintext: plaintext().optional().forcesReplacement(),
  plaintext_wo: plaintext().writeOnly(),
  plaintext_wo_version: string().optional().forcesReplacement(),
  context: encryptionContext().forcesReplacement(),
  ciphertext_blob: fixed(),
};

/** Whether the secret is another than the one that was encrypted. */
async function isNew(secret: string, prior: Stored<typeof schema>, aws: Aws, { memo }: Notes): Promise<boolean> {
  if (typeof memo.digest === 'string') return !(await isDigestOf(secret, memo.digest));
  try {
    if (secret !== (await decrypt(prior.ciphertext_blob, { EncryptionContext: prior.context }, aws))) return true;
    memo.digest = await digestOf(secret);
  } catch (error) {
    if (!(error instanceof AwsError)) throw error;
    const detail =
      `The state holds no digest of what was encrypted, and ${error.call} failed with ${error.code}, so no change ` +
      'is planned. If the secret is new, apply with -replace, which also records a digest.';
    aws.warn({ summary: 'Cannot tell whether plaintext_wo changed', detail, path: ['plaintext_wo'] });
  }
  return false;
}

/** Whether the alias now names another key than the one that encrypted. */
async function hasMoved(KeyId: string, aws: Aws, { memo }: Notes): Promise<boolean> {
  if (typeof memo.key !== 'string') return false;
  try {
    const arn = (await unless(kms.notFound, describeKey(KeyId, aws)))?.Arn ?? memo.key;
    if (arn === memo.key) return false;
    const detail = `It named ${memo.key} when the secret was encrypted, and names ${arn} now.`;
    aws.warn({ summary: 'The alias has moved', detail, path: ['key_id'] });
    return true;
  } catch (error) {
    if (!(error instanceof AwsError)) throw error;
    const detail = `${error.call} failed with ${error.code}, so no change is planned.`;
    aws.warn({ summary: 'Cannot tell whether the alias has moved', detail, path: ['key_id'] });
    return false;
  }
}

// KMS keeps nothing, so there is nothing to read back or delete.
export const ciphertext = awsResource({
  service: kms,
  schema,
  exactlyOneOf: [['plaintext', 'plaintext_wo']],
  needs: [['plaintext_wo_version', 'plaintext_wo']],
  async plan(draft, aws, notes) {
    const { prior, config } = draft;
    const keepsName = prior && prior.key_id === draft.planned.key_id;
    if (keepsName && (draft.changed('key_id') || (await hasMoved(prior.key_id, aws, notes))))
      draft.replaceBecause('key_id');
    const versionDecides = draft.configValue('plaintext_wo_version').kind !== 'null';
    if (!prior || versionDecides || draft.configValue('plaintext_wo').kind === 'null') return;
    if (draft.changed('key_id', 'context', 'region', 'plaintext', 'plaintext_wo_version')) return;
    const secret = config.plaintext_wo;
    if (secret === undefined || (await isNew(secret, prior, aws, notes))) draft.replaceBecause('plaintext_wo');
  },
  async create(planned, aws, { memo, time }) {
    const { plaintext_wo: secret, plaintext_wo_version: version } = planned;
    const { blob: ciphertext_blob, keyArn } = await encrypt(secret ?? planned.plaintext!, planned, aws);
    if (isAlias(planned.key_id)) memo.key = keyArn;
    if (secret !== undefined && version === undefined) memo.digest = await digestOf(secret);
    return { id: new Date(time).toISOString().replace('T', ' ').replace('Z', ' +0000 UTC'), ciphertext_blob };
  },
});
