// A connection string, as Terraform's driver reads it. The Node driver's own reader knows only URLs, and only the
// environment of the process.
import { userInfo } from 'node:os';
import { ifPossible } from '../../if-possible';
import { fail } from '../../language/syntax/diagnostics';
import type { Env } from '../../workdir';

export type Parameters = Readonly<
  Record<'host' | 'port' | 'user' | 'dbname', string> & Partial<Record<string, string>>
>;

const VARIABLES = {
  host: 'PGHOST',
  hostaddr: 'PGHOSTADDR',
  port: 'PGPORT',
  dbname: 'PGDATABASE',
  user: 'PGUSER',
  password: 'PGPASSWORD',
  passfile: 'PGPASSFILE',
  service: 'PGSERVICE',
  options: 'PGOPTIONS',
  application_name: 'PGAPPNAME',
  connect_timeout: 'PGCONNECT_TIMEOUT',
  sslmode: 'PGSSLMODE',
  sslcert: 'PGSSLCERT',
  sslkey: 'PGSSLKEY',
  sslrootcert: 'PGSSLROOTCERT',
  sslcrl: 'PGSSLCRL',
};

type Pairs = [name: string, value: string][];

function pairsInUrl(text: string): Pairs {
  // A URL with a login must have a host, which this one may leave to its query.
  const [, login = '', rest] = /^\w+:\/\/(?:([^/?]*)@)?(.*)$/s.exec(text)!;
  const [user = '', ...password] = login.split(':');
  const { hostname, port, pathname, searchParams } = new URL(`postgres://${rest}`);
  const parts = { host: hostname.replace(/^\[|\]$/g, ''), port, dbname: pathname.slice(1), user };
  const pairs = Object.entries({ ...parts, password: password.join(':') });
  return [...pairs.map(([name, value]): Pairs[0] => [name, decodeURIComponent(value)]), ...searchParams];
}

function pairsInWords(text: string): Pairs | undefined {
  const pair = /\s*([\w.]+)\s*=\s*(?:'((?:[^'\\]|\\.)*)'|((?:[^\s\\]|\\.)*))/gsy;
  if (text.replace(pair, '').trim()) return undefined;
  return Array.from(text.matchAll(pair), ([, name, quoted, bare]) => [
    name!,
    (quoted ?? bare!).replace(/\\(.)/gs, '$1'),
  ]);
}

const pairsIn = (text: string): Pairs | undefined =>
  ifPossible(() => (/^postgres(ql)?:\/\//.test(text) ? pairsInUrl : pairsInWords)(text))?.filter(([, value]) => value);

export function parametersOf(text = '', env: Env): Parameters {
  const pairs = pairsIn(text);
  if (!pairs) {
    const forms =
      'postgres://USER:PASSWORD@HOST/DATABASE, with special characters percent-encoded, or "host=HOST user=USER"';
    fail('Invalid connection string', `conn_str, or PG_CONN_STR, must have the form ${forms}.`);
  }
  const inherited = Object.entries(VARIABLES).flatMap(([name, variable]) =>
    env[variable] ? [[name, env[variable]]] : [],
  );
  const given: Partial<Record<string, string>> = Object.fromEntries([...inherited, ...pairs]);
  const user = given.user ?? env.USER ?? userInfo().username;
  return { host: 'localhost', port: '5432', dbname: user, ...given, user };
}

export const databaseIn = ({ host, port, dbname }: Parameters): string =>
  `postgres://${host.includes(':') ? `[${host}]` : host[0] === '/' ? encodeURIComponent(host) : host.toLowerCase()}:${port}/${dbname}`;

/** Any other setting, such as a schema's name, stays as it is. */
export function withoutLogin(text: string): string {
  if (!/[=:]/.test(text)) return text;
  const kept = (pairsIn(text) ?? []).filter(([name]) => /^(host|port|dbname|user|sslmode|sslrootcert)$/.test(name));
  return kept.map(([name, value]) => `${name}='${value.replace(/['\\]/g, '\\$&')}'`).join(' ');
}
