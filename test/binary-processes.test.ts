// Which processes of a binary are started, and what they are asked.
import { chmodSync } from 'node:fs';
import { createServer } from 'node:http';
import { PLATFORM } from '../src/install/plugins/installed';
import { requiring } from './support/blocks';
import { DEMO_BINARY } from './support/demo-binary';
import { project } from './support/project';
import { listen } from './support/servers';
import { until } from './support/waiting';

/** The demo goes by the address of a plain API client, or by one that tsiac knows nothing of. */
const [PLAIN, OTHER] = ['registry.terraform.io/hashicorp/azuread', 'example.com/team/demo'];
const THING = 'resource "demo_thing" "a" { name = "a" }\n';

function estate(source: string, roots: Record<string, string>, files = {}) {
  const binary = `mirror/${source}/1.0.0/${PLATFORM}/terraform-provider-demo`;
  const p = project({ [binary]: DEMO_BINARY, log: '', ...files });
  chmodSync(p.path(binary), 0o755);
  p.env.DEMO_LOG = p.path('log');
  for (const [name, text] of Object.entries(roots)) p.write(`${name}/main.tf`, requiring('demo', source) + text);
  const init = (...args: string[]) => p.ok(...args, `-plugin-dir=${p.path('mirror')}`);
  /** How often each thing has happened since the last look. */
  function counts() {
    const lines = p.read('log').split('\n').filter(Boolean);
    p.write('log', '');
    return Object.fromEntries(lines.map((line) => [line, lines.filter((each) => each === line).length]));
  }
  return { p, init, counts };
}

test('init asks for the schemas once for all copies, and a plan asks nothing whose answer is certain', async () => {
  const { p, init, counts } = estate(PLAIN, { a: THING, b: THING });
  p.env.XDG_CACHE_HOME = p.path('cache');
  await init('-chdir=a', 'init');
  expect(counts()).toEqual({ start: 1, GetProviderSchema: 1 });
  p.write('b/.terraform.lock.hcl', p.read('a/.terraform.lock.hcl'));
  const copy = `b/.terraform/providers/${PLAIN}/1.0.0/${PLATFORM}/terraform-provider-demo`;
  p.write(copy, DEMO_BINARY);
  chmodSync(p.path(copy), 0o755);
  await init('-chdir=b', 'init');
  expect(counts()).toEqual({});

  await p.ok('-chdir=a', 'apply', '-auto-approve');
  counts();
  await p.ok('-chdir=a', 'plan', '-detailed-exitcode');
  const asked = counts();
  expect(asked).toMatchObject({ start: 1, ValidateProviderConfig: 1, ReadResource: 1 });
  expect(asked).not.toHaveProperty('UpgradeResourceState');
});

test('a binary starts before the configuration is loaded, if the last whole plan used it', async () => {
  const text = `variable "many" { default = 1 }\nresource "demo_thing" "a" {\n count = var.many\n name = "a"\n}`;
  const { p, init, counts } = estate(OTHER, { '.': `${text}\nresource "terraform_data" "b" {}` });
  await init('init');
  counts();
  await p.ok('plan', '-target=terraform_data.b');
  expect(counts()).toEqual({});
  // The process may be ended before it has logged anything, so the note tells.
  const isExpected = () => p.read('.terraform/tsiac/expected-binaries').includes(OTHER);
  expect(isExpected()).toBe(true);
  await p.ok('plan', '-var=many=0');
  expect(isExpected()).toBe(false);
  counts();
  await p.ok('plan', '-var=many=0');
  expect(counts()).toEqual({});
  await p.ok('plan');
  expect([counts().start, isExpected()]).toEqual([1, true]);

  // Without a block that uses it, only the early start meets the binary, and asks it for its schemas.
  p.write('main.tf', 'resource "terraform_data" "b" {}');
  p.env.XDG_CACHE_HOME = p.path('cache');
  await p.ok('plan');
  expect(counts()).toEqual({ start: 1, GetProviderSchema: 1 });
});

