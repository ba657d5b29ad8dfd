// The wanted versions of a provider that a mirror or a registry has for one platform.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { defaultRegistry, type CliConfiguration } from '../cli-configuration';
import { RequestError, get } from '../http';
import { askJson, serviceAt, type Answer } from '../service';
import { compareVersions, parseConstraint } from '../../config/versions';
import { addressesOf, binaryIn } from './installed';
import { LOCK_FILE } from './lock-file';
import type { Method } from './methods';
import { verifySignature } from './signature';

/** `hashes` are what the source vouches for. The package must match one of them, and they go into the lock file. */
export type Package = { readonly hashes: readonly string[]; readonly otherPlatforms?: readonly string[] } & (
  { readonly folder: string } | { readonly zip: string | URL }
);

export interface Offer {
  readonly address: string;
  readonly version: string;
  /** For the user: where it comes from. */
  readonly from: string;
  locate(say: (line: string) => void): Promise<Package>;
}

export interface Search {
  readonly cli: CliConfiguration;
  readonly platform: string;
  /** It passes only well-formed versions. */
  wants(version: string): boolean;
}

/** A search's test of versions. One that the lock file pins is the only one wanted, and must fit. */
export function versionsWanted(constraints: string, pinned: string | undefined): Search['wants'] {
  const fits = parseConstraint(constraints)!;
  if (!pinned) return fits;
  if (fits(pinned)) return (version) => version === pinned;
  throw new Error(`${LOCK_FILE} holds version ${pinned}, which "${constraints}" excludes. Run tsiac init -upgrade.`);
}

/** Of two with one version, the earlier. */
export const newestOf = (offers: readonly Offer[]): Offer | undefined =>
  offers.toSorted((a, b) => compareVersions(b.version, a.version))[0];

/** A source that lacks a provider is no fault, since another may have it. */
function unlessAbsent(thrown: unknown): undefined {
  if (thrown instanceof RequestError && thrown.status === 404) return undefined;
  throw thrown;
}

const namesIn = (folder: string): string[] =>
  existsSync(folder) && statSync(folder).isDirectory() ? readdirSync(folder) : [];

function inFolder(place: string, address: string, { cli, platform, wants }: Search): Offer[] {
  // A folder may be spelt as its author does, such as Azure/azapi.
  const descend = (folder: string, step: string): string =>
    join(folder, namesIn(folder).find((name) => name.toLowerCase() === step) ?? step);
  const base = address.split('/').reduce(descend, cli.workdir.path(place));
  return namesIn(base).flatMap((name) => {
    const folder = join(base, name, platform);
    const zipped = new RegExp(`^terraform-provider-[^_]+_(.+)_${platform}\\.zip$`, 'i').exec(name)?.[1];
    if (!wants(zipped ?? name) || (!zipped && !binaryIn(folder, address))) return [];
    return {
      address,
      version: zipped ?? name,
      from: place,
      locate: async () => ({ hashes: [], ...(zipped ? { zip: join(base, name) } : { folder }) }),
    };
  });
}

async function inNetworkMirror(place: string, address: string, { cli, platform, wants }: Search): Promise<Offer[]> {
  // Without the dot, a host with a port would read as a scheme.
  const base = new URL(`./${address}/`, place.replace(/\/?$/, '/'));
  const ask = <T>(name: string): Promise<Answer<T> | undefined> =>
    askJson<T>(cli, new URL(name, base), cli.tokenFor(base.host)).catch(unlessAbsent);
  const index = await ask<{ versions: object }>('index.json');
  const versions = Object.keys(index?.versions ?? {}).filter(wants);
  for (const version of versions.sort(compareVersions).reverse()) {
    const release = await ask<{ archives: Record<string, { url: string; hashes?: string[] }> }>(`${version}.json`);
    const archive = release?.archives?.[platform];
    if (!archive) continue;
    const found = { zip: new URL(archive.url, release.url), hashes: archive.hashes ?? [] };
    return [{ address, version, from: base.host, locate: async () => found }];
  }
  return [];
}

interface Download {
  readonly filename: string;
  readonly download_url: string;
  readonly shasums_url: string;
  readonly shasums_signature_url: string;
  readonly signing_keys: { readonly gpg_public_keys?: readonly { readonly ascii_armor: string }[] | null };
}

async function inRegistry(address: string, { cli, platform, wants }: Search): Promise<Offer[]> {
  const [host, name] = address.split(/\/(.*)/) as [string, string];
  const ask = await serviceAt(cli, host, 'providers.v1');
  const listing = await ask<{ versions: { version: string; platforms?: { os: string; arch: string }[] }[] }>(
    `${name}/versions`,
  ).catch(unlessAbsent);
  async function locate(version: string, say: (line: string) => void): Promise<Package> {
    const download = await ask<Download>(`${name}/${version}/download/${platform.replace('_', '/')}`);
    const fetchBytes = (place = ''): Promise<Buffer> =>
      get(cli, {
        url: new URL(place, download.url),
        read: async (response) => Buffer.from(await response.arrayBuffer()),
      });
    const sums = await fetchBytes(download.shasums_url);
    const keys = (download.signing_keys?.gpg_public_keys ?? []).map((key) => key.ascii_armor);
    // OpenTofu's registry lists providers whose authors have given it no key.
    if (keys.length === 0 && host !== 'registry.opentofu.org')
      throw new Error(`${host} gives no key to check its signature with.`);
    if (keys.length === 0) say('  It is not signed: the registry has no key for it.');
    else say(`  Signed by key ${await verifySignature(sums, await fetchBytes(download.shasums_signature_url), keys)}.`);
    const lines = [...sums.toString().matchAll(/^([\da-f]{64})[ \t]+\*?(.+?)\r?$/gm)];
    const own = lines.find(([, , filename]) => filename === download.filename);
    if (!own) throw new Error(`Its checksums do not list the package for ${platform}.`);
    return {
      zip: new URL(download.download_url!, download.url),
      hashes: [`zh:${own[1]}`],
      otherPlatforms: lines.map(([, sum]) => `zh:${sum}`),
    };
  }
  const fitting = (listing?.versions ?? []).filter(
    ({ version, platforms }) =>
      wants(version) && (platforms?.some(({ os, arch }) => `${os}_${arch}` === platform) ?? true),
  );
  return fitting.map(({ version }) => ({ address, version, from: host, locate: (say) => locate(version, say) }));
}

export async function offersFrom({ kind, place, serves }: Method, source: string, search: Search): Promise<Offer[]> {
  const addresses = addressesOf(source);
  if (kind === 'direct') {
    const address = source.replace(/^registry\.terraform\.io(?=\/)/, defaultRegistry(search.cli));
    return serves(source, address) ? inRegistry(address, search) : [];
  }
  const served = addresses.filter((address) => serves(address));
  if (kind === 'filesystem_mirror') return served.flatMap((address) => inFolder(place, address, search));
  const answers = await Promise.allSettled(served.map((address) => inNetworkMirror(place, address, search)));
  const offers = answers.flatMap((answer) => (answer.status === 'fulfilled' ? answer.value : []));
  // A mirror in a bucket may answer 403 for the address that it does not hold.
  for (const answer of answers) if (answer.status === 'rejected' && offers.length === 0) throw answer.reason;
  return offers;
}
