// Installs one provider binary under .terraform/tsiac/providers.
import { chmodSync, createWriteStream, mkdirSync, mkdtempSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { ownData } from '../data-folder';
import { get } from '../sources/http';
import { unpack } from '../sources/unpack';
import { compareVersions, parseConstraint } from '../versions';
import { hashOfFolder, hashOfZip } from './hashes';
import { PLATFORM, addressesOf, binaryIn, findPlugin, lockedVersion } from './installed';
import { LOCK_FILE, normalizeConstraints, type Locked } from './lock-file';
import { installationMethods, pluginCache } from './methods';
import { offersFrom, type Offer, type Package } from './offers';

interface Installing {
  readonly upgrade: boolean;
  readonly pluginFolders: readonly string[];
  /** The lock file's entries, which an installation adds to. */
  readonly locked: Map<string, Locked>;
  say(line: string): void;
}

async function fetchZip(url: URL, path: string, say: Installing['say']): Promise<string> {
  const response = await get(url);
  const total = Number(response.headers.get('content-length'));
  let [received, lastSaid] = [0, 0];
  async function* counting(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    for await (const chunk of chunks) {
      received += chunk.length;
      if (received === total || Date.now() - lastSaid > 2000) {
        say(`  Downloaded ${(received / 1e6).toFixed(1)}${total ? ` of ${(total / 1e6).toFixed(1)}` : ''} MB`);
        lastSaid = Date.now();
      }
      yield chunk;
    }
  }
  await pipeline(counting(response.body!), createWriteStream(path));
  return path;
}

function requireMatch(found: readonly string[], trusted: readonly string[], whose: string): void {
  if (trusted.length > 0 && !trusted.some((hash) => found.includes(hash)))
    throw new Error(`The package matches none of the checksums ${whose}.`);
}

/** Nothing appears at `target` until it has been checked. Gives the hash of what is there. */
async function unpackChecked(
  { zip, hashes }: Package & { zip: string | URL },
  target: string,
  locked: readonly string[],
  say: Installing['say'],
): Promise<string> {
  mkdirSync(dirname(target), { recursive: true });
  const scratch = mkdtempSync(join(dirname(target), '.download-'));
  try {
    const [file, folder] = [
      typeof zip === 'string' ? zip : await fetchZip(zip, join(scratch, 'zip'), say),
      join(scratch, 'content'),
    ];
    await unpack(file, 'zip', folder);
    const found = [await hashOfFolder(folder), await hashOfZip(file)];
    requireMatch(found, hashes, 'that its source gives');
    requireMatch(found, locked, `in ${LOCK_FILE}`);
    const binary = binaryIn(folder);
    if (!binary) throw new Error('The package holds no provider.');
    chmodSync(binary, 0o755);
    rmSync(target, { recursive: true, force: true });
    renameSync(folder, target);
    return found[0]!;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** Gives the hashes for the lock file. */
async function place(offer: Offer, locked: readonly string[], say: Installing['say']): Promise<string[]> {
  const tail = [offer.address, offer.version, PLATFORM];
  const [own, cache] = [ownData('providers', ...tail), pluginCache()];
  const kept = cache ? join(cache, ...tail) : own;
  function linkTo(folder: string): void {
    rmSync(own, { recursive: true, force: true });
    mkdirSync(dirname(own), { recursive: true });
    symlinkSync(resolve(folder), own, 'junction');
  }
  // The cache vouches for nothing, so only the lock file can say that what it holds is right.
  if (cache && binaryIn(kept) && locked.includes(await hashOfFolder(kept))) {
    linkTo(kept);
    return [];
  }
  const found = await offer.locate(say);
  const hash = 'zip' in found ? await unpackChecked(found, kept, locked, say) : await hashOfFolder(found.folder);
  if ('folder' in found) requireMatch([hash], locked, `in ${LOCK_FILE}`);
  if ('folder' in found || cache) linkTo('folder' in found ? found.folder : kept);
  return [hash, ...found.hashes, ...(found.otherPlatforms ?? [])];
}

/** Throws an error with a plain message. */
export async function installPlugin(
  source: string,
  constraints: string,
  { upgrade, pluginFolders, locked, say }: Installing,
): Promise<void> {
  const fits = parseConstraint(constraints)!;
  const pinned = upgrade ? undefined : lockedVersion(source, locked);
  if (pinned && !fits(pinned))
    throw new Error(`${LOCK_FILE} holds version ${pinned}, which "${constraints}" excludes. Run tsiac init -upgrade.`);
  if (pinned && findPlugin(source)) return say(`Using ${source} ${pinned}, which is installed.`);

  const offers: Offer[] = [];
  for (const method of installationMethods(pluginFolders)) {
    // A registry is asked only for what no mirror holds.
    if (method.kind === 'direct' && offers.length > 0) continue;
    offers.push(
      ...(await offersFrom(method, source)).filter(({ version }) => (pinned ? version === pinned : fits(version))),
    );
  }
  const [offer] = offers.sort((a, b) => compareVersions(b.version, a.version));
  if (!offer)
    throw new Error(
      `No mirror or registry has ${pinned ?? (constraints ? `a version that fits "${constraints}"` : 'it')} for ${PLATFORM}.`,
    );
  const { address, version, from } = offer;
  say(`Installing ${address} ${version} from ${from}...`);
  const earlier = locked.get(address)?.version === version ? locked.get(address)!.hashes : [];
  const hashes = [...new Set([...earlier, ...(await place(offer, earlier, say))])].sort();
  const entry = { version, constraints: normalizeConstraints(constraints) || undefined };
  locked.set(address, { ...entry, hashes });
  // Both entries name one version. The other tool fills in the hashes of its own build.
  for (const other of addressesOf(source))
    if (locked.has(other) && locked.get(other)!.version !== version) locked.set(other, { ...entry, hashes: [] });
}
