import { project } from './support/project';

test('an error shows the place, the line and the remedy', async () => {
  const p = project({ 'main.tf': 'resource "terraform_data" "a" {\n  inptu = 15\n}\n' });
  expect(await p.refuses('plan')).toBe(`
Error: Unsupported argument

  on main.tf line 2, in resource "terraform_data" "a":
  2:   inptu = 15
       ^^^^^
terraform_data has no argument "inptu". Did you mean "input"?
`);
});

test('a result may be set to null, and to nothing else', async () => {
  const p = project({
    'main.tf': `variable "given" { default = null }
      resource "terraform_data" "a" { output = var.given }`,
  });
  await p.apply('-verify');
  expect(await p.refuses('plan', '-var=given=x')).toMatch(/line 2[^]*"output" is a result, which the provider sets/);
});

test('all errors of a run come together, and nothing is changed', async () => {
  const p = project({
    'main.tf': `variable "size" { type = number }
      variable "owner" {}
      resource "terraform_data" "fine" {}
      resource "aws_iam_rol" "typo" {}
      resource "aws_kms_key" "wrong" {
        is_enabled = "maybe"
        tags { Team = "a" }
      }
      locals {
        hen = local.egg
        egg = local.hen
      }
      output "a" { value = var.szie }
      output "b" { value = terraform_data.fine.outptu }`,
  });
  const output = await p.refuses('apply', '-auto-approve', '-var=size=many');
  for (const part of [
    '"aws_iam_role"?',
    '"is_enabled" is unsuitable',
    'tags = {',
    '"var.size"?',
    '"output"?',
    'var.size is unsuitable',
    'var.owner has no default',
  ]) {
    expect(output).toContain(part);
  }
  expect(output.match(/has no attribute "outptu"/g)).toHaveLength(1);
  expect(output).toMatch(/depend on each other: local\.\w+, local\.\w+/);
  expect(p.exists('terraform.tfstate')).toBe(false);
});

test('syntax errors in several files are all told, with no follow-on errors', async () => {
  const p = project({ 'a.tf': 'locals {\n  x = 1 +\n}\n', 'b.tf': 'output "y" {\n  value = [local.x local.z]\n}\n' });
  expect((await p.refuses('validate')).match(/on \w\.tf/g)).toEqual(['on a.tf', 'on b.tf']);
});

test('no error quotes a secret literal, or a line of a variables file', async () => {
  const p = project({
    'main.tf': `variable "pin" {\n type = number\n sensitive = true\n default = "k1"\n}
      variable "other" { type = number }
      resource "aws_kms_ciphertext" "a" { plaintext = "k2" }
      resource "terraform_data" "b" {\n sensitive = true\n input = "k3" + 1\n}`,
    'terraform.tfvars': 'other = "k4"',
  });
  const output = await p.refuses('plan');
  expect(output.match(/Error:/g)!.length).toBeGreaterThanOrEqual(4);
  expect(output).not.toMatch(/k[1-4]/);
});

test('missing credentials give one error with the remedy', async () => {
  const p = project(
    { 'main.tf': 'resource "aws_kms_key" "a" {}\nresource "aws_kms_key" "b" {}' },
    { AWS_ACCESS_KEY_ID: '', AWS_SECRET_ACCESS_KEY: '' },
  );
  const output = await p.refuses('plan');
  expect(output.match(/Error:.*/g)).toEqual([expect.stringMatching(/credentials/i)]);
});

test.each([
  ['a backend', { 'main.tf': 'terraform {\n backend "consul" {}\n}' }, 'consul'],
  ['a cloud block', { 'main.tf': 'terraform {\n cloud {}\n}' }, 'cloud'],
  [
    "a backend in Terraform's records",
    { 'main.tf': '', '.terraform/terraform.tfstate': '{"backend": {"type": "oss"}}' },
    'oss',
  ],
  ['a workspace', { 'main.tf': '', '.terraform/environment': 'staging' }, 'staging'],
  ["a workspace's name", { 'main.tf': '', '.terraform/environment': '../a' }, 'Delete .terraform/environment'],
])('%s that is not there is refused by name, and never taken for an empty state', async (_, files, name) => {
  expect(await project(files).refuses('plan')).toContain(name);
});

test('a type that tsiac does not have is fine without instances, and validate only warns', async () => {
  const p = project({
    'main.tf':
      'variable "n" { default = 0 }\nresource "azurerm_thing" "a" {\n count = var.n\n}\noutput "ids" { value = azurerm_thing.a[*].id }',
  });
  expect((await p.ok('validate')).stderr).toContain('Warning: Unsupported resource type');
  await p.apply();
  expect(await p.refuses('plan', '-var=n=1')).toContain('azurerm_thing needs the provider');
});

