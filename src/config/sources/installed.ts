// Finds the modules that are already on disk. Every plan with a remote module loads this, so it stays light.
import { existsSync, readFileSync } from 'node:fs';
import { posix, relative, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { fail, messageOf } from '../../language/syntax/diagnostics';
import { ownData, terraformData } from '../data-folder';
import type { RemoteModule } from '../tree';
import { parseConstraint } from '../versions';
import { identityOf, parseSource, withoutCredentials, type Source } from './address';

interface Installed {
  readonly identity: string;
  readonly subfolder: string;
  readonly version: string | undefined;
  readonly directory: string;
}

export interface Wanted {
  readonly source: Source;
  readonly accepts: (version: string) => boolean;
}

const portablePath = (path: string): string => relative('.', path).replaceAll(sep, '/') || '.';

/** Holds a folder for each call, named by its key. No key starts with a dot. */
export const modulesFolder = (): string => portablePath(ownData('modules'));
export const manifestPath = (): string => posix.join(modulesFolder(), '.manifest.json');

/** A record that is missing or damaged says that nothing is installed, which `init` mends. */
function orNothing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export function readManifest(): Map<string, Installed> {
  const read = (): [string, Installed][] => Object.entries(JSON.parse(readFileSync(manifestPath(), 'utf8')));
  return new Map(orNothing(read));
}

function installedByTerraform(key: string): Installed {
  const { Modules } = JSON.parse(readFileSync(terraformData('modules', 'modules.json'), 'utf8')) as {
    Modules: { Key: string; Source: string; Version?: string; Dir: string }[];
  };
  const { Source, Version, Dir } = Modules.find(({ Key }) => Key === key)!;
  const source = parseSource(Source);
  return { identity: identityOf(source), subfolder: source.subfolder, version: Version, directory: portablePath(Dir) };
}

export function wantedBy({ source: written, version, range }: RemoteModule): Wanted {
  if (withoutCredentials(written) !== written) range.file.secrets.push(range);
  let source: Source;
  try {
    source = parseSource(written);
  } catch (thrown) {
    fail('Invalid module source', messageOf(thrown), range);
  }
  if (version && source.kind !== 'registry') {
    fail('Invalid module version', 'Only a module from a registry has a version. With git, use ?ref=.', range);
  }
  const accepts = parseConstraint(version ?? '');
  if (!accepts) fail('Invalid module version', `"${version}" is not a constraint such as "~> 1.2".`, range);
  return { source, accepts };
}

/** The folder of an installed copy that still fits: ours, or else Terraform's. */
export function findInstalled(
  key: string,
  { source, accepts }: Wanted,
  ours: Installed | undefined,
): string | undefined {
  const fitting = (installed: Installed | undefined): string | undefined =>
    installed?.identity === identityOf(source) &&
    installed.subfolder === source.subfolder &&
    (source.kind !== 'registry' || accepts(installed.version ?? '')) &&
    existsSync(installed.directory)
      ? installed.directory
      : undefined;
  return fitting(ours) ?? fitting(orNothing(() => installedByTerraform(key)));
}

export async function locateInstalled(module: RemoteModule): Promise<string> {
  const { key, range } = module;
  const wanted = wantedBy(module);
  const ours = readManifest().get(key);
  const directory = findInstalled(key, wanted, ours);
  if (directory) return directory;
  const { source } = wanted;
  if (source.kind === 'folder') return portablePath(posix.join(fileURLToPath(source.url), source.subfolder));
  const name = `module.${key.replaceAll('.', '.module.')}`;
  if (!ours || !existsSync(ours.directory))
    fail('Module not installed', `Run \`tsiac init\` to download ${name}.`, range);
  fail(
    'Module has changed',
    `The installed copy of ${name} no longer fits its source or version. Run \`tsiac init\`.`,
    range,
  );
}
