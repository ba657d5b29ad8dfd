import { call } from '../../test/support/blocks';
import { engine } from '../../test/support/engine';
import { fakeCloud } from '../../test/support/fake-cloud';
import { project } from '../../test/support/project';

const KEYS = 'for_each = toset(["slow", "quick"])';
const thing = (name: string, body: string) =>
  `resource "fake_thing" "${name}" {\n label = "${name} \${each.key}"\n ${body}\n}\n`;
const db = thing('db', KEYS);
const m = `variable "db" {}
  variable "key" {}
  locals { token = "\${var.db}-\${uuid()}" }
  resource "fake_thing" "app" {
    label = "app \${var.key}"
    soft  = [local.token]
  }
  output "token" { value = local.token }
  output "id" { value = fake_thing.app.id }`;
const inModule = call('m', `${KEYS}\n db = fake_thing.db[each.key].id\n key = each.key`);

/** The create of `db slow` takes until the test lets it go. */
function withSlowDatabase() {
  const cloud = fakeCloud();
  let release = () => {};
  const held = new Promise<void>((resolve) => (release = resolve));
  cloud.hold = (label) => (label === 'db slow' ? held : undefined);
  const begun = () =>
    cloud.calls
      .filter(({ action }) => action === 'create')
      .map(({ label }) => label)
      .sort();
  return { cloud, release, begun, run: engine(cloud.providers) };
}
const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

test.each([
  ['an index', thing('app', `${KEYS}\n soft = [fake_thing.db[each.key].id]`), ['app quick']],
  ['for_each over the block', thing('app', 'for_each = fake_thing.db\n soft = [each.value.id]'), ['app quick']],
  [
    'a module, and out of it',
    inModule + thing('dns', `${KEYS}\n soft = [module.m[each.key].id]`),
    ['app quick', 'dns quick'],
  ],
])('a create that uses one instance through %s waits for no other', async (_, text, early) => {
  const { run, release, begun } = withSlowDatabase();
  const applying = run.apply({ '.': db + text, m });
  const expected = ['db quick', 'db slow', ...early].sort();
  for (let waited = 0; begun().length < expected.length && waited < 10_000; waited += 20) await pause(20);
  expect(begun()).toEqual(expected);
  release();
  expect(await applying).toMatchObject({ added: 2 + 2 * early.length });
  expect((await run.objects()).find(({ address }) => address.name === 'app')!.record.dependencies).toEqual([
    'fake_thing.db',
  ]);
});

test('a create waits for all instances where it may use any, under depends_on, and for the one of its key', async () => {
  const { run, release, begun } = withSlowDatabase();
  const applying = run.apply(
    db +
      thing('a', `${KEYS}\n soft = [for each in fake_thing.db : each.id]`) +
      thing('b', `${KEYS}\n soft = [fake_thing.db[each.key].id]\n depends_on = [fake_thing.db["quick"]]`) +
      thing('c', `${KEYS}\n soft = [for each in [{ key = "slow" }] : fake_thing.db[each.key].id]`) +
      thing('none', 'for_each = {}\n depends_on = [fake_thing.db]') +
      thing('e', `${KEYS}\n depends_on = [fake_thing.none]`) +
      thing('f', `${KEYS}\n soft = [try(fake_thing.none[each.key].id, "")]`) +
      thing('d', 'for_each = fake_thing.db'),
  );
  for (let waited = 0; !begun().includes('d quick') && waited < 10_000; waited += 20) await pause(20);
  await pause(300);
  expect(begun()).toEqual(['d quick', 'db quick', 'db slow']);
  release();
  await applying;
});

test('a failure stops only what uses that instance, however the calls are timed', async () => {
  const cloud = fakeCloud();
  cloud.fault = (_, label) => (label === 'db slow' ? 'before' : undefined);
  const [run, tree] = [
    engine(cloud.providers),
    { '.': db + inModule + thing('dns', `${KEYS}\n soft = [module.m[each.key].id]`), m },
  ];
  await expect(run.apply(tree)).rejects.toThrow('injected');
  expect([...cloud.things.values()].map(({ label }) => label)).toEqual(['db quick', 'app quick', 'dns quick']);
});

/** What is made though the create of `db slow` fails. */
async function madeDespiteFailure(text: string, m = ''): Promise<string[]> {
  const cloud = fakeCloud();
  cloud.fault = (_, label) => (label === 'db slow' ? 'before' : undefined);
  await expect(engine(cloud.providers).apply({ '.': db + text, m })).rejects.toThrow('injected');
  return [...cloud.things.values()].map(({ label }) => label).sort();
}

