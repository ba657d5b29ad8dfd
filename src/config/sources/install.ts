// What `init` does for modules.
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
} from 'node:fs';
import { join, posix } from 'node:path';
import { DiagnosticError, fail, messageOf } from '../../language/syntax/diagnostics';
import { writePrivateFile } from '../../state/private-file';
import type { RemoteModule } from '../tree';
import { identityOf, withoutCredentials } from './address';
import { download } from './download';
import {
  findInstalled,
  locateInstalled,
  manifestPath,
  modulesFolder,
  readManifest,
  wantedBy,
  type Wanted,
} from './installed';
import { moduleRegistries } from './registry';
import { isWithin } from './unpack';

export interface ModuleInstaller {
  locate(module: RemoteModule): Promise<string>;
  /** Deletes the modules that nothing asked for, unless a download failed. */
  finish(): void;
}

const remove = (path: string): void => rmSync(path, { recursive: true, force: true });

/** A step of `*` stands for the only folder there, as at the top of a release's archive. */
function resolveSubfolder(root: string, subfolder: string): string {
  let found = '.';
  for (const step of subfolder.split('/')) {
    const names = step === '*' ? readdirSync(join(root, found)) : [step];
    found = posix.join(found, names[0] ?? step);
    const path = join(root, found);
    if (names.length !== 1 || !existsSync(path) || !statSync(path).isDirectory()) {
      throw new Error(`The package has no folder ${subfolder}.`);
    }
    if (!isWithin(realpathSync(root), realpathSync(path))) throw new Error(`${found} leads out of its package.`);
  }
  return found;
}

export function moduleInstaller({ upgrade, say }: { upgrade: boolean; say(line: string): void }): ModuleInstaller {
  const manifest = readManifest();
  const registries = moduleRegistries();
  const asked = new Set<string>();
  /** Each call gets a copy of its own, since modules write files under `path.module`. */
  const downloaded = new Map<string, { readonly root: string; readonly subfolder: string }>();
  let hasFailed = false;

  function saveManifest(): void {
    writePrivateFile(manifestPath(), JSON.stringify(Object.fromEntries(manifest), null, 2));
  }

  async function install({ key, source: written }: RemoteModule, { source, accepts }: Wanted): Promise<string> {
    const version = source.kind === 'registry' ? await registries.newest(source, accepts) : undefined;
    const identity = identityOf(source);
    const release = `${identity} ${version}`;
    const root = posix.join(modulesFolder(), key);
    mkdirSync(modulesFolder(), { recursive: true });
    const scratch = mkdtempSync(join(modulesFolder(), '.download-'));
    try {
      const staged = join(scratch, 'package');
      let subfolder = downloaded.get(release)?.subfolder;
      if (subfolder) cpSync(downloaded.get(release)!.root, staged, { recursive: true, verbatimSymlinks: true });
      else {
        say(`Downloading ${withoutCredentials(written)}${version ? ` ${version}` : ''} for ${key}...`);
        subfolder = await download(
          source.kind === 'registry' ? await registries.locate(source, version!) : { ...source, subfolder: '.' },
          staged,
        );
      }
      const directory = posix.join(root, resolveSubfolder(staged, posix.join(subfolder, source.subfolder)));
      remove(root);
      // The record goes first: with no folder it counts for nothing, while an old record would vouch for a new folder.
      manifest.set(key, { identity, subfolder: source.subfolder, version, directory });
      saveManifest();
      renameSync(staged, root);
      downloaded.set(release, { root, subfolder });
      say(`- ${key} in ${directory}`);
      return directory;
    } finally {
      remove(scratch);
    }
  }

  return {
    async locate(module) {
      asked.add(module.key);
      try {
        const wanted = wantedBy(module);
        if (wanted.source.kind === 'folder') return await locateInstalled(module);
        const kept = upgrade ? undefined : findInstalled(module.key, wanted, manifest.get(module.key));
        return kept ?? (await install(module, wanted));
      } catch (thrown) {
        hasFailed = true;
        if (thrown instanceof DiagnosticError) throw thrown;
        const detail = `${module.source} could not be installed. ${messageOf(thrown)}`;
        fail('Module download failed', withoutCredentials(detail), module.range);
      }
    },
    finish() {
      if (hasFailed || !existsSync(manifestPath())) return;
      for (const key of manifest.keys()) if (!asked.has(key)) manifest.delete(key);
      saveManifest();
      for (const name of readdirSync(modulesFolder())) {
        if (!manifest.has(name) && name !== posix.basename(manifestPath())) remove(join(modulesFolder(), name));
      }
    },
  };
}