test('a plan refreshes while a binary validates, but reads no data source, and ends with the fault that it finds', async () => {
  const reading = 'data "external" "runs" { program = ["sh", "-c", "touch ran; echo {}"] }\n';
  const { p, init, counts } = estate(OTHER, { '.': THING });
  await init('init');
  await p.apply();
  p.write('more.tf', reading);
  // The demo writes this file as it reads an object.
  p.env.DEMO_REFUSES = p.path('most');
  counts();
  const told = await p.refuses('plan');
  expect(told.split('Error: ').slice(1)).toEqual([expect.stringContaining('not like that')]);
  expect(p.exists('ran')).toBe(false);
  expect(counts()).not.toHaveProperty('PlanResourceChange');

  expect(await p.refuses('apply', '-auto-approve')).toContain('not like that');
  expect(counts()).not.toHaveProperty('ReadResource');
  expect(await p.refuses('plan', '-var=unknown=1')).toMatch(/unknown[^]*not like that/);
  expect(counts()).not.toHaveProperty('ReadResource');
});

test('a binary is configured while the state is read, but not for a configuration that has a fault', async () => {
  const { p, init, counts } = estate(OTHER, { '.': `${THING}variable "needed" {}` });
  await init('init');
  await p.refuses('plan', '-input=false');
  expect(counts()).not.toHaveProperty('ConfigureProvider');

  const isConfigured = () => p.read('log').includes('ConfigureProvider');
  const slowState = createServer(
    (_, response) => void until(isConfigured, () => 'not configured').then(() => response.writeHead(404).end()),
  );
  const address = `http://127.0.0.1:${await listen(slowState)}`;
  p.write('backend.tf', `terraform {\n backend "http" { address = "${address}" }\n}`);
  // init reads the state too, and must not be held up.
  p.write('log', 'ConfigureProvider');
  await init('init');
  counts();
  p.env.DEMO_WARNS = '1';
  expect((await p.ok('plan', '-var=needed=1')).output).toContain('old endpoint');
  expect(counts()).toMatchObject({ start: 1, ValidateProviderConfig: 1, ConfigureProvider: 1 });
});

describe('the roots of one run', () => {
  const rootsWith = (text: string, names = 'ab') => Object.fromEntries([...names].map((name) => [name, text]));
  const reading = (path: string) =>
    `data "demo_file" "it" { path = "${path}" }\noutput "it" { value = data.demo_file.it.content }\n`;

  test('share one process of a plain client', async () => {
    const { p, init, counts } = estate(PLAIN, rootsWith(THING, 'abcde'));
    p.env.XDG_CACHE_HOME = p.path('cache');
    await init('init', '-all');
    expect(counts()).toEqual({ start: 1, GetProviderSchema: 1 });
    expect((await p.ok('plan', '-all')).stdout).toContain('5 to add');
    expect(counts()).toMatchObject({ start: 1, ConfigureProvider: 1, PlanResourceChange: 5 });
  });

  test('each read their own file, and write through their own process', async () => {
    const roots = { ...rootsWith(reading('data/it.txt')), c: reading('../a/data/it.txt'), d: THING };
    const { p, init } = estate(PLAIN, roots, { 'a/data/it.txt': 'of a', 'b/data/it.txt': 'of b' });
    await init('init', '-all');
    await p.apply('-all');
    const outputIn = (root: string) => JSON.parse(p.read(`${root}/terraform.tfstate`)).outputs.it.value;
    expect(['a', 'b', 'c'].map(outputIn)).toEqual(['of a', 'of b', 'of a']);
    expect(p.exists('d/plugin.pid')).toBe(true);
  });

  test.each([
    ['that the environment points at a file of theirs', PLAIN, { DEMO_SETTINGS: 'main.tf' }, 2],
    ['that cannot be configured in an empty folder', PLAIN, { DEMO_NEEDS: 'file=main.tf' }, 3],
    ['of which nothing is known', OTHER, {}, 2],
  ])('do not share a binary %s', async (_, source, env, starts) => {
    const { p, init, counts } = estate(source, rootsWith(THING));
    await init('init', '-all');
    counts();
    Object.assign(p.env, env);
    await p.ok('plan', '-all');
    expect(counts()).toMatchObject({ start: starts, PlanResourceChange: 2 });
  });
});
