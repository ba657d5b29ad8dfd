import { chmodSync } from 'node:fs';
import { GATE, terraformData } from '../support/blocks';
import { rootAt, SECRET } from '../support/place';
import { usePostgres } from '../support/postgres';
import { expectNoSecret, holdsForATeam } from './week';

const postgres = usePostgres();

holdsForATeam(postgres.place, { lockOutlivesRun: false });

test('an apply whose session was ended takes the lock again, and stores its work', async () => {
  const p = rootAt(postgres.place('ended'));
  p.write('gate.tf', terraformData('gate', GATE));
  const applied = p.apply();
  await p.waitFor('waiting');
  const [, id] = /force-unlock (\S+)/.exec(await p.refuses('plan'))!;
  await p.ok('force-unlock', '-force', id);
  p.write('release', '');
  await applied;
  expect(postgres.sql('SELECT data FROM ended.states')).toMatch(/^(?![^]*tainted)[^]*"gate"/);
});

test('names stay names, and a role that may only read can plan', async () => {
  const [place, names] = [postgres.place('a"; --'), { table_name: 'My states', index_name: "it's" }];
  await rootAt(place, names).apply();
  postgres.sql(`CREATE ROLE reader LOGIN PASSWORD 'a b:c'; GRANT USAGE ON SCHEMA "a""; --" TO reader;
    GRANT SELECT ON "a""; --"."My states" TO reader`);
  const conn_str = `host=127.0.0.1 port=${postgres.port} dbname=postgres user=reader password='a b:c' statement_timeout=9s`;
  await rootAt(place, { ...names, conn_str }).expectQuiet();
});

test("libpq's variables, password file and certificates count", async () => {
  const env = { PGHOST: '127.0.0.1', PGPORT: `${postgres.port}`, PGUSER: 'postgres', PGSSLMODE: 'verify-full' };
  const p = rootAt({ ...postgres.place(), env });
  expect(await p.refuses('init')).toContain('self-signed');
  p.env.PGSSLROOTCERT = postgres.certFile;
  expect(await p.refuses('init')).toContain('asks for a password');
  p.write('.pgpass', `other:*:*:*:wrong\n127.0.0.1:*:postgres:postgres:${SECRET}\n`);
  chmodSync(p.path('.pgpass'), 0o600);
  await p.ok('init');
});

test('a sensitive connection string is recorded without its password, which may change', async () => {
  const p = rootAt(postgres.place(), { conn_str: '${var.url}' }, { TF_VAR_url: postgres.url() });
  p.write('variables.tf', 'variable "url" { sensitive = true }');
  await p.ok('init');
  p.env.TF_VAR_url = postgres.url(`postgres:${SECRET}-2`);
  expect(await p.refuses('plan')).toContain('password authentication failed');
  p.env.TF_VAR_url = `${postgres.url()}2`;
  expect(await p.refuses('plan')).toContain('The backend has changed');
  expectNoSecret(p);
});

test.each([
  [`postgres://me:${SECRET}/@127.0.0.1:9`, 'percent-encoded'],
  [`host=127.0.0.1 port=9 password=${SECRET} service=a`, 'parameter service'],
  [`postgres://me:${SECRET}@127.0.0.1:9/a`, 'ECONNREFUSED'],
])('%s is refused, and not quoted', async (conn_str, reason) => {
  const p = rootAt(postgres.place(), { conn_str });
  expect(await p.refuses('init')).toContain(reason);
  expect(p.printed).not.toContain(SECRET);
});

test('a migration to another name of the same server copies nothing, and is not kept out by its own lock', async () => {
  const p = rootAt(postgres.place());
  await p.ok('workspace', 'new', 'blue');
  await p.ok('init', `-backend-config=conn_str=${postgres.url()}`);
  await p.apply();
  const renamed = `-backend-config=conn_str=${postgres.url().replace('127.0.0.1', 'localhost')}`;
  expect((await p.ok('init', '-migrate-state', renamed)).stdout).toContain('holds its state already');
  await p.expectQuiet();
});
