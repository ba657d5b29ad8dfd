import type { Workdir } from '../workdir';
import { builtin } from './builtin';
import type { Provider } from './provider';
import { withRules } from './rules';

export const BUILTIN_SOURCE = 'terraform.io/builtin/terraform';

const OFFICIAL = /^registry\.(?:terraform\.io|opentofu\.org)\/(?:hashicorp|opentofu)\/([^/]+)$/;

const NATIVE = new Map<string, () => Promise<Provider>>([
  // One line for each provider, by its official name.
  ['archive', async () => (await import('./archive')).archive],
  ['aws', async () => (await import('./aws')).aws],
  ['external', async () => (await import('./external')).external],
  ['local', async () => (await import('./local')).local],
  ['null', async () => (await import('./null')).nullProvider],
  ['random', async () => (await import('./random')).random],
  ['template', async () => (await import('./template')).template],
]);

export const nativeProviderNames = (): string[] => [...NATIVE.keys()];

/** The provider with this full source address, if tsiac has it built in. */
export async function nativeProvider(source: string, workdir: Workdir): Promise<Provider | undefined> {
  if (source === BUILTIN_SOURCE) return builtin;
  const provider = await NATIVE.get(OFFICIAL.exec(source)?.[1] ?? '')?.();
  return provider && withRules(provider, source, workdir);
}

export const isNative = (source: string): boolean =>
  source === BUILTIN_SOURCE || NATIVE.has(OFFICIAL.exec(source)?.[1] ?? '');
