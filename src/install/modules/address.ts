// What a module's `source` means. A source that cannot be used throws an Error whose message is for the user.
import { isAbsolute, posix } from 'node:path';
import { pathToFileURL } from 'node:url';

export interface RegistryPackage {
  readonly kind: 'registry';
  /** Nothing for the default registry. */
  readonly host: string | undefined;
  /** Such as `terraform-aws-modules/vpc/aws`. */
  readonly name: string;
}

/** A `page` is asked where the package is. The URL of `git` keeps its `ref` and `depth` as a query. */
export type Package =
  | RegistryPackage
  | { readonly kind: 'git' | 'page' | 'folder'; readonly url: URL }
  | { readonly kind: 'archive'; readonly url: URL; readonly format: 'zip' | 'tar' };

export type Source = Package & { readonly subfolder: string };

const REGISTRY = /^(?:([^/.:]+(?:\.[^/.:]+)+(?::\d+)?)\/)?(\w[\w-]*\/\w[\w-]*\/[a-z\d]+)$/i;
const SHORTHAND = /^(github\.com|bitbucket\.org)\/([^/]+\/[^/]+?)(?:\.git)?(?:\/(.*))?$/;
const SCP_LIKE = /^([\w.~-]+@[\w.-]+):\/?(.*)$/;
const ARCHIVE_ENDING = /\.(zip|tgz|tbz2|txz|tzst|tar(?:\.\w+)?)$/;
const GIT_PROTOCOLS = ['https:', 'http:', 'ssh:', 'git:', 'file:'];

function subfolderOf(...parts: string[]): string {
  const subfolder = posix.join('.', ...parts.map((part) => part.replaceAll('\\', '/'))).replace(/\/$/, '');
  if (subfolder.split('/')[0] === '..') throw new Error('The subfolder after // leads out of its package.');
  return subfolder;
}

function gitPackage(url: URL): Package {
  if (!GIT_PROTOCOLS.includes(url.protocol)) throw new Error(`A git source cannot use the protocol ${url.protocol}.`);
  if ([url.username, url.hostname].some((name) => /^(-|%2d)/i.test(name))) {
    throw new Error('The user and the host of a git source cannot start with "-".');
  }
  for (const [name, value] of url.searchParams) {
    if (name !== 'ref' && name !== 'depth') throw new Error(`A git source takes ref and depth, but not ${name}.`);
    if (name === 'ref' && /^[-+]|[\s:]/.test(value)) throw new Error('The ref must name a tag, a branch or a commit.');
    if (name === 'depth' && !/^\d+$/.test(value)) throw new Error('The depth must be a whole number.');
  }
  return { kind: 'git', url };
}

function filePackage(url: URL): Package {
  if (!['https:', 'http:', 'file:'].includes(url.protocol)) {
    throw new Error(`tsiac cannot download over ${url.protocol}. For a repository, start the source with git::.`);
  }
  if (url.searchParams.has('checksum')) throw new Error('tsiac does not implement the checksum of a module source.');
  const format = url.searchParams.get('archive') ?? ARCHIVE_ENDING.exec(url.pathname)?.[1] ?? 'false';
  if (url.searchParams.has('archive'))
    url.search = url.search.slice(1).replace(/(^|&)archive=[^&]*$|(?<=^|&)archive=[^&]*&/, '');
  if (format === 'false') return { kind: url.protocol === 'file:' ? 'folder' : 'page', url };
  if (format === 'zip') return { kind: 'archive', url, format };
  if (['tar.gz', 'tgz', 'tar'].includes(format)) return { kind: 'archive', url, format: 'tar' };
  throw new Error(`tsiac cannot unpack ${format} archives. Use zip or tar.gz.`);
}

function urlOf(place: string, query: string): URL {
  const text = (isAbsolute(place) ? pathToFileURL(place).href : place) + query;
  if (URL.canParse(text)) return new URL(text);
  if (/^[^/]*\.(amazonaws|googleapis)\.com\//.test(place)) {
    throw new Error(
      'tsiac cannot download modules from S3 or GCS buckets (s3::, gcs::). Use git, HTTPS or a registry.',
    );
  }
  throw new Error(
    'A source is a path that starts with ./, ../ or /, a registry address NAMESPACE/NAME/SYSTEM, or a URL.',
  );
}

export function parseSource(text: string): Source {
  const [, forced, path = '', query = ''] = /^(?:(\w+)::)?([^?]*)(.*)$/s.exec(text)!;
  if (forced && !['git', 'http', 'https', 'file'].includes(forced)) {
    throw new Error(`tsiac cannot download ${forced}:: sources. Use git, HTTPS or a registry.`);
  }
  const [, place = '', written = ''] = /^((?:\w+:\/\/)?.*?)(?:\/\/(.*))?$/s.exec(path)!;
  const [, site, repository, inner = ''] = SHORTHAND.exec(place) ?? [];
  const subfolder = subfolderOf(inner, written);
  if (site) return { ...gitPackage(urlOf(`https://${site}/${repository}.git`, query)), subfolder };
  const [, account, remotePath] = SCP_LIKE.exec(place) ?? [];
  if (account) return { ...gitPackage(urlOf(`ssh://${account}/${remotePath}`, query)), subfolder };
  const [, host, name] = REGISTRY.exec(place) ?? [];
  if (name && !forced && !query) return { kind: 'registry', host: host?.toLowerCase(), name, subfolder };
  return { ...(forced === 'git' ? gitPackage : filePackage)(urlOf(place, query)), subfolder };
}

/** Equal for two spellings of one package, whatever the password. The two public registries list the same modules. */
export function identityOf(given: Package): string {
  if (given.kind === 'registry') {
    return `${given.host?.replace(/^registry\.(terraform\.io|opentofu\.org)$/, '') ?? ''}/${given.name.toLowerCase()}`;
  }
  const { protocol, host, pathname, searchParams } = given.url;
  const query = new URLSearchParams(searchParams);
  query.sort();
  return `${given.kind}::${protocol}//${host}${pathname}?${query}`;
}

/** Masks the user, the password and the query of each URL in a text. `git@` and the parameters of ours hold no secret. */
export function withoutCredentials(text: string): string {
  return text
    .replace(/(?<=:\/\/)(?!git@)(?:[^\s/:]*:\S*|[^\s/]*)@/g, '***@')
    .replace(/(?<=[?&])(?!(?:ref|depth|archive)=)([^\s=&]+=)[^\s&]+/g, '$1***');
}
