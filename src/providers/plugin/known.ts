// What is known of particular binaries.
import type { Env } from '../../workdir';

const PLAIN_CLIENTS =
  /^registry\.(terraform\.io|opentofu\.org)\/(hashicorp\/(aws|azuread|azurerm|google|google-beta|null|random|time|tls|vault)|cyrilgdn\/postgresql)$/;

/**
 * It only talks to an API, and reads no file but those that it is told of. It is built on HashiCorp's kits, whose
 * upgrade of an object of today's schema version only decodes it.
 */
export const isPlainClient = (source: string): boolean => PLAIN_CLIENTS.test(source);

/** Time alone makes an object of such a type due, and only its binary can tell when. */
export const runsOut = (type: string): boolean =>
  /^(time_rotating|tls_(self|locally)_signed_cert|acme_certificate|vault_pki_secret_backend_(cert|sign))$/.test(type);

/** The AWS binary builds thousands of schemas as it starts, and by default collects garbage all the while. */
export const tuningOf = (source: string): Env => (source.endsWith('/hashicorp/aws') ? { GOGC: '400' } : {});
