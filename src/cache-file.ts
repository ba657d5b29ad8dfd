// A file in a cache. It only saves time, so one that is damaged counts as absent, and a failed write as no fault.
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { crc32 } from 'node:zlib';
import { ifPossible } from './if-possible';

/** The checksum is at the end. It starts from 1, or a file of zeros would pass for an empty one. */
export const readCached = (path: string): Buffer | undefined =>
  ifPossible(() => {
    const bytes = readFileSync(path);
    const content = bytes.subarray(0, -4);
    return crc32(content, 1) === bytes.readUInt32LE(content.length) ? content : undefined;
  });

export function writeCached(path: string, content: Buffer | string): void {
  const [draft, checksum] = [`${path}.${process.pid}`, Buffer.alloc(4)];
  checksum.writeUInt32LE(crc32(content, 1));
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(draft, Buffer.concat([Buffer.from(content), checksum]));
    renameSync(draft, path);
  } catch {
    ifPossible(() => rmSync(draft));
  }
}
