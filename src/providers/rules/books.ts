import type { Book } from './vocabulary';

const selfContained = async (): Promise<Book> => ({ isSelfContained: true });

/** By a provider's source without its host. A book is loaded only by a run that uses its provider. */
export const BOOKS = new Map<string, () => Promise<Book>>([
  ['cyrilgdn/postgresql', async () => (await import('./rows/postgresql')).postgresql],
  ['hashicorp/archive', selfContained],
  ['hashicorp/aws', async () => (await import('./rows/aws')).aws],
  ['hashicorp/cloudinit', async () => ({ isSelfContained: true, dataSources: { cloudinit_config: { pure: true } } })],
  ['hashicorp/kubernetes', async () => (await import('./rows/kubernetes')).kubernetes],
  ['hashicorp/local', async () => (await import('./rows/local')).local],
  ['hashicorp/null', selfContained],
  ['hashicorp/random', selfContained],
  ['hashicorp/time', selfContained],
  ['hashicorp/tls', async () => ({ isSelfContained: true, dataSources: { tls_public_key: { pure: true } } })],
  ['hashicorp/vault', async () => (await import('./rows/vault')).vault],
]);

/** The PostgreSQL provider began as HashiCorp's, and some mirrors still file it so. */
export async function bookOf(source: string): Promise<Book | undefined> {
  const name = source.replace(/^[^/]*\//, '').replace(/^opentofu\//, 'hashicorp/');
  return BOOKS.get(name === 'hashicorp/postgresql' ? 'cyrilgdn/postgresql' : name)?.();
}
