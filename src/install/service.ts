// Finds a registry's service, and asks it for JSON.
import { ifPossible } from '../if-possible';
import { cached } from '../maps';
import type { CliConfiguration } from './cli-configuration';
import { get } from './http';

export type Answer<T> = Partial<T> & { readonly url: URL; readonly header: string | null };

/** An empty or foreign body is an answer with nothing in it, which each caller reports in its own words. */
const fieldsIn = <T>(text: string): Partial<T> => ifPossible(() => JSON.parse(text) as Partial<T>) ?? {};

export const askJson = <T>(cli: CliConfiguration, url: URL, token: string | undefined): Promise<Answer<T>> =>
  get(cli, {
    url,
    token,
    read: async (response) => ({
      ...fieldsIn<T>(await response.text()),
      url: new URL(response.url),
      header: response.headers.get('x-terraform-get'),
    }),
  });

export type Ask = <T>(path: string) => Promise<Answer<T>>;

/** Asks each question once. */
export async function serviceAt(
  cli: CliConfiguration,
  host: string,
  name: 'modules.v1' | 'providers.v1',
): Promise<Ask> {
  const [token, configured] = [cli.tokenFor(host), cli.servicesOf(host)];
  const discovery = new URL(`https://${host}/.well-known/terraform.json`);
  const found = configured ? undefined : await askJson<Record<typeof name, unknown>>(cli, discovery, token);
  const place = (configured ?? found)?.[name];
  if (configured && !place) throw new Error(`The host block for ${host} lacks the service "${name}".`);
  if (typeof place !== 'string') throw new Error(`${host} offers no ${name.replace('s.v1', '')} registry.`);
  const base = new URL(place.replace(/\/?$/, '/'), found?.url ?? discovery);
  const answers = new Map<string, Promise<unknown>>();
  return ((path) => cached(answers, path, () => askJson(cli, new URL(path, base), token))) as Ask;
}
