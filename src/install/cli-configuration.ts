// What Terraform's CLI configuration and the environment say about hosts and about installing.
import { readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { itemsUnder, parseHcl1, textsOf, type Item } from '../language/syntax/hcl1';
import { onDisk, readSource } from '../language/syntax/source';
import type { Workdir } from '../workdir';

export interface CliConfiguration {
  readonly workdir: Workdir;
  /** What is in the provider_installation block, if there is one. */
  readonly installation: readonly Item[] | undefined;
  readonly pluginCache: string | undefined;
  tokenFor(host: string): string | undefined;
  /** The URLs of a host's services, where a `host` block takes the place of discovery. */
  servicesOf(host: string): Readonly<Record<string, string | undefined>> | undefined;
}

const isWindows = process.platform === 'win32';
const homeOf = (workdir: Workdir): string => (isWindows && workdir.env.APPDATA) || workdir.home;

/** The user's own folder for either tool. */
export const userFolder = (workdir: Workdir): string =>
  join(homeOf(workdir), isWindows ? 'terraform.d' : '.terraform.d');

function filesIn(workdir: Workdir, folder: string | undefined, pattern: RegExp): string[] {
  if (!folder || !workdir.isFolder(folder)) return [];
  const names = onDisk(workdir, folder, 'read', (path) => readdirSync(path)).filter((name) => pattern.test(name));
  return names.sort().map((name) => join(folder, name));
}

/** On a host, the later file wins. */
function configurationFiles(workdir: Workdir): string[] {
  const [{ env, startFolder }, own] = [workdir, userFolder(workdir)];
  const chosen = env.TF_CLI_CONFIG_FILE || env.TERRAFORM_CONFIG;
  if (chosen) return [join(own, 'credentials.tfrc.json'), resolve(startFolder, chosen)];
  const xdg = env.XDG_CONFIG_HOME && join(env.XDG_CONFIG_HOME, 'opentofu');
  const main = filesIn(workdir, homeOf(workdir), isWindows ? /^(terraform|tofu)\.rc$/ : /^\.(terraform|tofu)rc$/);
  return [
    ...(main.length > 0 ? main : filesIn(workdir, xdg, /^tofurc$/)),
    ...filesIn(workdir, workdir.exists(own) ? own : xdg, /\.tfrc(\.json)?$/),
  ];
}

/** Without regard to case, to the default port and to how a name beyond ASCII is spelt. */
const comparable = (host: string): string => (URL.canParse(`https://${host}`) ? new URL(`https://${host}`).host : host);

export function readCliConfiguration(workdir: Workdir): CliConfiguration {
  const { env } = workdir;
  const items = configurationFiles(workdir).flatMap((path) =>
    workdir.exists(path) ? parseHcl1(readSource(workdir, path, false)) : [],
  );
  const blockFor = (type: string, host: string): Item[] | undefined =>
    itemsUnder(items, type).findLast(({ key }) => comparable(key) === comparable(host))?.items;
  // In the name, a dot is written as one underscore, and a hyphen may be written as two.
  const hostIn = (name: string): string =>
    comparable(/^TF_TOKEN_(.+)/.exec(name)?.[1]!.replaceAll('__', '-').replaceAll('_', '.') ?? '');
  const expanded = (text: string | undefined): string | undefined =>
    text?.replace(/\$(?:(\w+)|\{([^}]*)\})/g, (_, bare?: string, braced?: string) => env[bare ?? braced!] ?? '');
  return {
    workdir,
    installation: items.findLast(({ key }) => key === 'provider_installation')?.items,
    pluginCache: env.TF_PLUGIN_CACHE_DIR || expanded(textsOf(items, 'plugin_cache_dir')?.[0]),
    tokenFor: (host) =>
      Object.entries(env).find(([name]) => hostIn(name) === comparable(host))?.[1] ||
      textsOf(blockFor('credentials', host) ?? [], 'token')?.[0],
    servicesOf(host) {
      const block = blockFor('host', host);
      return block && Object.fromEntries(itemsUnder(block, 'services').map(({ key, texts }) => [key, texts[0]]));
    },
  };
}

/** The registry for an address that names none: OpenTofu's, unless only Terraform's has a `host` block. */
export const defaultRegistry = ({ servicesOf }: CliConfiguration): string =>
  ['registry.opentofu.org', 'registry.terraform.io'].find(servicesOf) ?? 'registry.opentofu.org';
