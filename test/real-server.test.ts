// A real Vault on loopback, through its own provider binary. Nothing here is emulated.
import { createServer } from 'node:net';
import { installed } from './support/installed';
import { project, type Project } from './support/project';
import { listen, startServer } from './support/servers';

const TOKEN = 'made-up-root-token';
const PROVIDER = 'provider "vault" { skip_child_token = true }';

let address: string;
let p: Project;

beforeAll(async () => {
  // Vault does not tell which port it has got, so it is given one that was free just now.
  const placeholder = createServer();
  const at = `127.0.0.1:${await listen(placeholder)}`;
  placeholder.close();
  const flags = ['-dev', '-dev-no-store-token', `-dev-listen-address=${at}`, `-dev-root-token-id=${TOKEN}`];
  await startServer(installed('vault'), ['server', ...flags], /Root Token:/);
  address = `http://${at}`;
  p = project({ 'provider.tf': PROVIDER, 'main.tf': mount('any', 'any') }, { VAULT_ADDR: address, VAULT_TOKEN: TOKEN });
  await p.ok('init', `-plugin-dir=${installed('provider-binaries', 'others')}`);
}, 600_000);

/** Reads, or with a body writes, behind tsiac's back. */
async function vault(path: string, body?: object) {
  const headers = { 'X-Vault-Token': TOKEN, connection: 'close' };
  const reply = await fetch(`${address}/v1/${path}`, {
    headers,
    ...(body && { method: 'POST', body: JSON.stringify(body) }),
  });
  return JSON.parse((await reply.text()) || '{}').data;
}

/** Each test's blocks take the place of the last one's. */
async function applied(text: string, ...flags: string[]) {
  p.write('main.tf', text);
  return (await p.apply('-verify', ...flags)).stdout;
}

const READ = '{"path": {"apps/*": {"capabilities": ["read", "list"]}, "sys/health": {"capabilities": ["read"]}}}';
const policy = (label: string, name: string, text = READ, more = '') =>
  `resource "vault_policy" "${label}" {\n name = "${name}"\n policy = ${JSON.stringify(text)}\n ${more}\n}\n`;
const mount = (label: string, path: string, type = 'kv') =>
  `resource "vault_mount" "${label}" {\n path = "${path}"\n type = "${type}"\n}\n`;
const DATA = 'data_json = jsonencode({ password = "heron-lantern-27" })';

test('a policy survives when its block is renamed, though the old one is deleted last', async () => {
  await applied(policy('old', 'readers', READ, 'lifecycle { create_before_destroy = true }'));
  await applied(policy('new', 'Readers'));
  expect((await vault('sys/policies/acl/readers')).policy).toBe(READ);
});

test('a policy in JSON that is reworded is no change, and the nearest real edit is one', async () => {
  await applied(policy('new', 'Readers'));
  const reworded = '{"path":{"sys/health":{"capabilities":["read"]},\n"apps/*":{"capabilities":["read","list"]}}}';
  p.write('main.tf', policy('new', 'Readers', reworded));
  await p.expectQuiet();
  const edited = reworded.replace('apps/*', 'apps/+');
  expect(await applied(policy('new', 'Readers', edited))).toContain('0 added, 1 changed');
  expect((await vault('sys/policies/acl/readers')).policy).toBe(edited);
});

test('two blocks for one policy are refused before any change, unless they agree', async () => {
  p.write('main.tf', policy('web', 'shared') + policy('batch', 'shared', READ.replace('list', 'update')));
  expect(await p.refuses('apply', '-auto-approve')).toMatch(/vault_policy.batch and vault_policy.web/);
  expect(await vault('sys/policies/acl/shared')).toBeUndefined();
  await applied(policy('web', 'shared') + policy('batch', 'shared'));
});

test("a replaced mount's secrets are back after the same apply, with a rule and without", async () => {
  const text = `${mount('apps', 'team/apps')}
resource "vault_kv_secret" "ruled" {
  path = "\${vault_mount.apps.path}/db/main"
  ${DATA}
}
resource "vault_generic_secret" "checked" {
  path = "\${vault_mount.apps.path}/cache"
  ${DATA}
}`;
  await applied(text);
  const printed = await applied(text, '-replace=vault_mount.apps');
  expect(printed).toMatch(/vault_kv_secret.ruled must be replaced\s+#\s+because it lives in vault_mount.apps/);
  for (const path of ['db/main', 'cache'])
    expect(await vault(`team/apps/${path}`)).toEqual({ password: 'heron-lantern-27' });
});

test('a mount is moved to the path of one that is deleted', async () => {
  await applied(mount('blue', 'blue') + mount('green', 'green'));
  await vault('green/marker', { colour: 'green' });
  await applied(mount('green', 'blue'));
  expect(await vault('blue/marker')).toEqual({ colour: 'green' });
});

test('a secret survives a move to another type, and a newer version of it is shown and stays', async () => {
  await applied(`resource "vault_generic_secret" "db" {\n path = "secret/db"\n ${DATA}\n}`);
  await applied(`resource "vault_kv_secret_v2" "db" {\n mount = "secret"\n name = "db"\n ${DATA}\n}`);
  expect((await vault('secret/data/db')).data).toEqual({ password: 'heron-lantern-27' });
  await vault('secret/data/db', { data: { password: 'badger-teapot-64' } });
  expect((await p.apply()).stdout).toMatch(/vault_kv_secret_v2.db has changed/);
  expect((await vault('secret/data/db')).data).toEqual({ password: 'badger-teapot-64' });
  expect(p.printed).not.toMatch(/heron-lantern|badger-teapot/);
});
