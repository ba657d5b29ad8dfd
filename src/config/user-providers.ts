// Providers that users write, which a configuration names by path or npm package.
import { posix } from 'node:path';
import { error, fail, type Diagnostic, type Range } from '../language/syntax/diagnostics';
import { cached } from '../maps';
import { localPath } from './local-path';
import { modulesUnder, type ModuleNode, type ProviderCode, type RequiredProvider } from './model';

const HOST = 'tsiac.local';
const PACKAGE_NAME = /^(@\w[\w.-]*\/)?\w[\w.-]*$/;

export const isUserProvider = (source: string): boolean => source.startsWith(`${HOST}/`);

/** What to do about a provider that a run lacks. It follows the provider's address in a sentence. */
export const remedyForMissing = (source: string): string =>
  isUserProvider(source)
    ? "which the root module does not name. Give its path or package in the root's required_providers."
    : 'which is not installed. Run tsiac init.';

/** Terraform takes only letters, digits and single dashes in the last part of an address, and no `terraform-` first. */
const addressPart = (text: string): string =>
  (text.toLowerCase().match(/[a-z\d]+/g) ?? []).join('-').replace(/^(terraform-)+/, '');

/** A folder, its index file, and a file with or without its extension are all one provider. */
const stemOf = (path: string): string => path.replace(/\.[cm]?[jt]s$/, '').replace(/(^|\/)index$|\/$/, '');

/** Nothing for a registry's address. The address of a path holds only its last part, so the code can move. */
export function userProviderIn(
  written: string,
  localName: string,
  directory: string,
  range: Range,
): { source: string; code: ProviderCode } | undefined {
  if (written.startsWith('npm:')) {
    const name = written.slice('npm:'.length);
    if (!PACKAGE_NAME.test(name))
      fail('Invalid provider source', 'Write it as npm:name or npm:@scope/name. A version goes in "version".', range);
    return { source: `${HOST}/npm/${addressPart(name)}`, code: { kind: 'npm', name } };
  }
  const name = localPath(directory, written);
  if (name === undefined) return undefined;
  const part = addressPart(posix.basename(stemOf(name))) || addressPart(localName);
  return { source: `${HOST}/path/${part}`, code: { kind: 'path', name } };
}

export type Naming = RequiredProvider & { readonly code: ProviderCode };

const namingsIn = ({ module }: ModuleNode): Naming[] =>
  [...module.requiredProviders.values()].filter((each): each is Naming => each.code !== undefined);

/** Where the code of a provider is. A downloaded module has no say in that. */
export const namingOf = (root: ModuleNode, source: string): Naming | undefined =>
  modulesUnder(root)
    .flatMap((node) => (node.isDownloaded ? [] : namingsIn(node)))
    .find((each) => each.source === source);

export function checkUserProviders(root: ModuleNode, diagnostics: Diagnostic[]): void {
  const chosen = new Map<string, ProviderCode | undefined>();
  for (const node of modulesUnder(root)) {
    for (const { source, code, range } of namingsIn(node)) {
      const used = cached(chosen, source, () => namingOf(root, source)?.code);
      if (!used) {
        const written = code.kind === 'npm' ? `npm:${code.name}` : `./${code.name}`;
        const detail = `${node.prefix.slice(0, -1)} was downloaded, so it cannot choose code to run. If you trust this provider, add it to the root module's required_providers, with source = "${written}".`;
        diagnostics.push(error('The root module must name this provider', detail, range));
      } else if (stemOf(used.name) !== stemOf(code.name) && !(node.isDownloaded && code.kind === 'path')) {
        const detail = `${used.name} and ${code.name} would both be ${source} in the state. Rename one, or use one for both.`;
        diagnostics.push(error('Two providers have one name', detail, range));
      }
    }
  }
}
