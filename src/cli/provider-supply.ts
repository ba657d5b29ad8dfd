// The providers of one run: those that are built in, those that users wrote, and the binaries that are installed.
import type { ModuleNode } from '../config/model';
import { isUserProvider, namingOf } from '../config/user-providers';
import type { ProviderSupply } from '../engine/graph/provider-wiring';
import { fail } from '../language/syntax/diagnostics';
import { cached } from '../maps';
import type { Provider } from '../providers/provider';
import { BUILTIN_SOURCE, nativeProvider } from '../providers/registry';
import { LANGUAGE_VERSION } from '../state/state';
import type { Workdir } from '../workdir';

const binaries = new Map<string, Promise<Provider | undefined>>();
const written = new Map<string, Promise<Provider>>();
let workdir: Workdir;
let configuration: { root: ModuleNode; beforeUsersCode(): void } | undefined;
const stops: (() => Promise<void>)[] = [];

async function openBinary(source: string): Promise<Provider | undefined> {
  const found = await (await import('../install/plugins/installed')).findPlugin(workdir, source);
  if (!found) return undefined;
  if (!found.isIntact) {
    const detail = `The package of ${found.binary} matches none of the checksums for ${source} ${found.version} in .terraform.lock.hcl, so it was not run. Run tsiac init to install it again.`;
    fail('A provider does not match the lock file', detail);
  }
  const { pluginProvider } = await import('../providers/plugin');

  return pluginProvider({
    ...found,
    source,
    workdir,
    languageVersion: LANGUAGE_VERSION,
    onStop: (stop) => stops.push(stop),
  });
}

export const supplyProvidersIn = (given: Workdir): void => void (workdir = given);

/** Sets the configuration whose required_providers say where the code of users' providers is. */
export function supplyProvidersOf(root: ModuleNode, beforeUsersCode: () => void): void {
  configuration = { root, beforeUsersCode };
}

function openUserProvider(source: string): Promise<Provider> | undefined {
  if (written.has(source)) return written.get(source);
  const root = configuration?.root;
  const naming = root && namingOf(root, source);
  if (!naming) return undefined;
  configuration!.beforeUsersCode();
  const loading = import('./user-provider').then(({ loadUserProvider }) => loadUserProvider(workdir, naming, root));
  written.set(source, loading);
  return loading;
}

/** TSIAC_OFFICIAL names the providers whose binaries take every type, such as `aws,random`, or is `all`. */
function isSwitchedToBinary(source: string): boolean {
  const names = (workdir.env.TSIAC_OFFICIAL ?? '').split(/\s*,\s*/);
  return source !== BUILTIN_SOURCE && (names.includes('all') || names.includes(source.split('/').at(-1)!));
}

const pins = new WeakMap<ModuleNode, Promise<boolean>>();

/** Nothing where the run has chosen the binary for every type. */
export async function builtInProvider(source: string): Promise<Provider | undefined> {
  const root = source === 'registry.terraform.io/hashicorp/aws' ? configuration?.root : undefined;
  const isPinned =
    root &&
    cached(pins, root, async () => (await import('../engine/graph/aws-version')).pinsAnotherVersion(root, source));
  return (await isPinned) || isSwitchedToBinary(source) ? undefined : nativeProvider(source, workdir);
}

export const supplyProvider: ProviderSupply = async (source, onlyBinary) => {
  if (isUserProvider(source)) return onlyBinary ? undefined : openUserProvider(source);
  const native = onlyBinary ? undefined : await builtInProvider(source);
  return native ?? cached(binaries, source, openBinary);
};

/** A state can be read without its schemas, so a user's provider that does not load must not keep anyone from it. */
export const supplyForReading: ProviderSupply = (source, onlyBinary) => {
  const supplied = supplyProvider(source, onlyBinary);
  return isUserProvider(source) ? supplied.catch(() => undefined) : supplied;
};

const pinOf = (provider: Provider | undefined): string | undefined => provider?.version ?? provider?.codeDigest?.();

/** By source, the version of each binary that this run has opened, and a digest of each user's provider. */
export async function providerPins(): Promise<Record<string, string | undefined>> {
  const opened = [...binaries, ...written].map(async ([source, provider]) => [source, pinOf(await provider)]);
  return Object.fromEntries(await Promise.all(opened));
}

export async function checkPins(pins: Readonly<Record<string, string | undefined>>): Promise<void> {
  for (const [source, pin] of Object.entries(pins)) {
    if (pin === pinOf(await supplyProvider(source, !isUserProvider(source)))) continue;
    const was = isUserProvider(source) ? 'other code' : `version ${pin}`;
    fail('A provider has changed', `The saved plan was made with ${was} of ${source}. Put that back, or plan again.`);
  }
}

export async function stopProviders(): Promise<void> {
  await Promise.all(stops.splice(0).map((stop) => stop()));
}
