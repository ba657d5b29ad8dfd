// What the tools around Terraform read: its version line, the text of a plan, the checks in its JSON, and its log.
import { useAws } from './support/aws';
import { fixture, project } from './support/project';

const aws = useAws();

test("-version starts as Terragrunt needs, and version names tsiac first and the language in Atlantis's words", async () => {
  const p = project();
  expect((await p.ok('-version')).stdout).toMatch(/^Terraform v1\.15\.\d+ .*tsiac v\d/);
  expect((await p.ok('version')).stdout).toMatch(/^tsiac v\d[^]*Terraform v1\.15\.\d+\n/);
});

test("a plan's summary and its note on drift are where Atlantis looks for them", async () => {
  const p = project({ 'main.tf': 'resource "local_file" "a" {\n filename = "a"\n content = "a"\n}' });
  await p.apply();
  const plan = async () => (await p.ok('plan', '-input=false', '-refresh', '-out', 'saved')).stdout;
  expect(await plan()).toContain('No changes. Your infrastructure matches the configuration.');
  p.remove('a');
  const shown = (await plan()).split('Refreshing state...').at(-1)!;
  expect(shown.match(/Plan: .*/g)).toEqual(['Plan: 1 to add, 0 to change, 0 to destroy.']);
  expect(shown).toContain('Note: Objects have changed outside of Terraform');
});

test("a plan's JSON tells how each condition came out, for each instance", async () => {
  const rule = (kind: string, condition: string, message = 'no') =>
    `${kind} {\n condition = ${condition}\n error_message = "${message}"\n}`;
  const p = project({
    'main.tf': `
      variable "key" {
        default   = "very-secret-key"
        sensitive = true
        ${rule('validation', 'var.key != ""')}
      }
      check "size" {
        ${rule('assert', 'var.key == ""', 'too small')}
        ${rule('assert', 'var.key == ""', '${var.key}')}
      }
      module "m" {
        source   = "./m"
        for_each = toset(["k"])
      }`,
    'm/main.tf': `
      resource "terraform_data" "a" {
        count = 1
        lifecycle {
          ${rule('postcondition', 'self.id != ""')}
        }
      }`,
  });
  const { checks } = await p.plan();
  expect(checks.map(({ status }: any) => status)).toEqual(['fail', 'unknown', 'pass']);
  expect(checks[0].instances[0].problems).toEqual([
    { message: 'too small' },
    { message: expect.stringContaining('not shown') },
  ]);
  expect(checks[1]).toEqual({
    address: {
      kind: 'resource',
      mode: 'managed',
      module: 'module.m',
      name: 'a',
      to_display: 'module.m.terraform_data.a',
      type: 'terraform_data',
    },
    status: 'unknown',
    instances: [
      {
        address: { instance_key: 0, module: 'module.m["k"]', to_display: 'module.m["k"].terraform_data.a[0]' },
        status: 'unknown',
      },
    ],
  });
  await p.apply();
  expect((await p.plan()).checks[1].status).toBe('pass');
});

test("a check whose own data source cannot be read has failed in the plan's JSON, and one that waits is unknown", async () => {
  const check = (name: string, filename: string) => `
    check "${name}" {
      data "local_file" "${name}" { filename = ${filename} }
      assert {
        condition     = data.local_file.${name}.content != ""
        error_message = "empty"
      }
    }`;
  const p = project({
    'main.tf': 'module "m" {\n source = "./m"\n for_each = toset(["main.tf", "missing"])\n file = each.key\n}',
    'm/main.tf': `variable "file" {}\nresource "terraform_data" "a" {}${check('now', 'var.file')}${check('then', 'terraform_data.a.id')}`,
  });
  const problems = [{ message: 'module.m["missing"].data.local_file.now could not be read.' }];
  expect((await p.plan()).checks).toMatchObject([
    { status: 'fail', instances: [{ status: 'pass' }, { status: 'fail', problems }] },
    { status: 'unknown' },
  ]);
});

test('TF_WORKSPACE may name a new workspace, which the first apply makes, though not under -all', async () => {
  const p = project({ 'main.tf': 'resource "terraform_data" "a" {}' }, { TF_WORKSPACE: 'pr-7' });
  expect(await p.refuses('plan', '-all')).toContain('has no workspace "pr-7"');
  await p.ok('init');
  await p.ok('plan', '-out=saved');
  await p.ok('apply', 'saved');
  expect(p.read('terraform.tfstate.d/pr-7/terraform.tfstate')).toContain('terraform_data');
  expect(p.exists('terraform.tfstate')).toBe(false);
});

test('beside the workspaces of a backend, a misspelt TF_WORKSPACE is refused', async () => {
  const main = 'terraform {\n backend "local" {}\n}\nresource "terraform_data" "a" {}';
  const p = project({ 'main.tf': main }, { TF_WORKSPACE: 'prod' });
  await p.apply();
  p.env.TF_WORKSPACE = 'prd';
  expect(await p.refuses('apply', '-auto-approve')).toContain('has no workspace "prd"');
});

test('TF_LOG_PATH takes the trace off standard error, and one that cannot be written stops the run early', async () => {
  const p = fixture('ciphertext', {
    ...aws.env,
    TF_VAR_api_key: 'first-api-key',
    TF_LOG: 'debug',
    TF_LOG_PATH: 'no/log',
  });
  expect(await p.refuses('apply', '-auto-approve')).toContain('no/log cannot be written');
  p.env.TF_LOG_PATH = 'log';
  expect((await p.apply()).stderr).not.toContain('[TRACE]');
  expect(p.read('log')).toMatch(/\[TRACE\] aws .*CreateKey/);
  expect(p.read('log')).not.toContain('first-api-key');
});
