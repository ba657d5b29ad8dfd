import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { PLATFORM } from '../src/config/plugins/installed';
import { requiring } from './support/blocks';
import { installed } from './support/installed';
import { project } from './support/project';
import { until } from './support/waiting';

const DEMO_BINARY = `#!/bin/sh\nexec "${process.execPath}" "${join(__dirname, 'support/plugin-v6.js')}"\n`;

/** A filesystem mirror with the official tls, time and local providers. */
let mirror: string;
beforeAll(() => void (mirror = installed('provider-binaries')));

async function withOfficial(text: string) {
  const p = project({ 'main.tf': text });
  await p.ok('init', `-plugin-dir=${mirror}`);
  return p;
}

describe('the official binaries', () => {
  test('plan, apply, read and answer functions, and their secrets stay hidden downstream', async () => {
    const p = await withOfficial(`${requiring('time', 'hashicorp/time', '~> 0.14')}
      variable "hours" { default = 24 }
      resource "tls_private_key" "site" { algorithm = "ED25519" }
      resource "tls_self_signed_cert" "site" {
        private_key_pem       = tls_private_key.site.private_key_pem
        validity_period_hours = var.hours
        allowed_uses          = ["server_auth"]
        subject { common_name = "site.example" }
      }
      data "tls_certificate" "site" { content = tls_self_signed_cert.site.cert_pem }
      resource "terraform_data" "copy" { input = tls_private_key.site }
      output "text" {
        value = "\${data.tls_certificate.site.certificates[0].subject} \${provider::time::rfc3339_parse("2031-02-03T00:00:00Z").year}"
      }`);
    await p.apply('-verify');
    expect(await p.output('text')).toBe('CN=site.example 2031');
    expect(await p.changes('-var=hours=48')).toEqual([
      'data.tls_certificate.site:read',
      'tls_self_signed_cert.site:delete-create',
    ]);
    expect(p.printed).toContain('because its validity_period_hours changed (var.hours)');
    await p.ok('show');
    p.write('main.tf', '');
    expect((await p.apply()).stdout).toContain('3 destroyed');
    expect(p.printed).not.toContain('PRIVATE KEY');
  });

  test('import, and point their errors at the configuration', async () => {
    const p = await withOfficial(`${requiring('time', 'hashicorp/time')}
      import {\n to = time_static.a\n id = "2030-01-02T03:04:05Z"\n}
      resource "time_static" "a" { triggers = {} }
      output "year" { value = time_static.a.year }`);
    expect((await p.apply()).stdout).toMatch(/1 imported, 0 added[^]*year = 2030/);
    p.write(
      'bad.tf',
      `resource "time_sleep" "a" {\n create_duration = "soon"\n}\nlocals { a = provider::time::rfc3339_parse(sensitive("k3y")) }\nresource "time_statik" "b" {}`,
    );
    const output = await p.refuses('plan');
    expect(output).toMatch(/on bad.tf line 2[^]*create_duration/);
    expect(output).toContain('the reason is withheld');
    expect(output).toContain('Did you mean "time_static"?');
  });

  test('take the types that a built-in provider lacks, or with a switch all of them, on one state', async () => {
    const file = 'resource "local_file" "a" {\n filename = "a.txt"\n content = "text"\n}\n';
    const command = (count: number) =>
      `data "local_command" "a" {\n count = ${count}\n command = "echo"\n arguments = [local_file.a.content]\n}\n`;
    const p = await withOfficial(file + command(0));
    expect(p.exists('.terraform.lock.hcl')).toBe(false);
    p.write('main.tf', `${file}${command(1)}output "said" { value = data.local_command.a[0].stdout }`);
    expect(await p.refuses('plan')).toContain('run tsiac init');
    await p.ok('init', `-plugin-dir=${mirror}`);
    await p.apply();
    expect(await p.output('said')).toBe('text\n');
    p.env.TSIAC_OFFICIAL = 'local';
    await p.expectQuiet();
  });
});

