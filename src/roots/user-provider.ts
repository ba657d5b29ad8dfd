// Loads the code of a provider that a user wrote.
import { existsSync, readFileSync } from 'node:fs';
import Module, { createRequire } from 'node:module';
import { join, resolve, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { modulesUnder, type ModuleNode } from '../config/model';
import type { Naming } from '../config/user-providers';
import { parseConstraint } from '../config/versions';
import { DiagnosticError, fail } from '../language/syntax/diagnostics';
import { typeIn, type Provider } from '../providers/provider';
import * as api from '../providers/public/api';
import { describeException, placedIn } from '../providers/public/exceptions';
import type { Workdir } from '../workdir';
import { digestOfCode } from './provider-digest';
import { cachedTransform } from './transpile-cache';

const API_NAME = 'tsiac/provider';
const CATALOGUES = [
  { mode: 'managed', key: 'resources', maker: 'resource', method: 'apply' },
  { mode: 'data', key: 'dataSources', maker: 'dataSource', method: 'read' },
] as const;

/** Packages are looked up as if by a file in the working directory. */
const importer = ({ folder }: Workdir): string => join(folder, 'main.tf');

// jiti hands the API to what it compiles. What Node loads itself gets the dist/provider.js of some tsiac, which looks here.
Object.assign(globalThis, { [Symbol.for(API_NAME)]: api });
// There may be none near the provider. jiti then compiles an ES module, but for require() Node 20 has only this hook.
const commonJs = Module as unknown as { _resolveFilename(request: string, ...rest: unknown[]): string };
const resolveFilename = commonJs._resolveFilename.bind(Module);
commonJs._resolveFilename = (request, ...rest) =>
  request === API_NAME ? join(__dirname, 'provider.js') : resolveFilename(request, ...rest);

function checkPackage(workdir: Workdir, { source, code: { name }, range }: Naming, root: ModuleNode): void {
  const folders = createRequire(importer(workdir)).resolve.paths(name) ?? [];
  const manifest = folders.map((folder) => join(folder, name, 'package.json')).find(existsSync);
  if (!manifest) fail('Provider not found', `The package ${name} is not installed. Run npm install ${name}.`, range);
  const { version } = JSON.parse(readFileSync(manifest, 'utf8')) as { version?: string };
  for (const each of modulesUnder(root).flatMap(({ module }) => [...module.requiredProviders.values()])) {
    if (each.source !== source || !each.version || parseConstraint(each.version)!(version ?? '')) continue;
    const detail = `${name} ${version ?? 'without a version'} is installed, which "${each.version}" excludes. Install another with npm.`;
    fail('The provider has another version', detail, each.range);
  }
}

async function load(workdir: Workdir, { code: { kind, name }, range }: Naming): Promise<Provider> {
  const { createJiti } = require('jiti') as typeof import('jiti');
  const jiti = createJiti(importer(workdir), {
    virtualModules: { [API_NAME]: api },
    fsCache: false,
    transform: cachedTransform(workdir),
  });
  const specifier = kind === 'npm' ? name : resolve(workdir.folder, name);
  if (kind === 'path' && !jiti.esmResolve(specifier, { try: true }))
    fail('Provider not found', `${name} is neither a file, nor a folder with an index.ts or index.js.`, range);
  const exported = await jiti.import<{ default?: unknown } | undefined>(specifier, { default: true });
  // CommonJS that was compiled from an ES module holds its default export one level down.
  const provider = await checked(exported?.default ?? exported);
  const resolveFrom = (imported: string, file: string): string | undefined =>
    jiti.esmResolve(imported, { try: true, parentURL: pathToFileURL(file).href });
  return {
    ...placedIn(workdir, provider),
    resourceType: async (type) => placedIn(workdir, await provider.resourceType(type)),
    dataSource: async (type) => placedIn(workdir, await provider.dataSource(type)),
    codeDigest: () => digestOfCode(jiti.esmResolve(specifier), resolveFrom),
  };
}

const hasMethod = (value: unknown, name: string): boolean => typeof Object(value)[name] === 'function';

/** Makes each type now, so that a mistake in one is told as the provider's. */
async function checked(exported: unknown): Promise<Provider> {
  if (!hasMethod(exported, 'typeNames'))
    throw new Error(`Its default export must be made by provider() of "${API_NAME}".`);
  const provider = exported as Provider;
  for (const { mode, key, maker, method } of CATALOGUES) {
    for (const name of provider.typeNames(mode)) {
      const rule = `${key}.${name} must be a function that gives what ${maker}() made`;
      const type = await typeIn(provider, mode, name).catch((thrown: unknown) => {
        throw new Error(`${rule}, and calling it failed: ${describeException(thrown)}`);
      });
      if (!hasMethod(type, method)) throw new Error(`${rule}.`);
    }
  }
  return { ...provider, listsAllTypes: true };
}

export async function loadUserProvider(workdir: Workdir, naming: Naming, root: ModuleNode): Promise<Provider> {
  try {
    if (naming.code.kind === 'npm') checkPackage(workdir, naming, root);
    return await load(workdir, naming);
  } catch (thrown) {
    if (thrown instanceof DiagnosticError) throw thrown;
    const reason = describeException(thrown)
      .replace(/\nRequire stack:(\n- .*?(?= \(|$))*/m, '')
      .replace(/\s*\n\s*/g, ' ')
      .replaceAll(workdir.folder + sep, '');
    fail('Cannot load a provider', `${naming.code.name}: ${reason}`, naming.range);
  }
}
