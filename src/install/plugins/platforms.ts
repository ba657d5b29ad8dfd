// Packages for any platform, which are fetched to be hashed or mirrored, and never run.
import { copyFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { CliConfiguration } from '../cli-configuration';
import { hashOfFolder } from './hashes';
import { fetchChecked } from './install';
import type { Method } from './methods';
import { newestOf, offersFrom, versionsWanted } from './offers';

export interface Fetching {
  readonly cli: CliConfiguration;
  readonly method: Method;
  readonly platforms: readonly string[];
  say(line: string): void;
}

export interface Wanted {
  readonly source: string;
  readonly constraints: string;
  readonly pinned: string | undefined;
}

export interface Fetched {
  readonly address: string;
  readonly version: string;
  readonly platform: string;
  /** Of its contents. */
  readonly hash: string;
  /** Those that its source gives, for all platforms. */
  readonly vouched: readonly string[];
  /** It lasts only until the next package is asked for. An unpacked mirror has none. */
  readonly zip?: string;
}

/** One package for each platform, all of one version. Throws an error with a plain message. */
export async function* packagesOf(wanted: Wanted, fetching: Fetching): AsyncGenerator<Fetched> {
  const { cli, method, platforms, say } = fetching;
  const { source, constraints } = wanted;
  let { pinned } = wanted;
  for (const platform of platforms) {
    const wants = versionsWanted(constraints, pinned);
    const offer = newestOf(await offersFrom(method, source, { cli, platform, wants }));
    if (!offer)
      throw new Error(`${method.place || 'Its registry'} has no ${pinned ?? 'version that fits'} for ${platform}.`);
    const { address, version, from } = offer;
    pinned = version;
    say(`Fetching ${address} ${version} for ${platform} from ${from}...`);
    const found = await offer.locate(say);
    const known = { address, version, platform, vouched: [...found.hashes, ...(found.otherPlatforms ?? [])] };
    const scratch = cli.workdir.scratch();
    try {
      if ('folder' in found) yield { ...known, hash: await hashOfFolder(found.folder) };
      else {
        const { zip, hashes } = await fetchChecked(found, scratch, fetching);
        yield { ...known, zip, hash: hashes[0] };
      }
    } finally {
      rmSync(scratch, { recursive: true, force: true });
    }
  }
}

function addToIndex(path: string, field: string, key: string, entry: object): void {
  const index = (existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : {}) as Record<string, object>;
  writeFileSync(path, `${JSON.stringify({ [field]: { ...index[field], [key]: entry } }, null, 2)}\n`);
}

/** In the layout that serves as a filesystem mirror, and behind a web server as a network mirror. */
export function addToMirror(mirror: string, { address, version, platform, hash, zip }: Fetched): void {
  const folder = join(mirror, address);
  const name = `terraform-provider-${address.split('/').at(-1)}_${version}_${platform}.zip`;
  mkdirSync(folder, { recursive: true });
  copyFileSync(zip!, join(folder, name));
  addToIndex(join(folder, `${version}.json`), 'archives', platform, { hashes: [hash], url: name });
  addToIndex(join(folder, 'index.json'), 'versions', version, {});
}
