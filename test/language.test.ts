import { project, type Project } from './support/project';

const outputsOf = async (p: Project) => {
  const outputs = JSON.parse((await p.ok('output', '-json')).stdout);
  return Object.fromEntries(Object.keys(outputs).map((name) => [name, outputs[name].value]));
};

test('variables come from the default, the environment, files and flags, and the last one wins', async () => {
  const p = project(
    {
      'main.tf': `${[...'abcdef'].map((name) => `variable "${name}" { default = "default" }\n`).join('')}output "all" { value = [var.a, var.b, var.c, var.d, var.e, var.f] }`,
      'terraform.tfvars': '\uFEFFc = "tfvars"\r\nd = "tfvars"',
      'site.auto.tfvars.json': '{"d": "${auto}", "e": "auto"}',
      'prod.tfvars': 'e = "file"\nf = "file"',
    },
    { TF_VAR_b: 'environment', TF_VAR_c: 'environment' },
  );
  await p.apply('-var', 'e=flag', '-var-file=prod.tfvars', '-var', 'f=a=b');
  expect((await outputsOf(p)).all).toEqual(['default', 'environment', 'tfvars', '${auto}', 'file', 'a=b']);
});

test('JSON files, override files and dynamic blocks make one module', async () => {
  const p = project({
    'main.tf.json': JSON.stringify({
      variable: { names: { type: 'list(string)', default: ['a', 'b'] } },
      data: {
        aws_iam_policy_document: {
          x: {
            dynamic: {
              statement: {
                for_each: '${var.names}',
                iterator: 'it',
                content: { sid: '${it.value}', actions: ['s3:*'] },
              },
            },
          },
        },
      },
      resource: {
        terraform_data: { a: { input: 'base', triggers_replace: 'kept', lifecycle: { ignore_changes: ['input'] } } },
      },
    }),
    'outputs.tf': `locals { where = "base" }
      output "sids" { value = jsondecode(data.aws_iam_policy_document.x.json).Statement[*].Sid }
      output "merged" { value = [terraform_data.a.output, terraform_data.a.triggers_replace, local.where] }`,
    'my_override.tf':
      'locals { where = "over" }\nresource "terraform_data" "a" {\n input = "over"\n lifecycle { create_before_destroy = true }\n}',
  });
  await p.apply();
  expect(await outputsOf(p)).toEqual({ sids: ['a', 'b'], merged: ['over', 'kept', 'over'] });
  p.edit('my_override.tf', 'input = "over"', 'input = "ignored"');
  await p.expectQuiet();
  p.edit('my_override.tf', 'create_before_destroy = true', 'ignore_changes = []');
  await p.expectQuiet();
});

test('providers pass to modules by default, by alias and by configuration_aliases, and a source may use a variable', async () => {
  const p = project({
    'main.tf': `variable "folder" { default = "inner" }
      provider "aws" { region = "eu-west-1" }
      provider "aws" {\n alias = "far"\n region = "ap-south-1"\n}
      module "m" {\n source = "./\${var.folder}"\n for_each = toset(["k"])\n providers = { aws = aws, aws.other = aws.far }\n}
      output "regions" { value = module.m["k"].regions }`,
    'inner/main.tf': `terraform {\n required_providers {\n aws = { source = "hashicorp/aws", configuration_aliases = [aws.other] }\n}\n}
      data "aws_region" "near" {}
      data "aws_region" "far" { provider = aws.other }
      output "regions" { value = [data.aws_region.near.region, data.aws_region.far.region, path.module, terraform.workspace] }`,
  });
  await p.apply();
  expect((await outputsOf(p)).regions).toEqual(['eu-west-1', 'ap-south-1', 'inner', 'default']);
});

test('a validation or precondition stops the plan, a postcondition stops dependents, and a check warns', async () => {
  const condition = (block: string, test: string) =>
    `${block} {\n condition = ${test}\n error_message = "${block} says no."\n}`;
  const p = project({
    'main.tf': `variable "most" { default = 20 }
      variable "size" {\n type = number\n ${condition('validation', 'var.size <= var.most')}\n}
      resource "terraform_data" "a" {
        input = var.size
        lifecycle {\n ${condition('precondition', 'var.size > 0')}\n ${condition('postcondition', 'self.output != 13')}\n}
      }
      resource "terraform_data" "b" { input = terraform_data.a.output }
      check "c" {\n ${condition('assert', 'var.size > 1')}\n}
      output "b" { value = terraform_data.b.output }`,
  });
  expect(await p.refuses('plan', '-var=size=21')).toContain('validation says no.');
  expect(await p.refuses('plan', '-var=size=0')).toContain('precondition says no.');
  expect((await p.apply('-var=size=1')).stderr).toContain('assert says no.');
  expect(await p.refuses('apply', '-auto-approve', '-var=size=13')).toContain('postcondition says no.');
  expect(await p.output('b')).toBe('1');
});

