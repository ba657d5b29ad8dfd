// Where provider binaries may come from, by Terraform's CLI configuration.
import { homedir } from 'node:os';
import { join } from 'node:path';
import { fail } from '../../language/syntax/diagnostics';
import { argumentIn, literalText, literalTexts } from '../../language/syntax/static';
import type { Block } from '../../language/syntax/tree';
import { cliConfiguration } from '../sources/host-settings';

export interface Method {
  readonly kind: 'filesystem_mirror' | 'network_mirror' | 'direct';
  /** A mirror's folder or URL. */
  readonly place: string;
  serves(address: string): boolean;
}

/** A pattern is an address whose parts may be `*`, and whose host may be left out. */
function matches(pattern: string, address: string): boolean {
  const wanted = pattern.toLowerCase().split('/').reverse();
  return address
    .split('/')
    .reverse()
    .every(
      (part, at) =>
        wanted[at] === '*' || (wanted[at] ?? (/^registry\.(terraform\.io|opentofu\.org)$/.test(part) && part)) === part,
    );
}

function methodFrom({ type: kind, body, header }: Block): Method {
  if (kind !== 'filesystem_mirror' && kind !== 'network_mirror' && kind !== 'direct') {
    fail('Unsupported installation method', `tsiac does not support ${kind}. Use a filesystem_mirror.`, header);
  }
  const content = body.content();
  const [included, excluded] = ['include', 'exclude'].map((name) => literalTexts(argumentIn(content, name)));
  const place = literalText(argumentIn(content, kind === 'network_mirror' ? 'url' : 'path')) ?? '';
  if (!place && kind !== 'direct') fail('Incomplete mirror', `A ${kind} needs its path or url.`, header);
  const serves = (address: string): boolean =>
    (included?.some((pattern) => matches(pattern, address)) ?? true) &&
    !excluded?.some((pattern) => matches(pattern, address));
  return { kind, place, serves };
}

const mirrorAt = (place: string): Method => ({ kind: 'filesystem_mirror', place, serves: () => true });

/** `pluginFolders` are those of -plugin-dir, which take the place of all other methods. */
export function installationMethods(pluginFolders: readonly string[]): Method[] {
  if (pluginFolders.length > 0) return pluginFolders.map(mirrorAt);
  const configured = cliConfiguration().blocks.find(({ type }) => type === 'provider_installation');
  if (configured) return configured.body.content().blocks.map(methodFrom);
  return [
    ...['terraform.d/plugins', join(homedir(), '.terraform.d/plugins')].map(mirrorAt),
    { ...mirrorAt(''), kind: 'direct' },
  ];
}

export function pluginCache(): string | undefined {
  const configured = literalText(argumentIn(cliConfiguration(), 'plugin_cache_dir'));
  return (
    process.env.TF_PLUGIN_CACHE_DIR || configured?.replace(/\$(\w+)/g, (_, name: string) => process.env[name] ?? '')
  );
}
