// Writes a tar.gz file with the very bytes that the official provider writes, so that its hash is the same.
import { posix } from 'node:path';
import { gzipStream } from '../../compression/gzip';
import { ProviderError } from '../provider';
import type { Entry, Packing } from './entries';

const BLOCK = 512;
const [MAX_NAME, MAX_PREFIX, MAX_SIZE] = [100, 155, 8 ** 11 - 1];
const CHECKSUM_AT = 148;

const asciiOf = (text: string): string => text.replace(/[\u0080-\uffff]/g, '');
const octal = (value: number, digits: number): string => `${value.toString(8).padStart(digits, '0')}\0`;
const padding = (size: number): Buffer => Buffer.alloc(-size & (BLOCK - 1));

/** A header of kind `x` holds the name of the file that follows it. */
function header(kind: '0' | 'x', name: string, prefix: string, mode: number, size: number): Buffer {
  const block = Buffer.alloc(BLOCK);
  block.write(name, 0, MAX_NAME);
  // A name that was cut short must not look like a folder's.
  if (name.length > MAX_NAME && name[MAX_NAME - 1] === '/') block[MAX_NAME - 1] = 0;
  // Each with its offset.
  const fields: Record<string, [number, string]> = {
    mode: [100, octal(mode, 7)],
    owner: [108, octal(0, 7)],
    group: [116, octal(0, 7)],
    size: [124, octal(size, 11)],
    time: [136, octal(0, 11)],
    sum: [CHECKSUM_AT, ' '.repeat(8)],
    kind: [156, kind],
    magic: [257, 'ustar\x0000'],
    devices: [329, kind === '0' ? octal(0, 7).repeat(2) : ''],
    prefix: [345, prefix],
  };
  for (const [offset, text] of Object.values(fields)) block.write(text, offset);
  const checksum = block.reduce((sum, byte) => sum + byte, 0);
  block.write(octal(checksum, 6), CHECKSUM_AT);
  return block;
}

function headersOf({ name, size }: Entry, mode: number): Buffer[] {
  if (size > MAX_SIZE) throw new ProviderError('File too large', `${name} must stay under 8 GiB to be archived.`);
  const ascii = asciiOf(name);
  if (ascii === name && name.length <= MAX_NAME) return [header('0', name, '', mode, size)];
  const slash = name.lastIndexOf('/', MAX_PREFIX);
  if (ascii === name && slash > 0 && name.length - slash - 1 <= MAX_NAME) {
    return [header('0', name.slice(slash + 1), name.slice(0, slash), mode, size)];
  }
  // A record starts with its own length, digits included.
  const rest = Buffer.byteLength(` path=${name}\n`);
  const record = Buffer.from(`${rest + String(rest + String(rest).length).length} path=${name}\n`);
  const label = asciiOf(posix.join(posix.dirname(name), 'PaxHeaders.0', posix.basename(name)));
  const extended = header('x', label.slice(0, MAX_NAME).replace(/\/+$/, ''), '', 0, record.length);
  return [extended, record, padding(record.length), header('0', ascii, '', mode, size)];
}

export async function writeTarGz(entries: readonly Entry[], { mode, signal, emit }: Packing): Promise<void> {
  const stream = gzipStream(emit);
  for (const entry of entries) {
    headersOf(entry, mode ?? entry.mode ?? 0).forEach(stream.write);
    for await (const piece of entry.pieces(signal)) stream.write(piece);
    stream.write(padding(entry.size));
  }
  [Buffer.alloc(BLOCK), Buffer.alloc(BLOCK)].forEach(stream.write);
  stream.end();
}
