// The aes_gcm and unencrypted methods, in OpenTofu's format.
import { createCipheriv, createDecipheriv, randomBytes, type CipherGCMTypes } from 'node:crypto';
import { fail, messageOf } from '../../language/syntax/diagnostics';
import { asItIs, type Cipher, type Envelope, type Seal } from '../cipher';

const VERSION = 'v0';
const [NONCE_BYTES, TAG_BYTES] = [12, 16];

export interface KeyProvider {
  /** A key to encrypt with, and what to store so that it can be found again. */
  newKey(): Promise<{ key: Buffer; meta: object }>;
  /** `meta` comes from a file, so it may be anything. */
  oldKey(meta: Record<string, unknown>): Promise<Buffer>;
}

export interface AesGcm {
  /** Such as `method.aes_gcm.team`. */
  readonly name: string;
  readonly keys: KeyProvider;
  /** The name under which the provider's `meta` is stored. */
  readonly metaName: string;
}

export type Method = AesGcm | 'unencrypted';

const algorithmFor = (key: Buffer): CipherGCMTypes => `aes-${key.length * 8}-gcm` as CipherGCMTypes;

async function sealerFor({ keys, metaName }: AesGcm): Promise<Seal> {
  const { key, meta } = await keys.newKey();
  const stored = { [metaName]: Buffer.from(JSON.stringify(meta)).toString('base64') };
  return (text, identity) => {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(algorithmFor(key), key, nonce);
    const data = Buffer.concat([nonce, cipher.update(text, 'utf8'), cipher.final(), cipher.getAuthTag()]);
    return JSON.stringify({
      ...identity,
      meta: stored,
      encrypted_data: data.toString('base64'),
      encryption_version: VERSION,
    } satisfies Envelope);
  };
}

async function decrypt({ keys, metaName }: AesGcm, { meta, encrypted_data: encoded }: Envelope): Promise<string> {
  const stored = meta?.[metaName];
  if (!stored) throw new Error(`the file was encrypted with ${Object.keys(meta ?? {}).join(', ')}, not ${metaName}`);
  const key = await keys.oldKey(JSON.parse(Buffer.from(stored, 'base64').toString()));
  try {
    const data = Buffer.from(encoded, 'base64');
    const decipher = createDecipheriv(algorithmFor(key), key, data.subarray(0, NONCE_BYTES), {
      authTagLength: TAG_BYTES,
    });
    decipher.setAuthTag(data.subarray(-TAG_BYTES));
    return Buffer.concat([decipher.update(data.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]).toString();
  } catch {
    throw new Error('the key is wrong, or the file is damaged');
  }
}

/** The first method writes, and each is tried in turn to read. */
export function cipherOf(methods: readonly Method[]): Cipher {
  const first = methods[0]!;
  let sealer: Promise<Seal> | undefined;
  return {
    sealer: () => (sealer ??= first === 'unencrypted' ? Promise.resolve(asItIs) : sealerFor(first)),
    admitPlain(name) {
      if (methods.includes('unencrypted')) return { isCurrent: first === 'unencrypted' };
      fail(
        'The file is not encrypted',
        `${name} is in plain text, which the encryption block does not allow. To read it, add a method "unencrypted" as a fallback.`,
      );
    },
    async open(envelope, name) {
      if (envelope.encryption_version !== VERSION) {
        fail('Cannot decrypt', `${name} is encrypted in a later format than ${VERSION}. Upgrade tsiac.`);
      }
      let faults = '';
      for (const method of methods) {
        if (method === 'unencrypted') continue;
        try {
          return { text: await decrypt(method, envelope), isCurrent: method === first };
        } catch (thrown) {
          faults += `\n  ${method.name}: ${messageOf(thrown)}`;
        }
      }
      fail(
        'Cannot decrypt',
        `No method decrypts ${name}, which was left untouched. Check the key, or add the earlier method as a fallback.${faults}`,
      );
    },
  };
}
