// What holds for a type that tsiac knows nothing about.
import { terraformData } from '../../test/support/blocks';
import { engine } from '../../test/support/engine';
import { fakeCloud } from '../../test/support/fake-cloud';
import { project } from '../../test/support/project';
import { TREE_STEPS, treeConfiguration } from '../../test/support/tree-model';
import fc from 'fast-check';
import { string } from '../providers/native/fields';
import { provider } from '../providers/native/provider';
import { resource } from '../providers/native/resource';
import { parseTarget } from '../state/address';
import { hasChanges } from './plan/plan';

/** Its objects are named by paths. A create overwrites, and a delete takes all under the path. */
function server(identifies = false) {
  const [objects, calls] = [new Map<string, string | undefined>(), [] as string[]];
  let serial = 0;
  function write({ name, text }: any) {
    calls.push(`write ${name}`);
    if (name.includes('/') && !objects.has(name.replace(/\/[^/]*$/, ''))) throw new Error(`no home for ${name}`);
    objects.set(name, text);
    return { id: name, serial: String(++serial) };
  }
  const plain = resource({
    schema: {
      id: string().computed('fixed'),
      serial: string().computed('fixed'),
      name: string().required().forcesReplacement(),
      text: string().optional(),
    },
    create: write,
    update: write,
    read: ({ id }) => (calls.push(`read ${id}`), objects.has(id) ? { text: objects.get(id) } : undefined),
    delete({ id }) {
      calls.push(`delete ${id}`);
      for (const name of objects.keys()) if (`${name}/`.startsWith(`${id}/`)) objects.delete(name);
    },
  });
  const apply: typeof plain.apply = async (request, call) => {
    const made = await plain.apply(request, call);
    return (
      made && { ...made, identity: { version: 0, value: { name: (made.value as any).entries.get('name').value } } }
    );
  };
  const demo = provider({ resources: { demo_thing: () => (identifies ? { ...plain, apply } : plain) } });
  return { objects, calls, run: engine({ demo, ...fakeCloud().providers }) };
}

const thing = (label: string, name: string, more = '') =>
  `resource "demo_thing" "${label}" {\n name = "${name}"\n ${more}\n}\n`;
const EARLY = 'lifecycle { create_before_destroy = true }';
const replacing = (...labels: string[]) => ({ replace: labels.map((label) => parseTarget(`demo_thing.${label}`)!) });

test('after every successful apply, all that is configured exists and the next plan is empty', async () => {
  let succeeded = 0;
  const live = async (steps: any[]) => {
    const { objects, run } = server();
    for (const step of steps) {
      const { text, names, replaced } = treeConfiguration(step);
      const { diagnostics } = await (await run.plan(text, replacing(...replaced))).apply();
      for (const { detail } of diagnostics) expect(detail).toMatch(/^no home/);
      if (diagnostics[0]) continue;
      succeeded++;
      expect([[...objects.keys()].sort(), hasChanges(await run.plan(text))]).toEqual([names, false]);
    }
  };
  const numRuns = Number(process.env.RUNS ?? 80);
  await fc.assert(fc.asyncProperty(TREE_STEPS, live), { seed: Number(process.env.SEED ?? 20261229), numRuns });
  expect(succeeded).toBeGreaterThan(numRuns * 3);
});

test('the plan says what a replacement may take along, and only an apply with a delete reads again', async () => {
  const { calls, run } = server();
  const text = thing('home', 'a') + thing('child', '${demo_thing.home.name}/b') + thing('other', 'c');
  await run.apply(text);
  expect(calls.filter((call) => call.startsWith('read'))).toEqual([]);
  const plan = await run.plan(text, replacing('home'));
  expect(plan.changes.map(({ goesWith }) => goesWith)).toEqual(['demo_thing.home', undefined, undefined]);
  calls.length = 0;
  await plan.apply();
  expect(calls).toEqual(['delete a', 'write a', 'read a/b', 'write a/b']);
});

test('what a failed apply took along is not called an outside change', async () => {
  const { run } = server();
  const text = thing('home', 'a') + thing('child', '${demo_thing.home.name}/b');
  await run.apply(text);
  await expect(run.apply(text + thing('stray', 'x/y'), replacing('home'))).rejects.toThrow('no home');
  expect((await run.plan(text)).changes[0]).toMatchObject({ action: 'create', causes: [{ kind: 'unfinished' }] });
});

