import { readdirSync } from 'node:fs';
import { fixture, project, type Project } from './support/project';

const SERVERS = {
  'main.tf': `
    resource "terraform_data" "server" { for_each = toset(["a", "b"]) }
    resource "terraform_data" "client" { input = terraform_data.server["a"].id }
    module "app" {
      source = "./app"
      count  = 2
    }
    output "workspace" { value = terraform.workspace }`,
  'app/main.tf': 'resource "terraform_data" "this" {}',
};
const ONE = { 'main.tf': 'resource "terraform_data" "one" {}' };

const listed = async (p: Project, ...args: string[]) =>
  (await p.ok('state', 'list', ...args)).stdout.split('\n').filter(Boolean);

test('state mv moves instances, resources and modules, and never onto anything', async () => {
  const p = project(SERVERS);
  await p.apply();
  const before = p.read('terraform.tfstate');
  expect((await p.ok('state', 'mv', '-dry-run', 'module.app', 'module.web')).stdout).toContain('Would move');
  expect(await p.refuses('state', 'mv', 'terraform_data.client', 'terraform_data.server')).toContain('is taken');
  expect(await p.refuses('state', 'mv', 'terraform_data.client', 'null_resource.a')).toContain('Invalid move');
  expect(p.read('terraform.tfstate')).toBe(before);
  await p.ok('state', 'mv', 'terraform_data.server', 'terraform_data.host');
  await p.ok('state', 'mv', 'terraform_data.host["b"]', 'module.db.terraform_data.main');
  await p.ok('state', 'mv', 'module.app', 'module.web');
  expect(await listed(p)).toEqual([
    'terraform_data.client',
    'terraform_data.host["a"]',
    'module.db.terraform_data.main',
    'module.web[0].terraform_data.this',
    'module.web[1].terraform_data.this',
  ]);
  const [client] = p.state().resources[0].instances;
  expect(client.dependencies).toEqual(['module.db.terraform_data.main', 'terraform_data.host']);
  expect(await listed(p, `-id=${client.attributes.id}`)).toEqual(['terraform_data.client']);
});

test('state rm forgets all that it names or nothing, and taint and untaint set what is replaced', async () => {
  const p = project(SERVERS);
  await p.apply();
  expect(await p.refuses('state', 'rm', 'module.app', 'terraform_data.clint')).toContain('Did you mean');
  await p.ok('state', 'rm', '-dry-run', 'terraform_data.client');
  await p.ok('state', 'rm', 'module.app[1]');
  await p.ok('taint', 'terraform_data.server["b"]');
  await p.ok('taint', 'terraform_data.client');
  await p.ok('untaint', 'terraform_data.client');
  await p.ok('taint', '-allow-missing', 'terraform_data.other');
  expect(await p.refuses('untaint', 'terraform_data.client')).toContain('not tainted');
  expect(await p.changes()).toEqual([
    'module.app[1].terraform_data.this:create',
    'terraform_data.server["b"]:delete-create',
  ]);
});

test('state push takes only a later version of the same state, unless forced', async () => {
  const p = fixture('formats/annex');
  const pulled = JSON.parse((await p.ok('state', 'pull')).stdout);
  const push = (changes: object, ...flags: string[]) =>
    p.answer(JSON.stringify({ ...pulled, ...changes }), 'state', 'push', ...flags, '-');
  expect((await push({ lineage: 'other' })).stderr).toContain('has the lineage');
  expect((await push({ resources: [] })).stderr).toContain('with other contents');
  expect((await push({})).code).toBe(0);
  expect((await push({})).stderr).toContain('and the file only');
  expect((await push({ resources: [] }, '-force')).stdout).toContain('.replaced');
  expect(p.state()).toMatchObject({ resources: [], serial: pulled.serial + 2 });
});

test('state push -force mends a damaged state, and spares the backup', async () => {
  const good = fixture('formats/annex').read('terraform.tfstate');
  const p = project({ 'terraform.tfstate': good.slice(0, 300), 'terraform.tfstate.backup': good });
  await p.refuses('state', 'push', 'terraform.tfstate.backup');
  await p.ok('state', 'push', '-force', 'terraform.tfstate.backup');
  expect([p.read('terraform.tfstate'), p.read('terraform.tfstate.backup')]).toEqual([good, good]);
  expect(p.read(readdirSync(p.folder).find((name) => name.endsWith('.replaced'))!)).toHaveLength(300);
});

test('a saved plan is stale where a journal holds work that it did not see', async () => {
  const p = fixture('formats/killed');
  const journal = p.read('terraform.tfstate.journal');
  p.remove('terraform.tfstate.journal');
  p.write('main.tf', ONE['main.tf']);
  await p.ok('plan', '-out=saved.plan');
  p.write('terraform.tfstate.journal', journal);
  expect(await p.refuses('apply', 'saved.plan')).toContain('stale');
});

test('each workspace has its own state, and one with resources is deleted only by force', async () => {
  const p = project(SERVERS);
  expect(await p.refuses('workspace', 'select', 'staging')).toContain('-or-create');
  await p.ok('workspace', 'new', 'staging');
  expect((await p.apply()).stdout).toContain('workspace = "staging"');
  expect(await p.refuses('workspace', 'delete', '-force', 'staging')).toContain('is selected');
  await p.ok('workspace', 'select', '-or-create', 'test');
  expect((await p.ok('workspace', 'show')).stdout).toBe('test\n');
  expect(await p.refuses('workspace', 'delete', 'staging')).toContain('terraform_data.client');
  await p.ok('workspace', 'delete', '-force', 'staging');
  expect((await p.ok('workspace', 'list')).stdout).toBe('  default\n* test\n');
});

test('a local backend whose path changes is refused until its state is moved', async () => {
  const p = project({ ...ONE, 'backend.tf': 'terraform {\n backend "local" { path = "a.tfstate" }\n}' });
  await p.apply();
  p.edit('backend.tf', 'a.tfstate', 'b.tfstate');
  expect(await p.refuses('plan')).toContain('-migrate-state');
  await p.ok('init', '-force-copy', '-lock-timeout=1s', '-input=false', '-get=true', '-backend=true');
  await p.expectQuiet();
  expect([p.exists('a.tfstate'), p.exists('a.tfstate.backup')]).toEqual([false, true]);
});

test("Terraform's -backend-config overrides the block, for as long as the block has the hash that it recorded", async () => {
  const backend = { type: 'local', config: { path: 'b.tfstate', workspace_dir: null }, hash: 2985648108 };
  const p = project({
    ...ONE,
    'backend.tf': 'terraform {\n backend "local" { path = "a.tfstate" }\n}',
    '.terraform/terraform.tfstate': JSON.stringify({ version: 3, backend }),
  });
  await p.apply();
  expect(p.exists('b.tfstate')).toBe(true);
  p.edit('backend.tf', 'a.tfstate', 'c.tfstate');
  expect(await p.refuses('plan')).toContain('The backend has changed');
});
