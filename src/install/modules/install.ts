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
  symlinkSync,
} from 'node:fs';
import { join, posix, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { DiagnosticError, fail, messageOf } from '../../language/syntax/diagnostics';
import { onDisk } from '../../language/syntax/source';
import type { Locate, RemoteModule } from '../../config/tree';
import type { Workdir } from '../../workdir';
import { identityOf, withoutCredentials, type Source } from './address';
import { readCliConfiguration } from '../cli-configuration';
import { download } from './download';
import { fits, wantedBy, type Wanted } from './installed';
import { readFormer, readShared, writeManifest, type ModuleRecord } from './manifest';
import { moduleRegistries } from './registry';
import { isWithin } from '../unpack';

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

/** A login is no part of a package's identity, so it need not be stored. Terraform then downloads that module again. */
const withoutLogin = (source: string): string =>
  source.replace(/(?<=^(?:\w+::)?(?:https?:\/\/|\w+:\/\/(?=[^/?@]*:[^/?]*@)))[^/?]*@/, '');

export function moduleInstaller(workdir: Workdir, upgrade: boolean, say: (line: string) => void): Locate {
  const cli = readCliConfiguration(workdir);
  const remove = (path: string): void => rmSync(workdir.path(path), { recursive: true, force: true });
  const [manifest, former] = [readShared(workdir), readFormer(workdir)];
  const modulesFolder = workdir.data('modules').replaceAll(sep, '/');
  const registries = moduleRegistries(cli);
  /** Each call gets a copy of its own, since modules write files under `path.module`. */
  const downloaded = new Map<string, { readonly root: string; readonly subfolder: string }>();

  /** Makes the folder, and gives the package's place within. */
  async function stage(
    { key, source: written }: RemoteModule,
    source: Source,
    version: string | undefined,
    folder: string,
  ): Promise<string> {
    if (source.kind === 'folder') {
      symlinkSync(fileURLToPath(source.url), folder, 'junction');
      return '.';
    }
    const earlier = downloaded.get(`${identityOf(source)} ${version}`);
    if (earlier) {
      cpSync(workdir.path(earlier.root), folder, { recursive: true, verbatimSymlinks: true });
      return earlier.subfolder;
    }
    say(`Downloading ${withoutCredentials(written)}${version ? ` ${version}` : ''} for ${key}...`);
    return download(
      cli,
      source.kind === 'registry' ? await registries.locate(source, version!) : { ...source, subfolder: '.' },
      folder,
    );
  }

  async function install(module: RemoteModule, { source, accepts }: Wanted): Promise<string> {
    const { key } = module;
    const version = source.kind === 'registry' ? await registries.newest(source, accepts) : undefined;
    const root = posix.join(modulesFolder, key);
    const scratch = onDisk(workdir, modulesFolder, 'written', (path) => {
      mkdirSync(path, { recursive: true });
      return mkdtempSync(join(path, '.download-'));
    });
    try {
      const staged = join(scratch, 'package');
      const subfolder = await stage(module, source, version, staged);
      const directory = posix.join(root, resolveSubfolder(staged, posix.join(subfolder, source.subfolder)));
      remove(root);
      // The record goes first: with no folder it counts for nothing, while an old record would vouch for a new folder.
      record(module, { version, directory });
      renameSync(staged, workdir.path(root));
      remove(workdir.ownData('modules', key));
      downloaded.set(`${identityOf(source)} ${version}`, { root, subfolder });
      say(`- ${key} in ${directory}`);
      return directory;
    } finally {
      remove(scratch);
    }
  }

  function record({ key, source }: RemoteModule, { version, directory }: Omit<ModuleRecord, 'source'>): string {
    writeManifest(workdir, manifest.set(key, { source: withoutLogin(source), version, directory }));
    return directory;
  }

  return async (module) => {
    try {
      const wanted = wantedBy(module);
      const [old, shared] = upgrade ? [] : [former.get(module.key), manifest.get(module.key)];
      if (fits(workdir, wanted, old)) return { directory: record(module, old) };
      return fits(workdir, wanted, shared) ? shared : { directory: await install(module, wanted) };
    } catch (thrown) {
      if (thrown instanceof DiagnosticError) throw thrown;
      const detail = `${module.source} could not be installed. ${workdir.shown(messageOf(thrown))}`;
      fail('Module download failed', withoutCredentials(detail), module.range);
    }
  };
}
