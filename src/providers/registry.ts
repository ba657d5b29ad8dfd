import type { Workdir } from '../workdir';
import { builtin } from './builtin';
import type { Provider } from './provider';

export const BUILTIN_SOURCE = 'terraform.io/builtin/terraform';

const OFFICIAL = /^registry\.(?:terraform\.io|opentofu\.org)\/(?:hashicorp|opentofu)\/([^/]+)$/;

const NATIVE = new Map<string, (workdir: Workdir) => Promise<Provider>>([
  // One line for each provider, by its official name.
  ['archive', async () => (await import('./archive')).archive],
  ['aws', async () => (await import('./aws')).aws],
  ['external', async () => (await import('./external')).external],
  ['local', async (workdir) => (await import('./local')).local(workdir)],
  ['null', async () => (await import('./null')).nullProvider],
  ['random', async () => (await import('./random')).random],
  ['template', async () => (await import('./template')).template],
]);

export const nativeProviderNames = (): string[] => [...NATIVE.keys()];

/** The provider with this full source address, if tsiac has it built in. */
export async function nativeProvider(source: string, workdir: Workdir): Promise<Provider | undefined> {
  return source === BUILTIN_SOURCE ? builtin : NATIVE.get(OFFICIAL.exec(source)?.[1] ?? '')?.(workdir);
}

export const isNative = (source: string): boolean =>
  source === BUILTIN_SOURCE || NATIVE.has(OFFICIAL.exec(source)?.[1] ?? '');
