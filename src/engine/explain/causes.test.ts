import fc from 'fast-check';
import { string } from '../../providers/native/fields';
import { provider } from '../../providers/native/provider';
import { resource } from '../../providers/native/resource';
import { editModel } from '../../../test/support/edit-model';
import { engine } from '../../../test/support/engine';
import { fakeCloud } from '../../../test/support/fake-cloud';
import { project } from '../../../test/support/project';
import { explainer } from '../../render/causes';
import { changesByRoot, rootCauseLines } from '../../render/root-causes';
import { parseTarget } from '../../state/address';
import { findingsIn } from '../drift';
import { isPending, type Plan } from '../plan/plan';

function start() {
  const cloud = fakeCloud();
  const run = engine(cloud.providers);
  const byLabel = (label: string) => [...cloud.things.values()].find((each) => each.label === label);
  async function because(...args: Parameters<typeof run.plan>) {
    const plan = await run.plan(...args);
    const { step } = explainer(plan);
    return plan.changes.flatMap((change) =>
      change.causes.map((cause) => `${change.address.text}: ${step(cause, change)}`),
    );
  }
  return { cloud, run, byLabel, because };
}

const thing = (label: string, rest = '') => `resource "fake_thing" "${label}" {\n label = "${label}"\n ${rest}\n}\n`;
const variable = (name: string, value: string, rest = '') => `variable "${name}" {\n default = ${value}\n ${rest}\n}\n`;
const rootsOf = (plan: Plan) => changesByRoot(plan, explainer(plan));

test('after one edit, every change names that edit and no other', async () => {
  const seen = { line: 0, file: 0, variable: 0, drift: 0 };
  const p = project();
  async function trial(draws: fc.Stream<number>) {
    const draw = (below: number) => draws.next().value % below;
    const { slots, render, causeOf } = editModel(draw, (slot) => p.path(`f${slot}`));
    slots.forEach(({ kind }, at) => kind === 'file' && p.write(`f${at}`, `text ${at}`));
    const { cloud, run } = start();
    await run.apply(render());
    for (const kind of Object.keys(seen) as (keyof typeof seen)[]) {
      const choices =
        kind === 'drift' ? await run.objects() : [...slots.keys()].filter((at) => slots[at].kind === kind);
      const chosen: any = choices[draw(choices.length)];
      if (chosen === undefined) continue;
      if (kind === 'file') p.write(`f${chosen}`, 'other');
      if (kind === 'drift') {
        const { id } = chosen.record.attributes;
        cloud.things.set(id, { ...cloud.things.get(id), [draw(2) ? 'soft' : 'hard']: ['by hand'] });
        if (draw(2)) await run.apply(render(), { mode: 'refresh-only' });
      }
      const plan = await run.plan(render(kind === 'drift' ? undefined : chosen));
      if (kind === 'file') p.write(`f${chosen}`, `text ${chosen}`);
      const pending = plan.changes.filter(isPending);
      if (!pending[0]) continue;
      seen[kind]++;
      const expected = kind === 'drift' ? `${chosen.address.text} was changed outside` : causeOf(chosen)!;
      const roots = Array.from(rootsOf(plan), ([root, changes]) => [root.slice(0, expected.length), changes.length]);
      const bare = pending.flatMap(({ causes }) => causes.filter((each) => each.kind === 'edit' && !each.edits?.[0]));
      expect({ roots, bare }).toEqual({ roots: [[expected, pending.length]], bare: [] });
    }
  }
  const numRuns = Number(process.env.RUNS ?? 50);
  const draws = fc.infiniteStream(fc.noBias(fc.nat()));
  await fc.assert(fc.asyncProperty(draws, trial), { seed: Number(process.env.SEED ?? 20261229), numRuns });
  for (const count of Object.values(seen)) expect(count).toBeGreaterThan(numRuns / 5);
});

test('of two edits, each change names only the one that it uses', async () => {
  const { run, because } = start();
  const text = (a: string, b: string) =>
    variable('pair', `{ a = "${a}", b = "${b}" }`) +
    thing('one', 'soft = [true ? var.pair.a : var.pair.b]') +
    thing('two', 'hard = [lookup(var.pair, "b", "")]');
  await run.apply(text('north', 'south'));
  expect(await because(text('east', 'west'))).toEqual([
    'fake_thing.one: its soft[0] changed: var.pair.a went from "north" to "east"',
    'fake_thing.two: its hard[0] changed: var.pair.b went from "south" to "west"',
  ]);
  const plan = await run.plan(text('north', 'west'));
  expect(rootCauseLines(plan, explainer(plan))).toEqual([
    'var.pair.b went from "south" to "west": 1 change, a replacement',
  ]);
});

test.each([
  ['is sensitive', 'sensitive = true', 'var.word'],
  ['is stored only as a hash', '', 'sha256(var.word)'],
  ['becomes a secret on its way', '', 'sensitive(var.word)'],
])('a variable that %s is named without its values', async (_, rest, use) => {
  const { run, because } = start();
  const text = (word: string) => variable('word', `"${word}"`, rest) + thing('one', `soft = [${use}]`);
  await run.apply(text('one'));
  expect((await run.plan(text('one'))).start.last!.values).toBeUndefined();
  expect(await because(text('two'))).toEqual([expect.stringMatching(/: var.word changed$/)]);
});

