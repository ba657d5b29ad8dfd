// The part of `init` that installs provider binaries.
import { writeFileSync } from 'node:fs';
import { sourceIn } from '../engine/graph/provider-sources';
import { LOCK_FILE, printLockFile, readLockFile } from '../install/plugins/lock-file';
import { isUserProvider } from '../config/user-providers';
import { binariesNeeded, sourcesImportedFrom } from '../engine/graph/binaries-needed';
import { buildGraph } from '../engine/graph/build';
import type { ProviderSupply } from '../engine/graph/provider-wiring';
import { constraintsOn } from '../engine/graph/requirements';
import { lookUpTypes } from '../engine/inspect';
import { DiagnosticError, error, fail, warning, type Diagnostic } from '../language/syntax/diagnostics';
import { onDisk } from '../language/syntax/source';
import type { StoredObject } from '../state/state';
import { check } from './context';
import { expectBinaries } from './expected-binaries';
import type { Project } from './project';

export interface ProviderInit {
  readonly upgrade?: boolean;
  readonly pluginDir?: readonly string[];
  readonly lockfile?: string;
}

/** Installs what the configuration needs, and what must delete the stored objects. Tells whether any binary is needed. */
export async function initProviders(
  { root, scopeOf, context }: Project,
  stored: readonly StoredObject[],
  options: ProviderInit,
  tested: readonly Project[],
): Promise<boolean> {
  const { user, providers, workdir } = context;
  const withoutBinaries: ProviderSupply = async (source, onlyBinary) =>
    onlyBinary ? undefined : providers.builtIn(source);
  const needed = binariesNeeded(await buildGraph(root, withoutBinaries, []), scopeOf);
  const expected = [...needed].flatMap(([source, isSure]) => (isSure && !isUserProvider(source) ? source : []));
  for (const source of await sourcesImportedFrom(root, withoutBinaries)) needed.set(source, true);
  const typeOf = await lookUpTypes(stored, withoutBinaries);
  for (const { address, provider } of stored) {
    if (address.mode === 'managed' && !typeOf({ address, provider }) && !needed.has(sourceIn(provider)))
      needed.set(sourceIn(provider), false);
  }
  for (const each of tested) {
    providers.configuration = each.root;
    for (const [source, isSure] of binariesNeeded(await buildGraph(each.root, withoutBinaries, []), each.scopeOf))
      needed.set(source, isSure || (needed.get(source) ?? false));
  }
  for (const source of needed.keys()) if (isUserProvider(source)) needed.delete(source);
  if (needed.size === 0) return false;

  const { installPlugin } = await import('../install/plugins/install');
  const { readCliConfiguration } = await import('../install/cli-configuration');
  const locked = readLockFile(workdir);
  const before = printLockFile(workdir, locked);
  const installing = {
    cli: readCliConfiguration(workdir),
    locked,
    upgrade: options.upgrade ?? false,
    pluginFolders: options.pluginDir ?? [],
    say: (line: string) => user.say(`${line}\n`),
  };
  const diagnostics: Diagnostic[] = [];
  for (const [source, isSure] of needed) {
    await installPlugin(source, constraintsOn([root, ...tested.map((each) => each.root)], source), installing).catch(
      (thrown: Error) => {
        if (thrown instanceof DiagnosticError) throw thrown;
        const [summary, detail] = ['Cannot install a provider', `${source}: ${workdir.shown(thrown.message)}`];
        diagnostics.push(
          isSure ? error(summary, detail) : warning(summary, `${detail} The plan will tell whether it is needed.`),
        );
      },
    );
  }
  const after = printLockFile(workdir, locked);
  if (after !== before && options.lockfile)
    fail('The lock file would change', `${LOCK_FILE} lacks what was installed. Run init without -lockfile.`);
  if (after !== before) onDisk(workdir, LOCK_FILE, 'written', (path) => writeFileSync(path, after));
  check(user, diagnostics);
  // This spares the first plan the wait for the schemas. What is wrong with a binary is for that plan to tell.
  await Promise.allSettled([...needed.keys()].map((source) => providers.binary(source)));
  expectBinaries(
    workdir,
    expected.map((source) => [source, 1]),
  );
  return true;
}