test('validate finds faults in a check, in a message that is not yet shown, and in a constant given to a module', async () => {
  const rule = (block: string, condition: string, message: string) =>
    `${block} {\n condition = ${condition}\n error_message = ${message}\n}`;
  const output = await project({
    'main.tf': `check "c" {\n${rule('assert', 'uper("a") == "A"', '"No."')}\n}
      variable "v" {\n${rule('validation', 'var.v != ""', 'lowr(var.v)')}\n}
      module "m" {\n source = "./m"\n size = 0\n}`,
    'm/main.tf': `variable "size" {\n${rule('validation', 'var.size > 0', '"Too small."')}\n}`,
  }).refuses('validate');
  for (const part of ['"upper"?', '"lower"?', 'Too small.']) expect(output).toContain(part);
});

test('validate checks the names in backend and encryption blocks, and asks for no value', async () => {
  const settings = (text: string) => project({ 'main.tf': `terraform {\n${text}\n}\nvariable "v" {}` });
  await settings(`backend "s3" {\n bucket = ""\n key = var.v\n}
    encryption {
      key_provider "pbkdf2" "a" { passphrase = file("absent") }
      key_provider "aws_kms" "b" {}
      state { method = method.aes_gcm.from_the_environment }
      plan { enforced = true }
    }`).ok('validate');
  const output = await settings(`backend "s3" {\n secret_ky = "hush"\n assume_role = { role_arm = var.v }\n}
    encryption {
      key_provider "pbkdf2" "a" { passfrase = "hush" }
      key_provider "openbao" "b" {}
      method "aes_gcm" "c" { key = key_provider.pbkdf2.a }
      state {\n fallback { metod = method.aes_gcm.c }\n}
    }`).refuses('validate');
  for (const part of ['"secret_key"?', '"role_arn"?', '"passphrase"?', 'not have openbao', '"keys"?', '"method"?'])
    expect(output).toContain(part);
  expect(output).not.toContain('hush');
  expect(await settings('backend "consul" {}').refuses('validate')).toContain('Unsupported backend');
});

test('depends_on takes whole objects, as in Terraform', async () => {
  const waiting = (references: string[]) =>
    project({
      'main.tf': `resource "terraform_data" "one" {}
        resource "terraform_data" "many" { count = 1 }
        module "m" { source = "./m" }
        locals { l = { x = 0 } }
        resource "terraform_data" "last" {\n count = 1\n depends_on = [${references.join(', ')}]\n}`,
      'm/main.tf': 'output "o" { value = { x = 1 } }',
    });
  await waiting(['terraform_data.many', 'terraform_data.many[0]', 'module.m.o', 'local.l', 'count.index']).ok(
    'validate',
  );
  const parts = ['one.id', 'one[0]', 'many[0].id', 'many[*]', 'many[local.l.x]'].map(
    (each) => `terraform_data.${each}`,
  );
  const refused = [...parts, 'module.m.o.x', 'local.l.x', 'each.key'];
  expect((await waiting(refused).refuses('validate')).match(/Invalid depends_on/g)).toHaveLength(refused.length);
});

test('a check holds one plain data source, which nothing else may use', async () => {
  const data = (name: string, extra = '') =>
    `data "terraform_remote_state" "${name}" {\n backend = "local"\n ${extra}\n}`;
  const assert = 'assert {\n condition = data.terraform_remote_state.a.backend != ""\n error_message = "No."\n}';
  const p = project({ 'main.tf': `check "own" {\n${data('a')}\n${assert}\n}` });
  await p.ok('validate');
  p.write(
    'more.tf',
    `check "other" {\n${data('b', 'count = 1')}\n${data('c')}\n${assert}\n}
    output "o" { value = data.terraform_remote_state.a.backend }`,
  );
  const output = await p.refuses('validate');
  expect(output.match(/Only check "own" can use/g)).toHaveLength(2);
  expect(output).toContain('It takes no count');
  expect(output).toContain('A check takes one data source');
});

test.each([
  ['terraform.tfvars', 'a: 1\nb: 2\n'],
  ['terraform.tfvars', 'a = one two\nb = {\n'],
  ['terraform.tfvars', 'variable "a" {}\nvariable "b" {}\n'],
  ['site.auto.tfvars.json', '{"a": 1,'],
])('a broken %s gives one error, and no default stands in for what it sets (%#)', async (name, text) => {
  const p = project({
    'main.tf': `variable "a" {}\nvariable "b" { default = "other.tfstate" }
      terraform {\n backend "local" { path = var.b }\n}`,
    [name]: text,
  });
  for (const command of [['plan'], ['state', 'list']])
    expect((await p.refuses(...command)).match(/Error:.*\s+on \S+/g)).toEqual([expect.stringContaining(name)]);
});

test('a random value that is too long is refused at its line, before anything is made', async () => {
  const output = await project({
    'main.tf': `resource "random_password" "a" { length = 1e9 }
      resource "random_string" "b" { length = 1e9 }
      resource "random_pet" "c" { length = 1e9 }
      resource "random_bytes" "d" { length = 1e9 }
      resource "random_id" "e" { byte_length = 1e9 }
      resource "random_shuffle" "f" {\n input = ["a"]\n result_count = 1e9\n}`,
  }).refuses('plan');
  expect(output.match(/on main\.tf[^]*?at most 1000000/g)).toHaveLength(6);
});
