import type { Hash } from 'node:crypto';

/** A plan with nothing to change needs no hash, and loading node:crypto would be a twentieth of its time. */
export const newHash = (algorithm = 'sha256'): Hash =>
  (require('node:crypto') as typeof import('node:crypto')).createHash(algorithm);
