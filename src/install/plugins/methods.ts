// Where provider binaries may come from, by Terraform's CLI configuration.
import { join } from 'node:path';
import { fail } from '../../language/syntax/diagnostics';
import { textsOf, type Item } from '../../language/syntax/hcl1';
import { userFolder, type CliConfiguration } from '../cli-configuration';

export interface Method {
  readonly kind: 'filesystem_mirror' | 'network_mirror' | 'direct';
  /** A mirror's folder or URL. */
  readonly place: string;
  /** Whether it may be asked for a provider that has these addresses. */
  serves(...addresses: string[]): boolean;
}

/** A pattern is an address whose parts may be `*`, and whose host may be left out. */
export function matches(pattern: string, address: string): boolean {
  const [wanted, parts] = [pattern.toLowerCase().split('/').reverse(), address.split('/').reverse()];
  const isPublicHost = (part: string): boolean => /^registry\.(terraform\.io|opentofu\.org)$/.test(part);
  return parts.every((part, at) => (at < wanted.length ? ['*', part].includes(wanted[at]!) : isPublicHost(part)));
}

function methodFrom({ key: kind, items, range }: Item): Method {
  if (kind !== 'filesystem_mirror' && kind !== 'network_mirror' && kind !== 'direct') {
    fail('Unsupported installation method', `tsiac does not support ${kind}. Use a filesystem_mirror.`, range);
  }
  const [included = [], excluded = []] = ['include', 'exclude'].map((name) => textsOf(items, name));
  const place = textsOf(items, kind === 'network_mirror' ? 'url' : 'path')?.[0] ?? '';
  if (!place && kind !== 'direct') fail('Incomplete mirror', `A ${kind} needs its path or url.`, range);
  if (kind === 'network_mirror' && !URL.canParse(place))
    fail('Invalid mirror', 'Its url must start with https://.', range);
  function serves(...addresses: string[]): boolean {
    const applies = (pattern: string): boolean => addresses.some((address) => matches(pattern, address));
    return (included.length === 0 || included.some(applies)) && !excluded.some(applies);
  }
  return { kind, place, serves };
}

const mirrorAt = (place: string): Method => ({ kind: 'filesystem_mirror', place, serves: () => true });

function impliedMirrors({ workdir }: CliConfiguration): string[] {
  const { env, startFolder } = workdir;
  const shared = (env.XDG_DATA_DIRS || '/usr/local/share:/usr/share').split(':');
  const own = env.XDG_DATA_HOME || join(userFolder(workdir), '../.local/share');
  const folders = ['terraform.d', join(startFolder, 'terraform.d'), userFolder(workdir), join(own, 'opentofu')];
  return [...folders, ...[own, ...shared].map((data) => join(data, 'terraform'))].map((each) => join(each, 'plugins'));
}

/** `pluginFolders` are those of -plugin-dir, which take the place of all other methods. */
export function installationMethods(cli: CliConfiguration, pluginFolders: readonly string[]): Method[] {
  if (pluginFolders.length > 0) return pluginFolders.map(mirrorAt);
  return (
    cli.installation?.map(methodFrom) ?? [...impliedMirrors(cli).map(mirrorAt), { ...mirrorAt(''), kind: 'direct' }]
  );
}
