import { engine } from '../../test/support/engine';
import { list, map, string } from '../providers/native/fields';
import { provider } from '../providers/native/provider';
import { resource } from '../providers/native/resource';
import { explainer } from '../render/causes';
import { findingText } from '../render/drift';
import { findingsIn } from './drift';

function start() {
  const remote: any = {};
  const write = (planned: any) => Object.assign(remote, planned, { id: 'one' });
  const thing = resource({
    schema: {
      id: string().computed('fixed'),
      note: string().optional(),
      items: list(string()).optional(),
      tags: map(string()).optional(),
    },
    create: write,
    update: write,
    read: () => remote,
  });
  const run = engine({ fake: provider({ resources: { fake_thing: () => thing } }) });
  const block = (body: string) => `resource "fake_thing" "a" {\n${body}\n}`;
  return {
    remote,
    objects: run.objects,
    apply: (body: string, mode: 'normal' | 'refresh-only' = 'normal') => run.apply(block(body), { mode }),
    async look(body: string) {
      const plan = await run.plan(block(body));
      const causes = plan.changes.flatMap((change) => change.causes.map((each) => explainer(plan).step(each, change)));
      return { findings: findingsIn(plan).map(findingText), causes };
    },
  };
}

test.each([[['y', 'x']], [['x', 'y', 'x']]])(
  'a list that became %j has drifted, until it is put back',
  async (items) => {
    const { remote, apply, look } = start();
    const body = 'items = ["x", "y"]';
    await apply(body);
    remote.items = items;
    const drifted = {
      findings: [expect.stringContaining('items now has')],
      causes: [expect.stringContaining('outside')],
    };
    expect(await look(body)).toEqual(drifted);
    await apply(body, 'refresh-only');
    expect(await look(body)).toEqual(drifted);
    remote.items = ['x', 'y'];
    expect(await look('items = ["z"]')).toEqual({ findings: [], causes: [expect.stringContaining('was edited')] });
  },
);

test('a key that is ignored is no drift when another is edited, and any other key is', async () => {
  const { remote, apply, look } = start();
  const body = (own: string) => `tags = { own = "${own}", seen = "1" }\nlifecycle { ignore_changes = [tags["seen"]] }`;
  await apply(body('a'));
  remote.tags = { own: 'a', seen: '2' };
  const edited = { findings: [], causes: ['its tags.own changed: main.tf:2 was edited'] };
  expect(await look(body('b'))).toEqual(edited);
  await apply(body('a'), 'refresh-only');
  expect(await look(body('b'))).toEqual(edited);
  for (const tags of [{ seen: '2' }, { own: 'c', seen: '2' }]) {
    remote.tags = tags;
    expect((await look(body('a'))).findings).toHaveLength(1);
  }
});

test.each([
  ['note', '"hidden one"', 'hidden two'],
  ['tags', '{ key = "hidden one" }', { key: 'hidden two' }],
])('drift shows neither value of %s once that is a secret', async (name, text, changed) => {
  const { remote, apply, look } = start();
  await apply(`${name} = ${text}`);
  remote[name] = changed;
  const { findings } = await look(`${name} = sensitive(${text})`);
  expect(findings).toEqual([expect.stringContaining('now has (sensitive value)')]);
  expect(findings[0]).not.toContain('hidden');
});

test('an apply with nothing to do leaves an object alone that the last one updated', async () => {
  const { apply, objects } = start();
  await apply('note = "a"');
  await apply('note = "b"');
  const stored = await objects();
  await apply('note = "b"');
  expect(await objects()).toEqual(stored);
});
