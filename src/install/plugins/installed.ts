// Finds a provider binary that tsiac or Terraform has installed, at the version that the lock file names.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { ifPossible } from '../../if-possible';
import { fail } from '../../language/syntax/diagnostics';
import { itemsUnder } from '../../language/syntax/hcl1';
import type { Workdir } from '../../workdir';
import { readCliConfiguration } from '../cli-configuration';
import { currentHash } from './hashes';
import { readLockFile, type Locked } from './lock-file';
import { matches } from './methods';

const GO_NAMES: Readonly<Record<string, string>> = { win32: 'windows', x64: 'amd64', ia32: '386' };

/** Such as `linux_amd64`. */
export const PLATFORM = [process.platform, process.arch].map((name) => GO_NAMES[name] ?? name).join('_');

/** The provider's own address, and the one under which OpenTofu's registry has the same provider. */
export const addressesOf = (source: string): string[] => [
  ...new Set([source, source.replace(/^registry\.terraform\.io\//, 'registry.opentofu.org/')]),
];

/** A package may hold other files whose names start alike, so the one that is named for the provider comes first. */
export function binaryIn(folder: string, address: string): string | undefined {
  if (!existsSync(folder) || !statSync(folder).isDirectory()) return undefined;
  const names = readdirSync(folder, { withFileTypes: true })
    .flatMap((entry) => (entry.isDirectory() || !entry.name.startsWith('terraform-provider-') ? [] : entry.name))
    .sort();
  const stem = `terraform-provider-${address.split('/').at(-1)}`;
  const name = names.find((each) => each.split(/[_.]/)[0] === stem) ?? names[0];
  return name && resolve(folder, name);
}

/** Terraform's entry decides, where there is one. */
export const lockedVersion = (source: string, locked: ReadonlyMap<string, Locked>): string | undefined =>
  addressesOf(source)
    .map((address) => locked.get(address)?.version)
    .find(Boolean);

export interface InstalledPlugin {
  readonly binary: string;
  readonly version: string;
  /** Of its package's contents, in hexadecimal. */
  readonly digest: string;
  /** Its package matches the lock file, or the entry there has no checksums. Nothing else may be run. */
  readonly isIntact: boolean;
}

/** An intact copy, if there is one. */
export async function findPlugin(workdir: Workdir, source: string): Promise<InstalledPlugin | undefined> {
  const locked = readLockFile(workdir);
  const version = lockedVersion(source, locked);
  if (!version) return undefined;
  let changed: InstalledPlugin | undefined;
  for (const address of addressesOf(source).filter((each) => locked.get(each)?.version === version)) {
    const { hashes } = locked.get(address)!;
    for (const root of [workdir.ownData('providers'), workdir.data('providers')]) {
      const folder = workdir.path(join(root, address, version, PLATFORM));
      const binary = binaryIn(folder, address);
      if (!binary) continue;
      const hash = await currentHash(folder, workdir.cache('hashes'));
      const digest = Buffer.from(hash.slice('h1:'.length), 'base64').toString('hex');
      const found = { binary, version, digest, isIntact: hashes.length === 0 || hashes.includes(hash) };
      if (found.isIntact) return found;
      changed ??= found;
    }
  }
  return changed;
}

/** The installed binary would run in place of the one that the user is working on. */
export function refuseOverride(workdir: Workdir, source: string): void {
  // A fault in these files is for init to tell.
  const installation = ifPossible(() => readCliConfiguration(workdir).installation) ?? [];
  const override = itemsUnder(installation, 'dev_overrides').find(({ key }) => matches(key, source));
  if (!override) return;
  const detail = `tsiac does not support dev_overrides, which names ${override.key}. Use a filesystem_mirror.`;
  fail('Unsupported installation method', detail, override.range);
}
