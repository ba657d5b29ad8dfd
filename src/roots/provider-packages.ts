// `providers lock` and `providers mirror`. Built-in providers count too, since a block or a teammate may need the binary.
import { writeFileSync } from 'node:fs';
import { modulesUnder } from '../config/model';
import { providerSourceIn } from '../config/terraform-block';
import { isUserProvider } from '../config/user-providers';
import { sameRegistry } from '../engine/graph/provider-sources';
import { constraintsOn, providersNeededBy } from '../engine/graph/requirements';
import { readCliConfiguration } from '../install/cli-configuration';
import { lockedVersion, PLATFORM } from '../install/plugins/installed';
import {
  LOCK_FILE,
  type Locked,
  normalizeConstraints,
  printLockFile,
  readLockFile,
} from '../install/plugins/lock-file';
import type { Method } from '../install/plugins/methods';
import { addToMirror, type Fetched, packagesOf, type Wanted } from '../install/plugins/platforms';
import { DiagnosticError, fail, messageOf } from '../language/syntax/diagnostics';
import { onDisk } from '../language/syntax/source';
import { BUILTIN_SOURCE } from '../providers/registry';
import type { RootContext } from './context';
import { refuseTogether } from './plan-options';
import { loadTree, type Project } from './project';

export interface PackageOptions {
  readonly platform?: readonly string[];
  readonly fsMirror?: string;
  readonly netMirror?: string;
  readonly lockFile?: boolean;
  /** Gives the configurations that the root's tests run. */
  tested?(project: Project): Promise<Project[]>;
}

async function wantedIn(
  context: RootContext,
  locked: ReadonlyMap<string, Locked>,
  { tested }: PackageOptions,
): Promise<Wanted[]> {
  const project = await loadTree(context);
  const roots = [project, ...((await tested?.(project)) ?? [])].map(({ root }) => root);
  const sources = new Set(roots.flatMap(modulesUnder).flatMap((node) => [...providersNeededBy(node).keys()]));
  return [...sources]
    .filter((source) => source !== BUILTIN_SOURCE && !isUserProvider(source))
    .sort()
    .map((source) => ({
      source,
      constraints: constraintsOn(roots, source),
      pinned: lockedVersion(source, locked),
    }));
}

/** The mirrors of the CLI configuration are passed over, as the point is to hear the origin. */
function methodOf({ fsMirror, netMirror }: PackageOptions): Method {
  if (fsMirror && netMirror) refuseTogether('-fs-mirror', '-net-mirror');
  if (netMirror && !URL.canParse(netMirror)) fail('Invalid -net-mirror', 'It must start with https://.');
  const kind = fsMirror ? 'filesystem_mirror' : netMirror ? 'network_mirror' : 'direct';
  return { kind, place: fsMirror ?? netMirror ?? '', serves: () => true };
}

async function fetchAll(
  { workdir, user }: RootContext,
  all: readonly Wanted[],
  options: PackageOptions,
  take: (fetched: Fetched, wanted: Wanted) => void,
): Promise<void> {
  const platforms = [...new Set(options.platform ?? [PLATFORM])];
  const invalid = platforms.find((each) => !/^[a-z\d]+_[a-z\d]+$/.test(each));
  if (invalid !== undefined) fail('Invalid -platform', `"${invalid}" is not a platform such as darwin_arm64.`);
  const say = (line: string): void => user.say(`${line}\n`);
  const fetching = { cli: readCliConfiguration(workdir), method: methodOf(options), platforms, say };
  for (const wanted of all) {
    try {
      for await (const fetched of packagesOf(wanted, fetching)) take(fetched, wanted);
    } catch (thrown) {
      if (thrown instanceof DiagnosticError) throw thrown;
      fail('Cannot fetch a provider', `${wanted.source}: ${workdir.shown(messageOf(thrown))}`);
    }
  }
}

/** Takes all providers if none is named. Tells whether the lock file changed. */
export async function lockProviders(
  context: RootContext,
  names: readonly string[],
  options: PackageOptions,
): Promise<boolean> {
  const { workdir } = context;
  const locked = readLockFile(workdir);
  const [before, all] = [printLockFile(workdir, locked), await wantedIn(context, locked, options)];
  const named = names.map(
    (name) =>
      all.find(({ source }) => source === sameRegistry(providerSourceIn(name))) ??
      fail('No such provider', `The configuration needs no binary of ${name}. tsiac providers shows what it needs.`),
  );
  await fetchAll(context, named[0] ? named : all, options, ({ address, version, hash, vouched }, { constraints }) => {
    const earlier = locked.get(address)?.version === version ? locked.get(address)!.hashes : [];
    const hashes = [...new Set([...earlier, hash, ...vouched])].sort();
    locked.set(address, { version, constraints: normalizeConstraints(constraints) || undefined, hashes });
  });
  const after = printLockFile(workdir, locked);
  if (after !== before) onDisk(workdir, LOCK_FILE, 'written', (path) => writeFileSync(path, after));
  return after !== before;
}

/** Gives the number of providers. */
export async function mirrorProviders(context: RootContext, folder: string, options: PackageOptions): Promise<number> {
  const { workdir } = context;
  const all = await wantedIn(context, options.lockFile === false ? new Map() : readLockFile(workdir), options);
  await fetchAll(context, all, options, (fetched) => addToMirror(workdir.path(folder), fetched));
  return all.length;
}
