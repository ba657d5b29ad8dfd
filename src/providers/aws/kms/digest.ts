// A salted, slow digest of a secret: enough to notice a new one, and costly to guess from.
import { randomBytes, scrypt } from 'node:crypto';
import { promisify } from 'node:util';

const COST = { N: 2 ** 14, r: 8, p: 5 };

/** Gives `scrypt:SALT:HASH`. */
export async function digestOf(secret: string, salt = randomBytes(16).toString('base64')): Promise<string> {
  const hash = await promisify<string, string, number, typeof COST, Buffer>(scrypt)(secret, salt, 32, COST);
  return `scrypt:${salt}:${hash.toString('base64')}`;
}

export const isDigestOf = async (secret: string, digest: string): Promise<boolean> =>
  (await digestOf(secret, digest.split(':')[1])) === digest;
