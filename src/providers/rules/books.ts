import type { Book } from './vocabulary';

const selfContained = async (): Promise<Book> => ({ isSelfContained: true });

/** By a provider's source without its host. A book is loaded only by a run that uses its provider. */
export const BOOKS = new Map<string, () => Promise<Book>>([
  ['hashicorp/archive', selfContained],
  ['hashicorp/aws', async () => (await import('./rows/aws')).aws],
  ['hashicorp/cloudinit', selfContained],
  ['hashicorp/local', async () => (await import('./rows/local')).local],
  ['hashicorp/null', selfContained],
  ['hashicorp/random', selfContained],
  ['hashicorp/time', selfContained],
  ['hashicorp/tls', selfContained],
]);

export async function bookOf(source: string): Promise<Book | undefined> {
  return BOOKS.get(source.replace(/^[^/]*\//, '').replace(/^opentofu\//, 'hashicorp/'))?.();
}
