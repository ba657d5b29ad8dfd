// Downloaded packages, kept in the user's cache. A root gets hard links or a copy, so it works on without the cache.
import { cpSync, linkSync, lstatSync, readdirSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import pLimit, { type LimitFunction } from 'p-limit';
import { readCached, writeCached } from '../../cache-file';
import { sha256 } from '../../digest';
import { ifPossible } from '../../if-possible';
import { cached } from '../../maps';
import type { Workdir } from '../../workdir';
import { currentHash, identityOf, rememberHash } from './hashes';

/** Of a package's contents, and of the zip that they came in. */
export type Hashes = readonly [string, string];

const KEPT_MS = 30 * 24 * 3600 * 1000;

/** Roots that want one package at the same time wait for the first. */
const turns = new Map<string, LimitFunction>();

function linkOrCopy(from: string, to: string): void {
  const isLinked = (file: string, link: string): unknown =>
    lstatSync(file).isFile() && ifPossible(() => (linkSync(file, link), true));
  cpSync(from, to, { recursive: true, verbatimSymlinks: true, filter: (file, link) => !isLinked(file, link) });
}

function prune(cache: string): void {
  for (const entry of readdirSync(cache).map((name) => join(cache, name)))
    if (Date.now() - statSync(entry).mtimeMs > KEPT_MS) rmSync(entry, { recursive: true });
}

/**
 * Fills `folder` as `download` would. The cache vouches for nothing: what it holds is taken only if it is unchanged
 * since it was unpacked, and `isTrusted` knows its hashes.
 */
export function downloadOnce(
  workdir: Workdir,
  { host, pathname }: URL,
  folder: string,
  isTrusted: (hashes: Hashes) => boolean,
  download: () => Promise<Hashes>,
): Promise<Hashes> {
  const entry = workdir.cache('providers', sha256(`${host}${pathname}`, 'hex'));
  if (!entry) return download();
  const [content, note, notes] = [join(entry, 'content'), join(entry, 'hashes'), workdir.cache('hashes')];

  async function reuse(): Promise<Hashes | undefined> {
    const hashes = JSON.parse(readCached(note)?.toString() ?? 'null') as Hashes | null;
    if (!hashes || !isTrusted(hashes)) return undefined;
    const checked = identityOf(content, false);
    if ((await currentHash(content, notes)) !== hashes[0]) return undefined;
    linkOrCopy(content, folder);
    // Links to the very files that were just checked need not be read again. A copy is.
    if (identityOf(folder, false) === checked) rememberHash(folder, hashes[0], notes);
    return (await currentHash(folder, notes)) === hashes[0] ? hashes : undefined;
  }

  async function fetchAndKeep(): Promise<Hashes> {
    rmSync(folder, { recursive: true, force: true });
    const hashes = await download();
    ifPossible(() => {
      rmSync(entry!, { recursive: true, force: true });
      linkOrCopy(folder, content);
      prune(dirname(entry!));
    });
    rememberHash(folder, hashes[0], notes);
    return hashes;
  }

  return cached(turns, entry, () => pLimit(1))(async () => {
    const hashes = (await reuse().catch(() => undefined)) ?? (await fetchAndKeep());
    // This also dates its last use.
    writeCached(note, JSON.stringify(hashes));
    return hashes;
  });
}
