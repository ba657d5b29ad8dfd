// Finds a registry's service, and asks it for JSON.
import { cached } from '../../maps';
import { hostSettings } from './host-settings';
import { get } from './http';

export type Answer<T> = Partial<T> & { readonly url: URL; readonly header: string | null };

/** An empty or foreign body is an answer with nothing in it, which each caller reports in its own words. */
export async function askJson<T>(url: URL, token: string | undefined): Promise<Answer<T>> {
  const response = await get(url, token);
  const body = (await response.json().catch(() => ({}))) as Partial<T>;
  return { ...body, url: new URL(response.url), header: response.headers.get('x-terraform-get') };
}

export type Ask = <T>(path: string) => Promise<Answer<T>>;

/** Asks each question once. */
export async function serviceAt(host: string, name: 'modules.v1' | 'providers.v1'): Promise<Ask> {
  const { token, service } = hostSettings(host);
  const discovery = new URL(`https://${host}/.well-known/terraform.json`);
  const found = service(name) ? undefined : await askJson<Record<typeof name, unknown>>(discovery, token);
  const place = service(name) ?? found?.[name];
  if (typeof place !== 'string') throw new Error(`${host} offers no ${name.replace('s.v1', '')} registry.`);
  const base = new URL(place.replace(/\/?$/, '/'), found?.url ?? discovery);
  const answers = new Map<string, Promise<unknown>>();
  return ((path) => cached(answers, path, () => askJson(new URL(path, base), token))) as Ask;
}
