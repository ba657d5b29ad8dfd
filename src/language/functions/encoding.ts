import { isUtf8 } from 'node:buffer';
import { gzipStream } from '../../compression/gzip';
import { STRING } from '../values/types';
import { define, refuse, type Family } from './define';
import { string } from './parameters';
import { onText } from './strings';

export const decodeUtf8 = (bytes: Buffer): string | undefined => (isUtf8(bytes) ? bytes.toString() : undefined);

/** Unlike Buffer, this insists on the standard alphabet and on padding. Line breaks are skipped. */
export function decodeBase64(text: string): Buffer {
  const joined = text.replace(/[\r\n]/g, '');
  if (joined.length % 4 !== 0 || !/^[A-Za-z\d+/]*={0,2}$/.test(joined)) refuse('the text is not valid Base64', 0);
  return Buffer.from(joined, 'base64');
}

/** The library also knows these, which are not the names of character sets that IANA lists. */
const NOT_IANA = /^(hex|base64|binary|utf\d.*|ucs.*|cesu.*|\d+)$/i;

function codecFor(encoding: string): typeof import('iconv-lite') {
  const iconv = require('iconv-lite') as typeof import('iconv-lite');
  if (iconv.encodingExists(encoding) && !NOT_IANA.test(encoding)) return iconv;
  return refuse(
    `${JSON.stringify(encoding)} is not a supported character encoding; use an IANA name, such as UTF-16LE`,
    1,
  );
}

/** Plain UTF-16 is big-endian unless a byte order mark says otherwise, and is written with one. */
const isPlainUtf16 = (encoding: string): boolean => encoding.toUpperCase() === 'UTF-16';

function encodeText(text: string, encoding: string): Buffer {
  if (isPlainUtf16(encoding)) return encodeText(`\ufeff${text}`, 'UTF-16BE');
  const { encode, decode } = codecFor(encoding);
  const bytes = encode(text, encoding);
  if (decode(bytes, encoding, { stripBOM: false }) === text) return bytes;
  return refuse(`the text holds a character that ${encoding} cannot express`, 0);
}

function decodeText(bytes: Buffer, encoding: string): string {
  if (isPlainUtf16(encoding)) {
    return decodeText(bytes, bytes[0] === 0xff && bytes[1] === 0xfe ? 'UTF-16LE' : 'UTF-16BE').replace(/^\ufeff/, '');
  }
  const text = codecFor(encoding).decode(bytes, encoding, { stripBOM: false });
  const cutShort = /^UTF-16/i.test(encoding) && bytes.length % 2 === 1;
  return cutShort || /[\ufffd\p{Surrogate}]/u.test(text) ? refuse(`the bytes are not valid ${encoding}`, 0) : text;
}

function gzip(input: Buffer): Buffer {
  const output: Buffer[] = [];
  const stream = gzipStream((bytes) => output.push(bytes));
  stream.write(input);
  // Terraform flushes the stream before closing it, and each leaves an empty block.
  stream.flush();
  stream.end();
  return Buffer.concat(output);
}

function urlEncode(text: string): string {
  return encodeURIComponent(text)
    .replace(/[!'()*]/g, (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`)
    .replaceAll('%20', '+');
}

export const encodingFunctions: Family = {
  base64decode: onText((text) => decodeUtf8(decodeBase64(text)) ?? refuse('the decoded bytes are not UTF-8 text', 0)),
  base64encode: onText((text) => Buffer.from(text).toString('base64')),
  base64gzip: onText((text) => gzip(Buffer.from(text)).toString('base64')),
  textdecodebase64: define([string, string], STRING, (text, encoding) => decodeText(decodeBase64(text), encoding)),
  textencodebase64: define([string, string], STRING, (text, encoding) => encodeText(text, encoding).toString('base64')),
  urlencode: onText(urlEncode),
};