test('nothing is kept of a variable that no stored argument uses', async () => {
  const digests = async (word: string) => {
    const text = variable('word', `"${word}"`) + 'locals { a = var.word }\n' + thing('one');
    return (await start().run.plan(text)).start.last!.digests.length;
  };
  expect(await digests('one')).toBe((await start().run.plan(thing('one'))).start.last!.digests.length);
});

test('a line that is added to a list, or taken from a block, is named once', async () => {
  const { run, because } = start();
  await run.apply(thing('one', 'soft = [\n"a",\n"b",\n"c",\n]\n name = "x"'));
  expect(await because(thing('one', 'soft = [\n"a",\n"new",\n"b",\n"c",\n]\n name = "x"'))).toEqual([
    'fake_thing.one: its soft changed: main.tf:5 was edited',
  ]);
  expect(await because(thing('one', 'name = "x"'))).toEqual(['fake_thing.one: its soft changed: main.tf:1 was edited']);
});

test('an edit in the caller is named there, and one in a downloaded module by its version', async () => {
  const { run, because } = start();
  const texts = (version: string, input: string, own: string) => ({
    '.': `module "m" {\n source = "remote"\n version = "${version}"\n ${input}\n}`,
    remote: variable('size', '"s"') + thing('one', `soft = [var.size, "${own}"]`),
  });
  await run.apply(texts('1.0.0', 'size = "l"', 'a'));
  expect(await because(texts('1.0.0', 'size = "m"', 'a'))).toEqual([expect.stringMatching(/: main.tf:4 was edited$/)]);
  expect(await because(texts('1.0.0', '', 'a'))).toEqual([expect.stringMatching(/: main.tf:1 was edited$/)]);
  expect(await because(texts('1.1.0', 'size = "l"', 'b'))).toEqual([
    expect.stringMatching(/module.m went from 1.0.0 to 1.1.0$/),
  ]);
});

test('what an apply did not finish, or left out, says so', async () => {
  const { cloud, run, because } = start();
  const text = (word: string) =>
    variable('word', `"${word}"`) + ['one', 'two'].map((each) => thing(each, 'soft = [var.word]')).join('');
  await run.apply(text('a'));
  cloud.fault = (action, label) => (action === 'update' && label === 'two' ? 'before' : undefined);
  await expect(run.apply(text('b'))).rejects.toThrow();
  expect(await because(text('b'))).toEqual(['fake_thing.two: the last apply did not finish this']);
  cloud.fault = () => undefined;
  await run.apply(text('b'));
  await run.apply(text('c'), { targets: [parseTarget('fake_thing.one')!] });
  expect(await because(text('c'))).toEqual([expect.stringMatching(/^fake_thing.two: the last apply, with -target/)]);
});

test('an object that is missing under other settings of its provider is not called deleted', async () => {
  const { cloud, run, because } = start();
  const text = (endpoint: string) => `${thing('one')}provider "fake" { endpoint = "${endpoint}" }`;
  await run.apply(text('here'));
  cloud.things.clear();
  expect(await because(text('here'))).toEqual(['fake_thing.one: it was deleted outside tsiac']);
  expect(await because(text('there'))).toEqual([expect.stringContaining('its provider has other settings')]);
  expect([...rootsOf(await run.plan(text('there'))).keys()]).toEqual([expect.stringMatching(/settings of .*fake/)]);
});

test('drift is drift after a refresh too, until it is undone', async () => {
  const { cloud, run, byLabel, because } = start();
  const text = thing('one', 'soft = ["a"]') + thing('two') + thing('three', 'lifecycle { ignore_changes = [soft] }');
  const findings = async () => findingsIn(await run.plan(text)).map(({ address, kind }) => `${address.name} ${kind}`);
  await run.apply(text);
  byLabel('one').soft = byLabel('three').soft = ['b'];
  cloud.things.delete(byLabel('two').id);
  await run.apply(text, { mode: 'refresh-only' });
  expect(await because(text)).toEqual([
    'fake_thing.one: its soft[0] was changed outside tsiac',
    'fake_thing.two: it was deleted outside tsiac',
  ]);
  expect(await findings()).toEqual(['one changed', 'two deleted']);
  await run.apply(text);
  expect(await findings()).toEqual([]);
  expect(await because(text.replace('"a"', '"c"'))).toEqual([
    'fake_thing.one: its soft[0] changed: main.tf:3 was edited',
  ]);
});

test('a file that joins or leaves a set of files is named', async () => {
  const { run, because } = start();
  const p = project({ 'site/a': 'a', 'site/b': 'b' });
  const text = thing(
    'one',
    `soft = [for name in fileset("${p.path('site')}", "*") : filemd5("${p.path('site')}/\${name}")]`,
  );
  await run.apply(text);
  p.write('site/c', 'c');
  expect(await because(text)).toEqual([expect.stringMatching(/: [^ ]*site\/c is new$/)]);
  p.remove('site/c');
  p.remove('site/b');
  expect(await because(text)).toEqual([expect.stringMatching(/: [^ ]*site has lost a file$/)]);
});

