import {
  createWriteStream,
  existsSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  symlinkSync,
} from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { messageOf } from '../language/syntax/diagnostics';

const [FILE_TYPE, LINK] = [0o170000, 0o120000];

export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}

/** The library refuses a name that is absolute or holds `..`. Links are made last, so nothing is written through one. */
async function unzip(file: string, folder: string): Promise<void> {
  const { default: yauzl } = await import('yauzl');
  const zip = await yauzl.openPromise(file, { autoClose: false });
  try {
    const links = new Map<string, string>();
    for await (const entry of zip.eachEntry()) {
      const [path, mode] = [join(folder, entry.fileName), entry.externalFileAttributes >>> 16];
      const isFolder = entry.fileName.endsWith('/');
      mkdirSync(isFolder ? path : dirname(path), { recursive: true });
      if (isFolder) continue;
      const content = await zip.openReadStreamPromise(entry);
      if ((mode & FILE_TYPE) === LINK) links.set(path, await text(content));
      else await pipeline(content, createWriteStream(path, { mode: (mode & 0o777) | 0o644 }));
    }
    for (const [path, target] of links) symlinkSync(target, path);
  } finally {
    zip.close();
  }
}

function refuseOutwardLinks(root: string, folder: string): void {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) refuseOutwardLinks(root, path);
    if (!entry.isSymbolicLink()) continue;
    const target = existsSync(path) ? realpathSync.native(path) : resolve(folder, readlinkSync(path));
    if (!isWithin(root, target)) throw new Error(`the link ${relative(root, path)} leads out of it`);
  }
}

/** Makes the folder, and writes nowhere else. */
export async function unpack(file: string, format: 'zip' | 'tar', folder: string): Promise<void> {
  mkdirSync(folder);
  const root = realpathSync.native(folder);
  try {
    if (format === 'zip') await unzip(file, root);
    // When strict, the library fails on an entry that would land outside, by its name or through a link.
    else (await import('tar')).extract({ file, cwd: root, strict: true, preserveOwner: false, sync: true });
    refuseOutwardLinks(root, root);
  } catch (thrown) {
    throw new Error(`The archive cannot be unpacked: ${messageOf(thrown)}.`);
  }
}