test('no digest is left of a secret that was rotated', async () => {
  const { run } = server();
  for (const word of ['first', 'second']) await run.apply(thing('a', 'a', `text = sensitive("${word}")`));
  expect((await run.objects())[0].record.tsiac?.applied).toBeUndefined();
});

test('a renamed block is deleted before it is created', async () => {
  const { calls, run } = server();
  await run.apply(thing('old', 'a'));
  await run.apply(thing('new', 'a'));
  expect(calls.filter((call) => !call.startsWith('read'))).toEqual(['write a', 'delete a', 'write a']);
});

test.each([true, false])(
  'an early create of the same object skips the delete if identity proves it: %s',
  async (identifies) => {
    const { objects, calls, run } = server(identifies);
    await run.apply(thing('a', 'a', EARLY));
    await run.apply(thing('a', 'a', EARLY), replacing('a'));
    expect([objects.has('a'), calls.includes('delete a')]).toEqual([true, !identifies]);
  },
);

test('two blocks that write one object fail the apply, unless they agree', async () => {
  const twins = (text: string) => thing('one', 'a', 'text = "x"') + thing('two', 'a', `text = "${text}"`);
  await server().run.apply(twins('x'));
  await expect(server().run.apply(twins('y'))).rejects.toThrow(/demo_thing.one and demo_thing.two have one ID/);
});

describe('a replacement that only an unknown forces', () => {
  const text = (name: string, note: string, more = '') =>
    terraformData('settings', `input = { name = "${name}", note = "${note}" }\n ${more}`) +
    thing('home', '${terraform_data.settings.output.name}', `text = "${note}"`) +
    thing('child', '${demo_thing.home.id}/b');

  test.each([
    ['is an update, or nothing, if the value stays', 'a', ['write a']],
    ['is made, in order, if the value differs', 'z', ['delete a/b', 'delete a', 'write z', 'write z/b']],
  ])('%s', async (_, name, expected) => {
    const { calls, run } = server();
    await run.apply(text('a', 'one'));
    const plan = await run.plan(text(name, 'two'));
    expect(plan.changes.filter((change: any) => change.isConditional)).toHaveLength(2);
    calls.length = 0;
    expect((await plan.apply()).diagnostics).toEqual([]);
    expect(calls).toEqual(expected);
    expect(await run.changes(text(name, 'two'))).toEqual([]);
  });

  test('is made anyway if what it depends on is replaced, or if it was asked for', async () => {
    const { run } = server();
    await run.apply(text('a', 'one'));
    expect(await run.apply(text('a', 'one', 'triggers_replace = 1'))).toMatchObject({ destroyed: 3 });
    expect(await run.apply(text('a', 'two', 'triggers_replace = 1'), replacing('child'))).toMatchObject({
      destroyed: 1,
    });
  });
});

test.each([
  ['went with another', thing('child', '${demo_thing.home.name}/b'), '', 'child'],
  ['went with its old self', '', EARLY, 'home'],
])('what only the state holds follows an object that %s, and was restored', async (_, child, more, label) => {
  const { run } = server();
  const text = `${thing('home', 'a', more)}${child}
    resource "terraform_data" "copy" { input = demo_thing.${label}.serial }
    data "fake_remote" "read" { of = demo_thing.${label}.serial }`;
  await run.apply(text);
  await run.apply(text, replacing('home'));
  expect(await run.changes(text)).toEqual([]);
});

test('a restore does not fail over a dependent that every apply replaces', async () => {
  const { run } = server();
  const text = `${thing('home', 'a')}${thing('child', '${demo_thing.home.name}/b')}
    resource "terraform_data" "always" {
      triggers_replace = uuid()
      depends_on       = [demo_thing.child]
    }`;
  await run.apply(text);
  expect(await run.apply(text, replacing('home'))).toMatchObject({ added: 3, destroyed: 2 });
});

test('a replacement that turns out an update writes only what the plan showed', async () => {
  const [{ run, objects }, p] = [server(), project({ note: 'one' })];
  const text = (round: number) =>
    `resource "terraform_data" "names" { input = { round = ${round}, home = "a" } }\n` +
    thing('home', '${terraform_data.names.output.home}', `text = file("${p.path('note')}")`);
  await run.apply(text(1));
  p.write('note', 'two');
  const plan = await run.plan(text(2));
  p.write('note', 'three');
  expect((await plan.apply()).diagnostics).toMatchObject([{ summary: 'The plan is out of date' }]);
  expect(objects.get('a')).toBe('one');
  expect(await run.apply(text(3))).toMatchObject({ changed: 2, destroyed: 0 });
  expect(objects.get('a')).toBe('three');
});
