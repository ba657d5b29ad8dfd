// What the store and the journal know of encryption. The rest is in encryption/, and is loaded only when configured.
import { ifPossible } from '../if-possible';
import { fail } from '../language/syntax/diagnostics';
import type { Identity } from './state';

/** OpenTofu's format for an encrypted file. That of a state also shows its identity. */
export interface Envelope extends Partial<Identity> {
  /** By key provider, what it needs to find the key again: JSON, in base64. */
  readonly meta?: Readonly<Record<string, string>>;
  readonly encrypted_data: string;
  readonly encryption_version: string;
}

/** From plain text to stored text. What it encrypts takes one line. */
export type Seal = (text: string, identity?: Identity) => string;

export const asItIs: Seal = (text) => text;

/** A method with its fallbacks. `isCurrent` tells that no fallback was needed. `name` is for messages. */
export interface Cipher {
  open(envelope: Envelope, name: string): Promise<{ text: string; isCurrent: boolean }>;
  /** Throws, unless one of the methods is `unencrypted`. */
  admitPlain(name: string): { isCurrent: boolean };
  sealer(): Promise<Seal>;
}

export function envelopeIn(stored: string): Envelope | undefined {
  const json = stored.includes('"encryption_version"') ? ifPossible(() => JSON.parse(stored) as Envelope) : undefined;
  return typeof json?.encryption_version === 'string' ? json : undefined;
}

export async function unseal<T>(
  stored: string,
  name: string,
  cipher: Cipher | undefined,
  parse: (text: string) => T,
): Promise<{ text: string; parsed: T; isCurrent: boolean }> {
  const envelope = envelopeIn(stored);
  // Parsing comes first, so that a truncated file is called damaged, and not unencrypted.
  if (!envelope) return { text: stored, parsed: parse(stored), ...(cipher?.admitPlain(name) ?? { isCurrent: true }) };
  if (!cipher) {
    fail('Cannot decrypt', `${name} is encrypted, and no encryption block here gives a method for it. Add one.`);
  }
  const opened = await cipher.open(envelope, name);
  return { ...opened, parsed: parse(opened.text) };
}
