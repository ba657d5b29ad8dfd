import { pbkdf2, randomBytes } from 'node:crypto';
import { promisify } from 'node:util';
import { cached } from '../../maps';
import { integer, string, type Planned } from '../../providers/native/fields';
import type { KeyProvider } from './methods';

const MOST_ITERATIONS = 100_000_000;

export const PBKDF2_FIELDS = {
  passphrase: string()
    .required()
    .sensitive()
    .check((text) => (Buffer.byteLength(text) >= 16 ? undefined : 'must be at least 16 characters long')),
  key_length: integer().optional().oneOf(16, 24, 32),
  iterations: integer().optional().between(200_000, MOST_ITERATIONS),
  salt_length: integer().optional().between(1, 1024),
  hash_function: string().optional().oneOf('sha256', 'sha512'),
};

interface Meta {
  readonly salt: string;
  readonly iterations: number;
  readonly hash_function: string;
  readonly key_length: number;
}

/** Deriving is slow on purpose, so the state, its journal and a plan share the keys of a run. By recipe, then salt. */
const derived = new Map<string, Map<string, Promise<Buffer>>>();

function keysFor(
  passphrase: string,
  { iterations, hash_function, key_length }: Omit<Meta, 'salt'>,
): Map<string, Promise<Buffer>> {
  const recipe = JSON.stringify([passphrase, iterations, hash_function, key_length]);
  return cached(derived, recipe, () => new Map());
}

function derive(passphrase: string, meta: Meta): Promise<Buffer> {
  const { salt, iterations, key_length: length, hash_function: hash } = meta;
  return cached(keysFor(passphrase, meta), salt, () =>
    promisify(pbkdf2)(passphrase, Buffer.from(salt, 'base64'), iterations, length, hash),
  );
}

export function pbkdf2Keys(settings: Planned<typeof PBKDF2_FIELDS>): KeyProvider {
  const { passphrase, key_length = 32, iterations = 600_000, salt_length = 32, hash_function = 'sha512' } = settings;
  return {
    async newKey() {
      const recipe = { iterations, hash_function, key_length };
      const known = [...keysFor(passphrase, recipe).keys()].find(
        (salt) => Buffer.byteLength(salt, 'base64') === salt_length,
      );
      const meta = { salt: known ?? randomBytes(salt_length).toString('base64'), ...recipe };
      return { key: await derive(passphrase, meta), meta };
    },
    async oldKey(stored) {
      const meta = stored as unknown as Meta;
      const isSound = typeof meta.salt === 'string' && meta.iterations <= MOST_ITERATIONS && meta.key_length <= 32;
      if (!isSound) throw new Error("the file's record of its key is damaged");
      return derive(passphrase, meta);
    },
  };
}
