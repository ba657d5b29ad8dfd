import fc from 'fast-check';
import { chmodSync, mkdirSync, readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { text as textOf } from 'node:stream/consumers';
import { PLATFORM } from '../src/install/plugins/installed';
import { call, requiring, terraformData } from './support/blocks';
import { DEMO_BINARY } from './support/demo-binary';
import { installed } from './support/installed';
import { project } from './support/project';
import { listen } from './support/servers';
import { TREE_STEPS, treeConfiguration } from './support/tree-model';
import { until } from './support/waiting';

/** A filesystem mirror with the official tls, time and local providers, and with restapi, which speaks protocol 6. */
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
    expect(p.printed).toContain('because its validity_period_hours changed: var.hours went from 24 to');
    await p.ok('show');
    p.write('main.tf', '');
    expect((await p.apply()).stdout).toContain('3 destroyed');
    expect(p.printed).not.toContain('PRIVATE KEY');
  });

  test('do not run in place of one that dev_overrides names', async () => {
    const p = await withOfficial('resource "time_static" "now" {}');
    const overriding = (source: string) => `provider_installation {\n dev_overrides {\n "${source}" = "/go/bin"\n }\n}`;
    p.env.TF_CLI_CONFIG_FILE = p.path('cli.tfrc');
    p.write('cli.tfrc', overriding('hashicorp/tls'));
    await p.ok('plan');
    p.write('cli.tfrc', overriding('hashicorp/time'));
    expect(await p.refuses('plan')).toMatch(/cli.tfrc line 3[^]*dev_overrides, which names hashicorp\/time/);
  });

  test('answer a function that only a template calls', async () => {
    const p = await withOfficial(`${requiring('time', 'hashicorp/time')}
      locals { name = "year" }
      output "year" { value = templatefile("\${path.module}/\${local.name}.txt", {}) }`);
    p.write('year.txt', '${provider::time::rfc3339_parse("2031-02-03T00:00:00Z").year}!');
    await p.ok('init', `-plugin-dir=${mirror}`);
    expect((await p.ok('plan')).stdout).toContain('"2031!"');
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

  test('do not echo a secret in their errors, however short it is', async () => {
    const key = (name: string, text: string) =>
      `resource "tls_private_key" "${name}" { algorithm = sensitive("${text}") }\n`;
    const p = await withOfficial(key('a', 'long enough') + key('b', 'k3y'));
    const output = (await p.refuses('plan')).replaceAll(/^.*resource "tls.*$/gm, '');
    expect(output).toMatch(/got: "\(sensitive value\)"[^]*got: "\(sensitive value\)"/);
    expect(output).not.toMatch(/k3y|long enough/);
  });

  test('do not echo a short secret among their own settings', async () => {
    const p = await withOfficial(`provider "tls" {\n proxy { url = sensitive(lower("K3Y")) }\n}
      resource "tls_private_key" "a" { algorithm = "ED25519" }`);
    const output = await p.refuses('plan');
    expect(output).toContain('(sensitive value)');
    expect(output).not.toContain('k3y');
  });

  test('hide the results that could carry a secret argument, and no ID', async () => {
    const request = (name: string, subject: string) => `resource "tls_cert_request" "${name}" {
      private_key_pem = tls_private_key.key.private_key_pem\n subject { organization = ${subject} }\n}\n`;
    const p = await withOfficial(`${request('a', 'sensitive("abc")') + request('b', '"abc"')}
      resource "tls_private_key" "key" { algorithm = "ED25519" }
      output "results" { value = [tls_cert_request.a.cert_request_pem, tls_cert_request.a.id, tls_cert_request.b.cert_request_pem] }`);
    expect((await p.apply()).stdout).toMatch(/results = \[\s+\(sensitive value\),\s+"\w+",\s+"-----BEGIN/);
  });

  test('describe their types and functions in providers schema', async () => {
    const p = await withOfficial('resource "tls_private_key" "a" { algorithm = "RSA" }\nresource "time_static" "a" {}');
    const { provider_schemas: schemas } = JSON.parse((await p.ok('providers', 'schema', '-json')).stdout);
    const [time, tls] = ['time', 'tls'].map((name) => schemas[`registry.terraform.io/hashicorp/${name}`]);
    expect(tls.ephemeral_resource_schemas.tls_private_key.block).toMatchObject({
      description: expect.any(String),
      attributes: { algorithm: { description: expect.stringContaining('RSA'), description_kind: 'plain' } },
    });
    expect(time.functions.rfc3339_parse).toMatchObject({
      summary: expect.any(String),
      parameters: [{ name: 'timestamp', type: 'string' }],
    });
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

test('a real provider on protocol 6 creates, updates and deletes', async () => {
  let stored = '';
  const port = await listen(
    createServer(async (request, response) => {
      if (request.method !== 'GET') stored = await textOf(request);
      response.writeHead(stored || request.method === 'DELETE' ? 200 : 404).end(stored);
    }),
  );
  const p = await withOfficial(`provider "restapi" { uri = "http://127.0.0.1:${port}" }
    variable "size" { default = 1 }
    resource "restapi_object" "a" {
      path = "/things"
      data = jsonencode({ id = "a", size = var.size })
    }`);
  await p.apply('-verify');
  expect((await p.apply('-var=size=2')).stdout).toContain('1 changed');
  expect(JSON.parse(stored)).toEqual({ id: 'a', size: '2' });
  await p.destroy();
  expect(stored).toBe('');
});

describe('a plugin on protocol 6', () => {
  const thing = (label: string, name: string, rest = '') =>
    `resource "demo_thing" "${label}" {\n name = "${name}"\n ${rest}\n}\n`;
  const REQUIRED = requiring('demo', 'example.com/team/demo');

  const meta = (name: string, body: string) => `terraform {\n provider_meta "${name}" { ${body} }\n}\n`;

  async function withDemo(text: string, env = {}) {
    const binary = `terraform.d/plugins/example.com/team/demo/1.0.0/${PLATFORM}/terraform-provider-demo`;
    const p = project({ 'main.tf': REQUIRED + text, [binary]: DEMO_BINARY }, env);
    chmodSync(p.path(binary), 0o755);
    await p.ok('init', '-plugin-dir=terraform.d/plugins', `-plugin-dir=${mirror}`);
    return p;
  }

  test('is not started by -refresh=affected, unless the edit reaches what it serves', async () => {
    const p = await withDemo(thing('a', 'a') + terraformData('other', 'input = 1'));
    const binary = `terraform.d/plugins/example.com/team/demo/1.0.0/${PLATFORM}/terraform-provider-demo`;
    p.write(binary, DEMO_BINARY.replace('exec', 'touch started; exec'));
    for (const name of ['.terraform', '.terraform.lock.hcl']) p.remove(name);
    await p.ok('init', '-plugin-dir=terraform.d/plugins');
    await p.apply();
    p.remove('started');
    p.edit('main.tf', 'input = 1', 'input = 2');
    expect((await p.ok('plan', '-refresh=affected')).stderr).toContain('1 of the 2 objects in the state were not read');
    const { stderr } = await p.ok('plan', '-refresh=affected', '-target=demo_thing.a');
    expect(stderr).toContain('1 of the 1 objects in this part of the state were not read');
    expect(p.exists('started')).toBe(false);
    p.edit('main.tf', 'name = "a"', 'name = "b"');
    expect(await p.changes('-refresh=affected')).toEqual(['demo_thing.a:delete-create', 'terraform_data.other:update']);
    expect(p.exists('started')).toBe(true);
  });

  test.each(fc.sample(TREE_STEPS, { seed: Number(process.env.SEED ?? 20261229), numRuns: 4 }).map((steps) => [steps]))(
    'whose objects hold children leaves all that is configured, and an empty plan: random life %#',
    async (steps) => {
      const p = await withDemo(thing('a', 'a'), { DEMO_TREE: 'tree' });
      mkdirSync(p.path('tree'));
      let succeeded = 0;
      for (const step of steps) {
        const { text, names, replaced } = treeConfiguration(step);
        p.write('main.tf', REQUIRED + text);
        const replacing = replaced.map((label) => `-replace=demo_thing.${label}`);
        const { code, output } = await p.run('apply', '-auto-approve', '-verify', ...replacing);
        if (code === 1 && output.includes('no home')) continue;
        succeeded++;
        expect(output).toContain('Verified');
        expect(readdirSync(p.path('tree'), { recursive: true }).sort()).toEqual(names);
      }
      expect(succeeded).toBeGreaterThan(1);
    },
  );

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

  test('replaces an object for a write-only argument, if it asks for that', async () => {
    const p = await withDemo(thing('a', 'a', 'key_wo = "old"'));
    await p.apply('-verify');
    p.edit('main.tf', '"old"', '"new"');
    expect(await p.changes()).toEqual(['demo_thing.a:delete-create']);
  });

  test("gets a module's provider_meta with that module's calls alone", async () => {
    const p = await withDemo(meta('demo', 'label = "root"') + thing('a', 'a') + 'data "demo_nothing" "a" {}\n');
    const labels = () => [...new Set(p.read('labels').trim().split('\n'))].sort();
    await p.apply('-verify');
    const calls = ['ApplyResourceChange', 'PlanResourceChange', 'ReadDataSource', 'ReadResource'];
    expect(labels()).toEqual(calls.map((name) => `${name} root`));
    p.remove('labels');
    p.write('m/main.tf', REQUIRED + thing('b', 'b'));
    p.write('call.tf', call('m'));
    await p.ok('plan', '-target=module.m');
    expect(labels()).toEqual(['PlanResourceChange undefined']);

    const faulty = [meta('demo', 'lable = "x"'), meta('null', ''), meta('dem', ''), meta('dem', '')];
    p.write('m/meta.tf', `${faulty.slice(0, 3).join('')}resource "null_resource" "a" {}`);
    const output = await p.refuses('validate');
    expect(output).toMatch(/meta.tf line 2[^]*no argument "lable". Did you mean "label"/);
    expect(output).toContain('hashicorp/null takes none');
    expect(output).toContain('uses no provider "dem"');
    p.write('m/meta.tf', faulty.join(''));
    expect(await p.refuses('validate')).toContain('Duplicate provider_meta');
  });

  test('takes over an object of another type, or says that it cannot', async () => {
    const p = await withDemo('resource "null_resource" "a" { triggers = { name = "a" } }\n' + thing('b', 'b'));
    p.write('other.tf', terraformData('a'));
    await p.apply();
    const move = (from: string, to: string) => `moved {\n from = ${from}\n to = ${to}\n}\n`;
    p.write('other.tf', move('terraform_data.a', 'demo_thing.c') + thing('c', 'c'));
    expect(await p.refuses('plan')).toMatch(/other.tf line 1[^]*removed block[^]*not from that type/);
    p.write('other.tf', `${move('terraform_data.a', 'random_pet.c')}resource "random_pet" "c" {}`);
    expect(await p.refuses('plan')).toContain('random_pet takes over no objects of other types');

    p.write('other.tf', terraformData('a'));
    p.write('main.tf', REQUIRED + move('null_resource.a', 'demo_thing.a') + thing('a', 'a') + thing('b', 'b'));
    expect((await p.ok('plan', '-out=saved')).stdout).toContain('(moved from null_resource.a)');
    expect((await p.ok('apply', '-verify', 'saved')).stdout).toContain('0 added, 0 changed, 0 destroyed');
    expect(p.state().resources[0]).toMatchObject({
      provider: 'provider["example.com/team/demo"]',
      instances: [{ schema_version: 1, attributes: { name: 'a' }, private: btoa('moved') }],
    });
  });

  test('has its say before a delete, and gets its private data back', async () => {
    const p = await withDemo(thing('a', 'a') + thing('b', 'guarded'));
    await p.apply();
    expect(await p.refuses('plan', '-destroy')).toMatch(/Error[^]*demo_thing.b[^]*think twice/);
    expect((await p.destroy('-target=demo_thing.a')).stderr).toMatch(/Warning[^]*think twice/);
    expect(p.read('private')).toBe('doomed');
    await p.apply('-replace=demo_thing.b');
  });

  test('is heard when it warns about its settings', async () => {
    const p = await withDemo(thing('a', 'a'), { DEMO_WARNS: '1' });
    expect((await p.ok('plan')).stderr).toMatch(/Warning[^]*old endpoint/);
  });

  const RULES = 'rules = [{ port = 1 }]';

  test('may plan only what the configuration allows', async () => {
    const p = await withDemo(thing('a', 'a', RULES) + thing('b', 'b'));
    for (const [target, change] of [
      ['a', { name: 'other' }],
      ['a', { name: '?' }],
      ['a', { key_wo: 'kept' }],
      ['a', { rules: [] }],
      ['a', { rules: [{ port: 2, note: null }] }],
      ['b', { rules: [] }],
    ] as const) {
      p.env.DEMO_PLAN = JSON.stringify(change);
      expect(await p.refuses('plan', `-target=demo_thing.${target}`)).toContain(
        `planned for ${Object.keys(change)} does not follow`,
      );
    }
  });

  test.each([
    [{ DEMO_APPLY: '{"name":"other"}' }, /name = "a"[^]*gave name another value/],
    [{ DEMO_APPLY: '{"rules":"?"}', DEMO_LEGACY: '1' }, /apply left rules unknown/],
  ])('whose create departs from its plan fails, and the object is kept: %j', async (env, message) => {
    const p = await withDemo(thing('a', 'a', RULES), env);
    expect(await p.refuses('apply', '-auto-approve')).toMatch(message);
    expect(p.state().resources[0].instances[0]).toMatchObject({ status: 'tainted', attributes: { id: 'id-a' } });
  });

  test('on the legacy SDK may be inexact, but must finish a read and a delete', async () => {
    const p = await withDemo(thing('a', 'a'), {
      DEMO_LEGACY: '1',
      DEMO_PLAN: '{"rules":[]}',
      DEMO_APPLY: '{"rules":null,"id":"x","name":"A","key_wo":null}',
    });
    await p.apply();
    expect(await p.refuses('destroy', '-auto-approve')).toContain('Its delete gave an object');
    expect(p.state().resources[0].instances[0].attributes.name).toBe('A');
    p.env.DEMO_READ = '{"id":"?"}';
    expect(await p.refuses('plan')).toContain('Its read left id unknown');
  });

  test('that fails halfway leaves its object tainted', async () => {
    const p = await withDemo(thing('a', 'half'));
    expect(await p.refuses('apply', '-auto-approve')).toMatch(/name = "half"[^]*half done/);
    expect(p.state().resources[0].instances[0]).toMatchObject({ status: 'tainted', attributes: { id: 'id-half' } });
  });

  test.each([
    ['crash', /A provider crashed[^]*ended with status 2.*\npanic: on purpose\n\nThe apply stopped/],
    ['freeze', /A provider hung[^]*did not answer for 4 s/],
  ])('that is made to %s gives a clear error, and loses no state', async (name, message) => {
    const p = await withDemo(thing('first', 'fine') + thing('second', name, 'depends_on = [demo_thing.first]'), {
      TSIAC_PLUGIN_TIMEOUT: '4',
    });
    expect((await p.expectExit(1, 'apply', '-auto-approve')).stderr).toMatch(message);
    await expectGone(Number(p.read('plugin.pid')));
    const { stdout, stderr } = await p.ok('plan');
    expect(stdout).toContain('Plan: 1 to add');
    expect(stderr).toMatch(/demo_thing.second may exist outside the state/);
  });

  test('is talked to over mutual TLS, and may print without end', async () => {
    const p = await withDemo(thing('a', 'loud'));
    await p.apply();
    expect(p.read('client')).toContain('localhost');
  });

  test.each([
    [[], 10],
    [['-parallelism=14'], 14],
  ])('with %j gets %d reads at once', async (flags, most) => {
    const p = await withDemo(thing('a', 'slow', 'count = 20'));
    await p.apply();
    await p.ok('plan', ...flags);
    expect(Number(p.read('most'))).toBe(most);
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

describe('a root that pins version 5 of the AWS provider', () => {
  const KEY = 'resource "aws_kms_key" "a" {}';
  const pinned = (version: string) => requiring('aws', 'hashicorp/aws', version) + KEY;
  const locked = (version: string) => ({
    'main.tf': KEY,
    '.terraform.lock.hcl': `provider "registry.terraform.io/hashicorp/aws" { version = "${version}" }`,
  });

  test.each<[string, Record<string, string>]>([
    ['by a constraint', { 'main.tf': pinned('~> 5.0') }],
    ['in a module', { 'main.tf': 'module "old" { source = "./old" }', 'old/main.tf': pinned('< 6.0') }],
    ['in the lock file', locked('5.100.0')],
  ])('%s needs that binary for a built-in type', async (_, files) => {
    const p = project(files);
    expect(await p.refuses('plan')).toMatch(/aws_kms_key needs the provider[^]*tsiac\s+init/);
    expect(await p.refuses('init', `-plugin-dir=${mirror}`)).toMatch(/Cannot install a provider[^]*hashicorp\/aws/);
  });

  test('is not one that allows version 6', async () => {
    for (const files of [{ 'main.tf': pinned('>= 5.0, < 6.10') }, { 'main.tf': pinned('6.14.1') }, locked('6.2.0')])
      expect((await project(files).ok('validate')).stderr).toBe('');
  });
});
