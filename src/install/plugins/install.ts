// Installs one provider binary under .terraform/tsiac/providers.
import {
  accessSync,
  chmodSync,
  constants,
  createWriteStream,
  mkdirSync,
  mkdtempSync,
  renameSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Response } from 'undici';
import { ifPossible } from '../../if-possible';
import type { CliConfiguration } from '../cli-configuration';
import { get } from '../http';
import { unpack } from '../unpack';
import { downloadOnce, type Hashes } from './downloads';
import { currentHash, hashOfFolder, hashOfZip } from './hashes';
import { PLATFORM, addressesOf, binaryIn, findPlugin, lockedVersion } from './installed';
import { LOCK_FILE, normalizeConstraints, type Locked } from './lock-file';
import { installationMethods } from './methods';
import { newestOf, type Offer, offersFrom, type Package, versionsWanted } from './offers';

interface Installing {
  readonly cli: CliConfiguration;

  readonly upgrade: boolean;
  readonly pluginFolders: readonly string[];
  /** The lock file's entries, which an installation adds to. */
  readonly locked: Map<string, Locked>;
  say(line: string): void;
}

async function saveZip(response: Response, path: string, say: Installing['say']): Promise<string> {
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

const matches = (found: readonly string[], trusted: readonly string[]): boolean =>
  trusted.length === 0 || trusted.some((hash) => found.includes(hash));

function requireMatch(found: readonly string[], trusted: readonly string[], whose: string): void {
  if (!matches(found, trusted)) throw new Error(`The package matches none of the checksums ${whose}.`);
}

/** Unpacks it within `scratch`. The first of the hashes is that of its contents. */
export async function fetchChecked(
  { zip: place, hashes: vouched }: Package & { zip: string | URL },
  scratch: string,
  { cli, say }: Pick<Installing, 'cli' | 'say'>,
): Promise<{ zip: string; folder: string; hashes: [string, string] }> {
  const read = (response: Response): Promise<string> => saveZip(response, join(scratch, 'zip'), say);
  const zip =
    typeof place === 'string' ? place : await get(cli, { url: place, retriesFrom: 'TF_PROVIDER_DOWNLOAD_RETRY', read });
  const folder = join(scratch, 'content');
  await unpack(zip, 'zip', folder);
  const hashes: [string, string] = [await hashOfFolder(folder), await hashOfZip(zip)];
  requireMatch(hashes, vouched, 'that its source gives');
  return { zip, folder, hashes };
}

/** Nothing appears at `target` until it has been checked. Gives the hash of what is there. */
async function unpackChecked(
  found: Package & { zip: string | URL },
  address: string,
  target: string,
  locked: readonly string[],
  installing: Installing,
): Promise<string> {
  mkdirSync(dirname(target), { recursive: true });
  const scratch = mkdtempSync(join(dirname(target), '.download-'));
  const folder = join(scratch, 'content');
  async function fetch(): Promise<Hashes> {
    const { hashes } = await fetchChecked(found, scratch, installing);
    requireMatch(hashes, locked, `in ${LOCK_FILE}`);
    const binary = binaryIn(folder, address);
    if (!binary) throw new Error('The package holds no provider.');
    chmodSync(binary, 0o755);
    return hashes;
  }
  const isTrusted = (hashes: Hashes): boolean =>
    found.hashes.length + locked.length > 0 && matches(hashes, found.hashes) && matches(hashes, locked);
  try {
    const { zip } = found;
    const hashes = await (typeof zip === 'string'
      ? fetch()
      : downloadOnce(installing.cli.workdir, zip, folder, isTrusted, fetch));
    rmSync(target, { recursive: true, force: true });
    renameSync(folder, target);
    return hashes[0];
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** Where the plugin cache keeps a package. One that cannot be written only costs a download. */
const writableCache = (folder: string): string | undefined =>
  ifPossible(() => {
    mkdirSync(dirname(folder), { recursive: true });
    accessSync(dirname(folder), constants.W_OK);
    return folder;
  });

/** Gives the hashes for the lock file. */
async function place(offer: Offer, locked: readonly string[], installing: Installing): Promise<string[]> {
  const { workdir, pluginCache } = installing.cli;
  const tail = [offer.address, offer.version, PLATFORM];
  const own = workdir.path(workdir.ownData('providers', ...tail));
  const shared = pluginCache && workdir.path(join(pluginCache, ...tail));
  function linkTo(folder: string): void {
    rmSync(own, { recursive: true, force: true });
    mkdirSync(dirname(own), { recursive: true });
    symlinkSync(resolve(folder), own, 'junction');
  }
  // The cache vouches for nothing, so only the lock file can say that what it holds is right.
  if (
    shared &&
    binaryIn(shared, offer.address) &&
    locked[0] &&
    locked.includes(await currentHash(shared, workdir.cache('hashes')).catch(() => ''))
  ) {
    linkTo(shared);
    return [];
  }
  const found = await offer.locate(installing.say);
  const kept = 'folder' in found ? found.folder : (shared && writableCache(shared)) || own;
  const hash =
    'zip' in found
      ? await unpackChecked(found, offer.address, kept, locked, installing)
      : await currentHash(kept, workdir.cache('hashes'));
  if ('folder' in found) requireMatch([hash], locked, `in ${LOCK_FILE}`);
  if (kept !== own) linkTo(kept);
  return [hash, ...found.hashes, ...(found.otherPlatforms ?? [])];
}

/** Throws an error with a plain message. */
export async function installPlugin(source: string, constraints: string, installing: Installing): Promise<void> {
  const { cli, upgrade, pluginFolders, locked, say } = installing;
  const pinned = upgrade ? undefined : lockedVersion(source, locked);
  const search = { cli, platform: PLATFORM, wants: versionsWanted(constraints, pinned) };
  if (pinned && (await findPlugin(cli.workdir, source))?.isIntact)
    return say(`Using ${source} ${pinned}, which is installed.`);

  const offers: Offer[] = [];
  for (const method of installationMethods(cli, pluginFolders)) {
    // A registry is asked only for what no mirror holds, and nothing is asked once the locked version is found.
    if (offers.length > 0 && (pinned || method.kind === 'direct')) continue;
    offers.push(...(await offersFrom(method, source, search)));
  }
  const offer = newestOf(offers);
  if (!offer)
    throw new Error(
      `No mirror or registry has ${pinned ?? (constraints ? `a version that fits "${constraints}"` : 'it')} for ${PLATFORM}.`,
    );
  const { address, version, from } = offer;
  say(`Installing ${address} ${version} from ${from}...`);
  const earlier = locked.get(address)?.version === version ? locked.get(address)!.hashes : [];
  const hashes = [...new Set([...earlier, ...(await place(offer, earlier, installing))])].sort();
  const entry = { version, constraints: normalizeConstraints(constraints) || undefined };
  locked.set(address, { ...entry, hashes });
  // Both entries name one version. The other tool fills in the hashes of its own build.
  for (const other of addressesOf(source))
    if (locked.has(other) && locked.get(other)!.version !== version) locked.set(other, { ...entry, hashes: [] });
}
