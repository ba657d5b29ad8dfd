/** Gives the ID of the key that signed the checksums, or throws. */
export async function verifySignature(
  sums: Uint8Array,
  signature: Uint8Array,
  armoredKeys: readonly string[],
): Promise<string> {
  // It stays out of the bundle, as its licence asks.
  const openpgp = require('openpgp') as typeof import('openpgp');
  // A release outlives its key and the fashion in algorithms, and the registry still vouches for the key.
  const config = {
    allowInsecureVerificationWithReformattedKeys: true,
    allowMissingKeyFlags: true,
    minRSABits: 1024,
    rejectPublicKeyAlgorithms: new Set<never>(),
    rejectMessageHashAlgorithms: new Set([openpgp.enums.hash.md5]),
  };
  async function signerIn(armored: string): Promise<string> {
    const { signatures } = await openpgp.verify({
      message: await openpgp.createMessage({ binary: sums }),
      signature: await openpgp.readSignature({ binarySignature: signature }),
      verificationKeys: await openpgp.readKeys({ armoredKeys: armored }),
      // With no date nothing has expired, and a key that was revoked is still refused.
      date: null,
      config,
    });
    return Promise.any(signatures.map(({ verified, keyID }) => verified.then(() => keyID.toHex().toUpperCase())));
  }
  return Promise.any(armoredKeys.map(signerIn)).catch(() => {
    throw new Error('The signature of its checksums does not fit any key that the registry gives.');
  });
}
