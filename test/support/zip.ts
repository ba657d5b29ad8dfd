import { crc32 } from 'node:zlib';

type Entry = [name: string, content: string | Buffer, mode?: number];

const MADE_ON_UNIX = 0x0314;

const words = (...values: number[]) => Buffer.from(Uint16Array.from(values).buffer);
const longs = (...values: number[]) => Buffer.from(Uint32Array.from(values).buffer);

/** An uncompressed archive. Names and modes are taken as they are, so that a test can make a bad one. */
export function zipOf(...entries: Entry[]): Buffer {
  let [files, listing] = [Buffer.alloc(0), Buffer.alloc(0)];
  for (const [path, content, mode = 0o100644] of entries) {
    const [name, body] = [Buffer.from(path), Buffer.from(content)];
    const sizes = longs(crc32(body), body.length, body.length);
    const facts = Buffer.concat([words(20, 0, 0, 0, 33), sizes, words(name.length, 0)]);
    const place = Buffer.concat([words(0, 0, 0, 0, mode), longs(files.length)]);
    listing = Buffer.concat([listing, longs(0x02014b50), words(MADE_ON_UNIX), facts, place, name]);
    files = Buffer.concat([files, longs(0x04034b50), facts, name, body]);
  }
  const counts = words(0, 0, entries.length, entries.length);
  return Buffer.concat([files, listing, longs(0x06054b50), counts, longs(listing.length, files.length), words(0)]);
}
