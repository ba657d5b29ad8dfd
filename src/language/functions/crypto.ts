import { newHash, nodeCrypto } from '../../digest';
import { ifPossible } from '../../if-possible';
import { STRING } from '../values/types';
import { atApply, define, type Family, type FunctionHost, refuse } from './define';
import { decodeBase64, decodeUtf8 } from './encoding';
import { readPieces } from './files';
import { integer, repeated, string } from './parameters';
import { onText } from './strings';

const NAMESPACES = new Map([
  ['dns', '6ba7b810-9dad-11d1-80b4-00c04fd430c8'],
  ['url', '6ba7b811-9dad-11d1-80b4-00c04fd430c8'],
  ['oid', '6ba7b812-9dad-11d1-80b4-00c04fd430c8'],
  ['x500', '6ba7b814-9dad-11d1-80b4-00c04fd430c8'],
]);

/** Such as `sha256` and `filesha256`. */
function hashes(algorithm: string, encoding: 'hex' | 'base64'): Family {
  function ofFile(path: string, host: FunctionHost): string {
    const hash = newHash(algorithm);
    readPieces(path, host, (bytes) => hash.update(bytes));
    return hash.digest(encoding);
  }
  const name = encoding === 'hex' ? algorithm : encoding + algorithm;
  return { [name]: onText((text) => nodeCrypto().hash(algorithm, text, encoding)), [`file${name}`]: onText(ofFile) };
}

function nameBasedUuid(namespace: string, name: string): string {
  const uuid = NAMESPACES.get(namespace) ?? namespace.replace(/^urn:uuid:|^\{(.*)\}$/i, '$1');
  if (!/^[\da-f]{8}(-?)(?:[\da-f]{4}\1){3}[\da-f]{12}$/i.test(uuid)) {
    refuse('the namespace must be "dns", "url", "oid", "x500" or a UUID', 0);
  }
  const bytes = newHash('sha1').update(uuid.replaceAll('-', ''), 'hex').update(name).digest();
  bytes[6] = (bytes[6]! & 0x0f) | 0x50;
  bytes[8] = (bytes[8]! & 0x3f) | 0x80;
  return bytes.toString('hex', 0, 16).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

function bcrypt(password: string, cost = 10): string {
  const { genSaltSync, hashSync, truncates } = require('bcryptjs') as typeof import('bcryptjs');
  if (cost > 31) refuse('the cost may be at most 31', 1);
  if (truncates(password)) refuse('the text may be at most 72 bytes long', 0);
  // Go labels its hashes 2a, and takes the default for a cost that is too low.
  return hashSync(password, genSaltSync(cost < 4 ? 10 : cost).replace('$2b$', '$2a$'));
}

function privateKeyAsPem(text: string): string {
  const { parsePrivateKey } = require('sshpk') as typeof import('sshpk');
  const pem = ifPossible(() => parsePrivateKey(text, 'pem').toString('pkcs8'));
  return pem ?? refuse('an RSA private key in PEM or OpenSSH form, with no passphrase, is required', 1);
}

function rsaDecrypt(ciphertext: string, privateKey: string): string {
  const { constants, privateDecrypt } = nodeCrypto();
  // Node refuses to remove PKCS #1 v1.5 padding itself: 0, 2, eight or more other bytes, then 0.
  const key = { key: privateKeyAsPem(privateKey), padding: constants.RSA_NO_PADDING };
  const padded = privateDecrypt(key, decodeBase64(ciphertext));
  const end = padded.indexOf(0, 2);
  if (padded.readUInt16BE() !== 2 || end < 10) refuse('the ciphertext was not made for this key', 0);
  return decodeUtf8(padded.subarray(end + 1)) ?? refuse('the decrypted bytes are not UTF-8 text', 0);
}

export const cryptoFunctions: Family = {
  ...hashes('md5', 'hex'),
  ...hashes('sha1', 'hex'),
  ...hashes('sha256', 'hex'),
  ...hashes('sha512', 'hex'),
  ...hashes('sha256', 'base64'),
  ...hashes('sha512', 'base64'),
  bcrypt: define([string, repeated(integer, 0, 1)], STRING, (password, [cost], host) =>
    atApply('bcrypt', host, () => bcrypt(password, cost)),
  ),
  rsadecrypt: define([string, string], STRING, rsaDecrypt),
  uuid: define([], STRING, (host) => atApply('uuid', host, () => nodeCrypto().randomUUID())),
  uuidv5: define([string, string], STRING, nameBasedUuid),
};
