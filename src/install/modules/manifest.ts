// The record of installed modules, which Terraform reads and writes too.
import { existsSync, readFileSync, readdirSync, rmSync } from 'node:fs';
import { resolve, sep } from 'node:path';
import { onDisk } from '../../language/syntax/source';
import { sortedByKey } from '../../language/values/order';
import { writePrivateFile } from '../../state/private-file';
import { ownData, terraformData } from '../../backends/data-folder';
import { isLocalSource } from '../../config/local-path';
import { modulesUnder, type ModuleNode } from '../../config/model';

export interface ModuleRecord {
  readonly source: string;
  readonly version: string | undefined;
  readonly directory: string;
}

/** By the key of the call. */
export type Manifest = Map<string, ModuleRecord>;

/** Holds a folder for each call, named by its key. */
export const modulesFolder = (): string => terraformData('modules').replaceAll(sep, '/');

const manifestPath = (): string => terraformData('modules', 'modules.json');
const formerPath = (): string => ownData('modules', '.manifest.json');

/** A record that is missing or damaged says that nothing is installed, which `init` mends. */
function recordsIn<T>(path: string, convert: (stored: T) => [string, ModuleRecord][]): [string, ModuleRecord][] {
  try {
    return convert(JSON.parse(readFileSync(path, 'utf8')) as T).filter(([key, { source, directory }]) =>
      [key, source, directory].every((text) => typeof text === 'string'),
    );
  } catch {
    return [];
  }
}

interface Shared {
  readonly Modules: { Key: string; Source: string; Version?: string; Dir: string }[];
}

type Former = Record<string, { identity: string; subfolder: string; version?: string; directory: string }>;

/** Version 0.1 stored a package's identity, from which a source of the same meaning can be made. */
function formerSource(identity: string, subfolder: string): string {
  const [, kind, place, query = ''] = /^(?:(\w+)::)?([^?]*)(.*)$/s.exec(identity)!;
  // It did not keep the format of an archive, which is no part of the identity.
  const format = kind === 'archive' && !/\.(zip|tgz|tar|tar\.gz)$/.test(place!) ? '&archive=zip' : '';
  return `${kind === 'git' ? 'git::' : ''}${place}${subfolder === '.' ? '' : `//${subfolder}`}${query}${format}`
    .replace('?&', '?')
    .replace(/\?$/, '');
}

export const readShared = (): Manifest =>
  new Map(
    recordsIn<Shared>(manifestPath(), ({ Modules }) =>
      Modules.map(({ Key, Source, Version, Dir }) => [Key, { source: Source, version: Version, directory: Dir }]),
    ),
  );

/** What version 0.1 installed stays in its folder while it fits, since the state may hold that `path.module`. */
export const readFormer = (): Manifest =>
  new Map(
    recordsIn<Former>(formerPath(), (stored) =>
      Object.entries(stored).map(([key, { identity, subfolder, version, directory }]) => [
        key,
        { source: formerSource(identity, subfolder), version, directory },
      ]),
    ),
  );

export function writeManifest(manifest: Manifest): void {
  const Modules = Array.from(sortedByKey(manifest), ([Key, { source, version, directory }]) => ({
    Key,
    Source: source,
    Version: version,
    Dir: directory,
  }));
  const [path, text] = [manifestPath(), JSON.stringify({ Modules })];
  if (!existsSync(path) || readFileSync(path, 'utf8') !== text)
    onDisk(path, 'written', () => writePrivateFile(path, text));
}

/** For the end of an `init` that found every module. Terraform wants a record of the local ones too. */
export function completeManifest(root: ModuleNode): void {
  const manifest = readShared();
  for (const { path, caller, module } of modulesUnder(root)) {
    if (caller && !isLocalSource(caller.source)) continue;
    manifest.set(path.join('.'), { source: caller?.source ?? '', version: undefined, directory: module.directory });
  }
  writeManifest(manifest);
  if (!existsSync(ownData('modules'))) return;
  const used = Array.from(manifest.values(), ({ directory }) => resolve(directory) + sep);
  for (const name of readdirSync(ownData('modules'))) {
    const path = resolve(ownData('modules', name));
    if (!used.some((directory) => directory.startsWith(path + sep))) rmSync(path, { recursive: true });
  }
}
