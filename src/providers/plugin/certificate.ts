import { generateKeyPairSync } from 'node:crypto';
import sshpk from 'sshpk';

/** A key and its self-signed certificate, in PEM. A plugin is given the certificate, and then talks to no one else. */
export function clientIdentity(): { key: string; certificate: string } {
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'prime256v1' });
  const key = privateKey.export({ type: 'sec1', format: 'pem' }) as string;
  const certificate = sshpk.createSelfSignedCertificate(
    sshpk.identityForHost('localhost'),
    sshpk.parsePrivateKey(key, 'pem'),
    {
      validFrom: new Date(Date.now() - 3_600_000),
      validUntil: new Date(Date.now() + 365 * 86_400_000),
      purposes: ['ca', 'clientAuth'],
    },
  );
  return { key, certificate: certificate.toString('pem') };
}