const data = (name: string, body: string) => `resource "terraform_data" "${name}" {\n ${body}\n}\n`;

test.each(['keys', 'length', '0'])('the module instance with the key %s is found by that key', async (key) => {
  const { run, because } = start();
  const texts = (word: string) => ({
    '.':
      variable('word', `"${word}"`) +
      `module "m" {\n source = "./m"\n for_each = { "${key}" = var.word, "!" = "first" }\n x = each.value\n}\n` +
      thing('one', `soft = [module.m["${key}"].x]`),
    m: 'variable "x" {}\noutput "x" { value = var.x }',
  });
  await run.apply(texts('a'));
  expect(await because(texts('b'))).toEqual([expect.stringMatching(/: var.word went from "a" to "b"$/)]);
});

test.each([
  ['for_each = toset(["a", "b"])', '{ for k, v in fake_thing.many : k => v.id }', '"b"'],
  [
    'for_each = toset(["a", "b"])',
    '{ for k, v in fake_thing.many : k => [for v in [v.id] : v][0] if v.label != "" }',
    '"b"',
  ],
  ['count = 2', '[for v in fake_thing.many : v.id]', '1'],
])('under %s, %s leads to the one instance', async (repetition, loop, key) => {
  const { run, because } = start();
  const text = (word: string) =>
    thing('many', `${repetition}\n hard = ["${word}"]`) +
    `locals { ids = ${loop} }\n` +
    thing('one', `soft = [local.ids[${key}]]`);
  await run.apply(text('a'));
  const lines = (await because(text('b'))).filter((line) => line.startsWith('fake_thing.one'));
  expect(lines).toEqual([expect.stringContaining(`uses fake_thing.many[${key}].id`)]);
});

test.each(['var.all[var.key]', 'sensitive(var.all)'])('a cause of %s names no key', async (use) => {
  const { run, because } = start();
  const text = (word: string) =>
    variable('key', '"hidden"', 'sensitive = true') +
    variable('all', `{ hidden = "${word}" }`) +
    data('a', `input = ${use}`);
  await run.apply(text('one'));
  expect(await because(text('two'))).toEqual(['terraform_data.a: its input changed: var.all changed']);
});

test('nothing is kept of a file that no stored argument is made from', async () => {
  const p = project({ token: 'secret' });
  const digests = async (more: string) => (await start().run.plan(thing('one') + more)).start.last!.digests.length;
  expect(await digests(`locals { token = file("${p.path('token')}") }`)).toBe(await digests(''));
});

test.each([
  ['a value that was unknown', data('b', 'input = "${var.other}-${terraform_data.a.id}"')],
  ['a replacement that turned out needless', data('b', 'triggers_replace = terraform_data.a.output.fixed')],
  ['a later round', data('b', 'count = terraform_data.a.output.word == "" ? 0 : length(terraform_data.a.id) / 36')],
])('after %s, an apply with nothing to do leaves the state alone', async (_, more) => {
  const first = data('a', 'input = { word = var.word, fixed = "f" }');
  const p = project({ 'main.tf': variable('word', '"one"') + variable('other', '"other"') + first + more });
  for (const word of ['one', 'two']) {
    await p.ok('apply', '-auto-approve', `-var=word=${word}`);
    const stored = p.read('terraform.tfstate');
    expect(p.state().tsiac.last.unfinished).toBeUndefined();
    expect(Object.values(p.state().tsiac.last.values)).toContain(word);
    await p.ok('apply', '-auto-approve', `-var=word=${word}`, ...(word === 'one' ? [] : ['-target=terraform_data.a']));
    expect(p.read('terraform.tfstate')).toBe(stored);
  }
});

test.each(['[try(var.a, var.b)]', '[coalesce(var.a, var.b)]', '[concat([var.b], [var.a])[1]]'])(
  '%s does not blame what it passes over',
  async (use) => {
    const { run, because } = start();
    const text = (word: string) =>
      variable('a', `"a${word}"`) + variable('b', `"b${word}"`) + thing('one', `soft = ${use}`);
    await run.apply(text('1'));
    expect(await because(text('2'))).toEqual([expect.stringMatching(/: var.a went from "a1" to "a2"$/)]);
  },
);

test("a default that comes with a provider's new version is blamed on that version", async () => {
  const release = (version: string, size: string) => ({
    ...provider({
      resources: { demo_box: () => resource({ schema: { size: string().default(size) }, create: () => ({}) }) },
    }),
    version,
  });
  const providers = { demo: release('1.0.0', 'small') };
  const [run, text] = [engine(providers), 'resource "demo_box" "a" {}'];
  await run.apply(text);
  providers.demo = release('2.0.0', 'large');
  expect([...rootsOf(await run.plan(text)).keys()]).toEqual(['provider hashicorp/demo went from 1.0.0 to 2.0.0']);
});
