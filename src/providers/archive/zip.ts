// Writes a zip file with the very bytes that the official provider writes, so that its hash is the same.
import { crc32 } from 'node:zlib';
import { Deflater } from '../../compression/deflate';
import { ProviderError } from '../provider';
import type { Entry, Packing } from './entries';

const [VERSION, VERSION_ZIP64, MADE_ON_UNIX] = [20, 45, 0x300];
const [SIZES_FOLLOW, NAME_IS_UTF8, DEFLATED] = [0x8, 0x800, 8];
const [REGULAR_FILE, READ_ONLY] = [0o100000, 1];
/** Go's zero time, once it has overflowed into 1 January 2049. */
const FILE_DATE = 0x8a21;
const [MAX_16, MAX_32] = [0xffff, 0xffffffff];

function integers(width: number, values: number[]): Buffer {
  const bytes = Buffer.alloc(width * values.length);
  values.forEach((value, at) => bytes.writeUIntLE(value, at * width, Math.min(width, 6)));
  return bytes;
}
const u16 = (...values: number[]): Buffer => integers(2, values);
const u32 = (...values: number[]): Buffer => integers(4, values);
const u64 = (...values: number[]): Buffer => integers(8, values);

function checkSize(size: number): void {
  if (size >= MAX_32)
    throw new ProviderError('Archive too large', 'A zip must stay under 4 GiB. Use tar.gz.', ['type']);
}

function endRecords(count: number, start: number, size: number): Buffer[] {
  const end = u32(0x06054b50, 0);
  if (count < MAX_16) return [end, u16(count, count), u32(size, start), u16(0)];
  return [
    ...[u32(0x06064b50), u64(44), u16(VERSION_ZIP64, VERSION_ZIP64), u32(0, 0), u64(count, count, size, start)],
    ...[u32(0x07064b50, 0), u64(start + size), u32(1)],
    ...[end, u16(MAX_16, MAX_16), u32(MAX_32, MAX_32), u16(0)],
  ];
}

export async function writeZip(entries: readonly Entry[], { mode: chosen, signal, emit }: Packing): Promise<void> {
  let offset = 0;
  function write(...parts: Buffer[]): void {
    const bytes = Buffer.concat(parts);
    checkSize((offset += bytes.length));
    emit(bytes);
  }
  const deflater = new Deflater(5, write);
  const directory: Buffer[] = [];
  for (const entry of entries) {
    checkSize(entry.size);
    const [name, start] = [Buffer.from(entry.name), offset];
    // Content from the configuration has neither a date nor a mode, even with output_file_mode.
    const isFile = entry.mode !== undefined;
    const mode = chosen === undefined ? (entry.mode ?? 0) : chosen & 0o777;
    const flags = SIZES_FOLLOW | (/[^ -[\]-}]/.test(entry.name) ? NAME_IS_UTF8 : 0);
    const common = u16(VERSION, flags, DEFLATED, 0, isFile ? FILE_DATE : 0);
    write(u32(0x04034b50), common, u32(0, 0, 0), u16(name.length, 0), name);
    const contentStart = offset;
    let crc = 0;
    for await (const piece of entry.pieces(signal)) {
      crc = crc32(piece, crc);
      deflater.write(piece);
    }
    deflater.end();
    const sizes = u32(crc, offset - contentStart, entry.size);
    write(u32(0x08074b50), sizes);
    const madeBy = u16(isFile ? VERSION | MADE_ON_UNIX : VERSION);
    const attributes = isFile ? u16(mode & 0o200 ? 0 : READ_ONLY, REGULAR_FILE | mode) : u32(0);
    directory.push(
      Buffer.concat([
        u32(0x02014b50),
        madeBy,
        common,
        sizes,
        u16(name.length, 0, 0, 0, 0),
        attributes,
        u32(start),
        name,
      ]),
    );
  }
  const listing = Buffer.concat(directory);
  write(listing, ...endRecords(entries.length, offset, listing.length));
}