describe('a plugin on protocol 6', () => {
  const thing = (label: string, name: string, rest = '') =>
    `resource "demo_thing" "${label}" {\n name = "${name}"\n ${rest}\n}\n`;
  const REQUIRED = requiring('demo', 'example.com/team/demo');

  async function withDemo(text: string, env = {}) {
    const binary = `terraform.d/plugins/example.com/team/demo/1.0.0/${PLATFORM}/terraform-provider-demo`;
    const p = project({ 'main.tf': REQUIRED + text, [binary]: DEMO_BINARY }, env);
    chmodSync(p.path(binary), 0o755);
    await p.ok('init', '-plugin-dir=terraform.d/plugins', `-plugin-dir=${mirror}`);
    return p;
  }

  async function expectGone(pid: number) {
    const isAlive = () => {
      try {
        return process.kill(pid, 0);
      } catch {
        return false;
      }
    };
    await until(
      () => !isAlive(),
      () => `The plugin, process ${pid}, is still running.`,
    );
  }

  test('has nested attributes, keeps its private data, and upgrades an older state', async () => {
    const p = await withDemo(
      thing('a', 'a', 'rules = [{ port = 12345678901234567890 }, { port = 0.1, note = "mine" }]'),
    );
    await p.apply('-verify');
    await expectGone(Number(p.read('plugin.pid')));
    expect(p.state().resources[0].instances[0]).toMatchObject({
      private: btoa('kept'),
      attributes: { rules: [{ note: 'filled' }, { port: 0.1 }] },
    });
    expect(p.read('terraform.tfstate')).toContain('12345678901234567890');
    p.edit('main.tf', '12345678901234567890', '1');
    expect((await p.apply()).stdout).toContain('0 added, 1 changed');
    p.edit('terraform.tfstate', '"schema_version": 1', '"schema_version": 0');
    p.edit('terraform.tfstate', /"name": "a",\s+"rules"/, '"title": "a", "rules"');
    await p.expectQuiet();
  });

  test("takes another's ephemeral resource in a write-only argument, and neither is stored", async () => {
    const key = 'ephemeral "tls_private_key" "a" { algorithm = "ED25519" }\n';
    const p = await withDemo(key + thing('a', 'a', 'key_wo = ephemeral.tls_private_key.a.private_key_pem'));
    await p.ok('plan', '-out=saved');
    await p.ok('apply', '-verify', 'saved');
    expect(p.read('received')).toContain('PRIVATE KEY');
    expect(p.read('saved') + p.read('terraform.tfstate') + p.printed).not.toContain('PRIVATE KEY');
    p.write('bad.tf', 'resource "terraform_data" "a" { input = ephemeral.tls_private_key.a.algorithm }');
    expect(await p.refuses('validate')).toContain('Ephemeral value not allowed');
  });

  test('that fails halfway leaves its object tainted', async () => {
    const p = await withDemo(thing('a', 'half'));
    expect(await p.refuses('apply', '-auto-approve')).toMatch(/name = "half"[^]*half done/);
    expect(p.state().resources[0].instances[0]).toMatchObject({ status: 'tainted', attributes: { id: 'id-half' } });
  });

  test.each([
    ['crash', /A provider crashed[^]*ended with status 2.*\npanic: on purpose\n$/],
    ['freeze', /A provider hung[^]*did not answer for 4 s/],
  ])('that is made to %s gives a clear error, and loses no state', async (name, message) => {
    const p = await withDemo(thing('first', 'fine') + thing('second', name, 'depends_on = [demo_thing.first]'), {
      TSIAC_PLUGIN_TIMEOUT: '4',
    });
    expect((await p.expectExit(1, 'apply', '-auto-approve')).stderr).toMatch(message);
    await expectGone(Number(p.read('plugin.pid')));
    const { stdout, stderr } = await p.ok('plan');
    expect(stdout).toContain('Plan: 1 to add');
    expect(stderr).toMatch(/may exist outside the state[^]*demo_thing.second/);
  });

  test('does not outlive a tsiac that is killed', async () => {
    const p = await withDemo(thing('a', 'forever'));
    const { child, result } = p.start('apply', '-auto-approve');
    await p.waitFor('plugin.pid');
    child.kill('SIGKILL');
    await result;
    await expectGone(Number(p.read('plugin.pid')));
  });
});

test('a version constraint that excludes the built-in AWS provider gives a warning', async () => {
  const text = (version: string) => `${requiring('aws', 'hashicorp/aws', version)}resource "aws_kms_key" "a" {}`;
  expect((await project({ 'main.tf': text('~> 5.0') }).ok('validate')).stderr).toContain('follow version 6');
  expect((await project({ 'main.tf': text('>= 5.0, < 6.10') }).ok('validate')).stderr).toBe('');
});