test('a key from a loop stands for any instance, and holds up nothing else', async () => {
  const text =
    thing('all', `${KEYS}\n soft = [for name in ["quick"] : fake_thing.db[name].id]`) +
    thing('app', `${KEYS}\n soft = [fake_thing.db[each.key].id]`);
  expect(await madeDespiteFailure(text)).toEqual(['app quick', 'db quick']);
});

describe('an order passes through a module', () => {
  const bare = 'variable "given" { default = "" }\noutput "name" { value = "n" }\noutput "given" { value = var.given }';
  const waiting = call('m', 'depends_on = [fake_thing.db]');

  test.each([
    ['from its depends_on to an output', waiting, 'soft = [module.m.name]', []],
    ['from its depends_on to that of another', waiting, 'depends_on = [module.m]', []],
    ['from an input to depends_on', call('m', 'given = fake_thing.db'), 'depends_on = [module.m.given]', []],
    ['from its for_each', call('m', 'for_each = fake_thing.db'), 'soft = [module.m[each.key].name]', ['app quick']],
  ])('that has no resource: %s', async (_, called, body, early) => {
    expect(await madeDespiteFailure(called + thing('app', `${KEYS}\n ${body}`), bare)).toEqual([...early, 'db quick']);
  });

  test('from all of the instance that a computed key chooses', async () => {
    const text = inModule + thing('dns', `${KEYS}\n soft = [module.m[each.key].name]`);
    expect(await madeDespiteFailure(text, `${m}\noutput "name" { value = "n" }`)).toEqual([
      'app quick',
      'db quick',
      'dns quick',
    ]);
  });
});

test.each([
  ['a local', inModule, m],
  ['a template', inModule, `${m.replace('uuid()', 'templatestring(local.text, {})')}\nlocals { text = "$\${uuid()}" }`],
  ['an input', inModule.replace('.id', '.id == "" ? "" : uuid()'), m.replace('${uuid()}', '')],
  [
    'for_each',
    call(
      'm',
      'for_each = { slow = uuid(), quick = uuid() }\n key = each.key\n db = "${fake_thing.db[each.key].id}${each.value}"',
    ),
    m.replace('${uuid()}', ''),
  ],
])('what was evaluated early is not evaluated again: %s', async (_, inModule, m) => {
  const { run, cloud, release, begun } = withSlowDatabase();
  const applying = run.apply({ '.': db + inModule + thing('all', `${KEYS}\n soft = values(module.m)[*].token`), m });
  for (let waited = 0; !begun().includes('app quick') && waited < 10_000; waited += 20) await pause(20);
  release();
  await applying;
  const softOf = (name: string) => [...cloud.things.values()].find(({ label }) => label === name).soft;
  expect(softOf('all quick')).toEqual([...softOf('app quick'), ...softOf('app slow')]);
});

describe('a value is not kept from before what it waits for', () => {
  const TEXT = 'file(var.path)';
  test.each([
    ["a module's depends_on", 'depends_on = [fake_thing.db]', `value = ${TEXT}`],
    ["an output's depends_on", '', `value = ${TEXT}\n depends_on = [var.db]`],
    ['a part that it drops', '', `value = [${TEXT}, var.db][0]`],
  ])('%s', async (_, called, output) => {
    const [{ run, cloud, release }, p] = [withSlowDatabase(), project({ note: 'stale' })];
    const { hold } = cloud;
    // Only a look ahead can begin `app quick`.
    cloud.hold = (label) => {
      if (label === 'app quick') setImmediate(() => (p.write('note', 'fresh'), release()));
      return hold!(label);
    };
    const path = `fake_thing.first.id == "" ? "" : ${JSON.stringify(p.path('note'))}`;
    await run.apply({
      '.':
        db +
        'resource "fake_thing" "first" { label = "first" }\n' +
        call('m', `path = ${path}\n db = fake_thing.db["slow"].id\n ${called}`) +
        thing('app', `${KEYS}\n soft = [fake_thing.db[each.key].id, fake_thing.first.id]`) +
        'resource "fake_thing" "reader" { label = module.m.text }',
      m: `variable "path" {}\nvariable "db" {}\noutput "text" {\n ${output}\n}`,
    });
    expect([...cloud.things.values()].map(({ label }) => label)).toContain('fresh');
  });
});
