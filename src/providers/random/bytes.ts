import { randomBytes } from 'node:crypto';
import { string, type Found } from '../native/fields';
import { importParts, refuseImport } from '../native/import-id';
import { atLeast, keptResource, optionalText } from './kept';

const prefixed = string().computed().derivedFrom('prefix');
const idSchema = {
  id: string().computed(),
  byte_length: atLeast(1).required(),
  prefix: optionalText,
  b64_url: prefixed,
  b64_std: prefixed,
  hex: prefixed,
  dec: prefixed,
};

const asId = (value: Buffer, prefix = ''): Found<typeof idSchema> => ({
  id: value.toString('base64url'),
  byte_length: value.length,
  b64_url: prefix + value.toString('base64url'),
  b64_std: prefix + value.toString('base64'),
  hex: prefix + value.toString('hex'),
  dec: prefix + BigInt(`0x${value.toString('hex')}`),
});

export const id = keptResource({
  schema: idSchema,
  create: ({ byte_length, prefix }) => asId(randomBytes(byte_length), prefix),
  import(given) {
    const [prefix, encoded] = importParts(given, /^(?:(.*),)?([\w-]{2,})$/s, 'B64_URL or PREFIX,B64_URL');
    return { ...asId(Buffer.from(encoded!, 'base64url'), prefix), prefix: prefix || undefined };
  },
});

const bytesSchema = {
  length: atLeast(1).required(),
  base64: string().computed().sensitive(),
  hex: string().computed().sensitive(),
};

const asBytes = (value: Buffer): Found<typeof bytesSchema> => ({
  length: value.length,
  base64: value.toString('base64'),
  hex: value.toString('hex'),
});

export const bytes = keptResource({
  schema: bytesSchema,
  create: ({ length }) => asBytes(randomBytes(length)),
  import(given) {
    const value = Buffer.from(given, 'base64');
    return value.toString('base64') === given ? asBytes(value) : refuseImport('the bytes in base64');
  },
});