test('moved and removed blocks rearrange the state and destroy nothing', async () => {
  const p = project({
    'main.tf': 'resource "null_resource" "a" {}\nresource "terraform_data" "b" {}\nresource "terraform_data" "c" {}',
  });
  await p.apply();
  p.write(
    'main.tf',
    `resource "terraform_data" "a" {}
    resource "terraform_data" "b" { count = 1 }
    moved {\n from = null_resource.a\n to = terraform_data.a\n}
    removed {\n from = terraform_data.c\n lifecycle { destroy = false }\n}`,
  );
  expect((await p.apply()).stdout).toContain('0 added, 0 changed, 0 destroyed, 1 forgotten');
  expect((await p.ok('state', 'list')).stdout).toBe('terraform_data.a\nterraform_data.b[0]\n');
});

test('awkward keys and big numbers survive a saved plan and the state', async () => {
  const p = project({
    'main.tf': `resource "terraform_data" "each" {
        for_each = { __proto__ = 9007199254740993, "a\\"].b" = 1 / 3, "$\${x}" = 1 }
        input = { (each.key) = each.value }
      }
      output "big" { value = terraform_data.each["__proto__"].output.__proto__ }`,
  });
  await p.ok('plan', '-out=saved');
  await p.ok('apply', 'saved');
  await p.expectQuiet();
  expect(await p.output('big')).toBe('9007199254740993');
});

test('chains of 10,000 resources and locals plan, with their causes', async () => {
  const links = Array.from(
    { length: 10_000 },
    (_, i) =>
      `locals { v${i + 1} = local.v${i} }\nresource "terraform_data" "r${i + 1}" { input = terraform_data.r${i}.output }\n`,
  );
  const p = project({
    'main.tf': `variable "v" { default = 1 }\nlocals { v0 = var.v }\nresource "terraform_data" "r0" { input = local.v10000 }\n${links.join('')}`,
  });
  await p.apply();
  expect((await p.ok('plan', '-var=v=2')).stdout).toContain(
    'terraform_data.r9999 is updated; that goes back to terraform_data.r0, because its input changed: var.v went from 1',
  );
});

test.each([
  ['required_version', 'terraform { required_version = "< 1.0" }', 'excludes'],
  ['a module that calls itself', 'module "again" { source = "./" }', 'leads back'],
  ['a huge count', 'resource "terraform_data" "a" { count = 1e9 }', '0 to 1000000'],
  ['for_each over a list', 'resource "terraform_data" "a" { for_each = ["x"] }', 'toset()'],
  ['a sensitive root output', 'output "a" { value = sensitive(1) }', 'sensitive = true'],
  [
    'an ephemeral value in the state',
    'variable "e" {\n ephemeral = true\n default = 1\n}\nresource "terraform_data" "a" { input = var.e }',
    'write-only',
  ],
  ['a quoted type', 'variable "a" { type = "map" }', 'map(string)'],
])('%s is refused with its place and a remedy', async (_, text, remedy) => {
  const output = await project({ 'main.tf': text }).refuses('plan');
  expect(output).toContain(remedy);
  expect(output).toContain('on main.tf line');
});

test('the deepest value and a huge power pass through a plan file and the state', async () => {
  const p = project({
    'main.tf': `resource "terraform_data" "deep" { input = jsondecode("${'['.repeat(256)}${']'.repeat(256)}") }
      resource "terraform_data" "power" { input = pow(2, 64) }
      resource "terraform_data" "sums" { input = [terraform_data.power.input + 1, terraform_data.power.output + 1] }
      output "deep" { value = terraform_data.deep.output }
      output "power" { value = pow(2, 64) }`,
  });
  await p.ok('plan', '-out=saved');
  await p.ok('apply', 'saved');
  await p.expectQuiet();
  expect(await p.output('power')).toBe('18446744073709550000');
});
