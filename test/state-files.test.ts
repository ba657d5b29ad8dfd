// -state, -state-out and -backup, and what else works on states that a command line names.
import { renameSync, symlinkSync } from 'node:fs';
import { project, type Project } from './support/project';

const TWO = {
  'main.tf': `
    resource "terraform_data" "a" {}
    resource "terraform_data" "b" {}
    output "name" { value = "two" }`,
};
const listed = async (p: Project, file: string) => (await p.ok('state', 'list', `-state=${file}`)).stdout.trim();

test('-state is read, -state-out is written even with no change, and -backup keeps what was overwritten', async () => {
  const p = project(TWO);
  await p.apply('-state=one');
  const one = p.read('one');
  expect((await p.ok('output', '-state=one', '-raw', 'name')).stdout).toBe('two');
  await p.ok('plan', '-state=./one', '-detailed-exitcode', '-out=saved');
  await p.ok('apply', '-state=one', '-state-out=two', 'saved');
  const two = p.read('two');
  expect(JSON.parse(two).resources).toEqual(JSON.parse(one).resources);
  await p.destroy('-state=one', '-state-out=two', '-backup=kept');
  expect([p.read('one'), p.read('kept'), await listed(p, 'two')]).toEqual([one, two, '']);
  await p.ok('taint', '-state=one', '-backup=-', 'terraform_data.a');
  expect(['terraform.tfstate', 'one.backup', 'two.backup', '-'].filter(p.exists)).toEqual([]);
  expect(await p.refuses('state', 'rm', '-state=one', '-backup=./one', 'terraform_data.a')).toContain('state itself');
  expect(await p.refuses('state', 'list', '-state=none')).toContain('none does not exist');
  await p.ok('workspace', 'new', '-state=one', 'copy');
  expect(await p.changes()).toEqual(['terraform_data.a:delete-create']);
});

test('state mv splits a state, also beside a remote backend, where a plan refuses -state', async () => {
  const p = project(TWO);
  await p.apply('-state=one');
  p.write('backend.tf', 'terraform {\n backend "s3" {}\n}');
  expect(await p.refuses('plan', '-state=one')).toContain('for the local backend only');
  const move = ['state', 'mv', '-state=one', '-state-out=other/two'];
  await p.ok(...move, '-dry-run', 'terraform_data.a', 'terraform_data.a');
  expect(p.exists('other/two')).toBe(false);
  await p.ok(...move, 'terraform_data.a', 'terraform_data.a');
  expect(await p.refuses(...move, 'terraform_data.b', 'terraform_data.a')).toContain('is taken');
  expect(await p.refuses(...move, '-backup=other/two', 'terraform_data.b', 'terraform_data.b')).toContain(
    'state itself',
  );
  expect([await listed(p, 'one'), await listed(p, 'other/two')]).toEqual(['terraform_data.b', 'terraform_data.a']);
  expect(JSON.parse(p.read('one')).lineage).not.toBe(JSON.parse(p.read('other/two')).lineage);
});

test('a link to a state is that state', async () => {
  const p = project(TWO);
  await p.apply('-state=real/one');
  symlinkSync('real', p.path('link'));
  await p.ok('state', 'mv', '-state=real/one', '-state-out=link/one', 'terraform_data.a', 'terraform_data.c');
  expect(await listed(p, 'real/one')).toBe('terraform_data.b\nterraform_data.c');
  const split = ['state', 'mv', '-state=real/one', '-state-out=real/new', 'terraform_data.b', 'terraform_data.b'];
  expect(await p.refuses(...split, '-backup=link/new')).toContain('state itself');
});

test('what a killed run made through a link is known through any other name of the state', async () => {
  const p = project({ 'main.tf': 'resource "terraform_data" "a" {}' });
  await p.apply('-state=real/one');
  symlinkSync('real/one', p.path('terraform.tfstate'));
  p.write('kill.tf', 'resource "terraform_data" "b" {\n provisioner "local-exec" { command = "kill -9 $PPID" }\n}');
  await p.run('apply', '-auto-approve');
  expect([p.exists('real/one.journal'), p.exists('terraform.tfstate.journal')]).toEqual([true, false]);
  expect(await listed(p, 'real/one')).toBe('terraform_data.a\nterraform_data.b');

  renameSync(p.path('real/one.journal'), p.path('terraform.tfstate.journal'));
  expect(await listed(p, 'terraform.tfstate')).toBe('terraform_data.a\nterraform_data.b');
});

test('a migration to a path that leads to the same file leaves the state there', async () => {
  const p = project({ ...TWO, 'backend.tf': 'terraform {\n backend "local" { path = "real/one" }\n}' });
  await p.apply();
  symlinkSync('real', p.path('link'));
  await p.ok('init', '-force-copy', '-lock=false', '-backend-config=path=link/one');
  await p.expectQuiet();
});

test('state replace-provider asks first, and keeps the alias', async () => {
  const p = project({
    'main.tf': `
      provider "null" { alias = "x" }
      resource "null_resource" "a" { provider = null.x }
      resource "terraform_data" "b" {}`,
  });
  await p.apply();
  const command = ['state', 'replace-provider', 'hashicorp/null', 'example.com/Acme/null'];
  expect(await p.refuses(...command)).toContain('Nothing was changed');
  expect((await p.answer('yes\n', ...command)).stdout).toContain('Replaced the provider of 1 resource.');
  expect(p.state().resources.map(({ provider }: any) => provider)).toEqual([
    'provider["example.com/acme/null"].x',
    'provider["terraform.io/builtin/terraform"]',
  ]);
});

test('import -config reads the blocks elsewhere, and keeps the state here', async () => {
  const p = project({
    'code/main.tf': 'module "m" { source = "./m" }',
    'code/m/main.tf': 'resource "terraform_data" "a" {}',
  });
  await p.ok('import', '-config=code', 'module.m.terraform_data.a', 'the-id');
  expect(p.state().resources[0].instances[0].attributes.id).toBe('the-id');
  expect(await p.refuses('import', '-config=none', 'terraform_data.a', 'x')).toContain('no folder none');
});
