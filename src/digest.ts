import type { Hash } from 'node:crypto';

let loaded: typeof import('node:crypto') | undefined;

/** A plan with nothing to change needs no hash, and loading node:crypto would be a twentieth of its time. */
export const nodeCrypto = (): typeof import('node:crypto') =>
  (loaded ??= require('node:crypto') as typeof import('node:crypto'));

export const newHash = (algorithm = 'sha256'): Hash => nodeCrypto().createHash(algorithm);

export const sha256 = (text: string, encoding: 'base64url' | 'hex' = 'base64url'): string =>
  nodeCrypto().hash('sha256', text, encoding);
