import { engine } from '../../test/support/engine';
import { fakeCloud } from '../../test/support/fake-cloud';
import { movedBlocks } from '../render/offered-moves';

const block = (header: string, ...lines: string[]) => `${header} {\n${lines.join('\n')}\n}\n`;
const thing = (name: string, ...lines: string[]) => block(`resource "fake_thing" "${name}"`, ...lines);
const data = (name: string, ...lines: string[]) => block(`resource "terraform_data" "${name}"`, ...lines);
const call = (name: string, ...lines: string[]) => block(`module "${name}"`, 'source = "./m"', ...lines);
const X = 'label = "x"';
const PAIR = thing('a', X) + thing('b', 'label = "y"', 'parent = fake_thing.a.id') + data('c');
const children = (name: string) =>
  thing(name, 'count = 2', 'label = count.index') +
  thing(`${name}_child`, 'count = 2', X, `parent = fake_thing.${name}[count.index].id`);

/** Gives the offers, and checks that the next plan takes them: it moves objects in place of deleting them. */
async function offers(before: string, after: string, m = PAIR) {
  const run = engine(fakeCloud().providers);
  await run.apply({ '.': before, m });
  const { offeredMoves } = await run.plan({ '.': after, m });
  const { changes } = await run.plan({ '.': after + movedBlocks(offeredMoves), m });
  const moved = changes.filter(({ previousAddress }) => previousAddress);
  expect(moved.length).toBeGreaterThanOrEqual(offeredMoves.length);
  expect(moved.filter(({ action }) => action !== 'no-op' && action !== 'update')).toEqual([]);
  return offeredMoves.map(({ from, to }) => `${from} ${to}`.replace(/fake_thing\.|terraform_data\./g, ''));
}

test.each([
  ['a new name', thing('a', X), thing('b', X), ['a b']],
  [
    'a new name and an edit, by the remote name',
    thing('a', X, 'name = "n"'),
    thing('b', 'label = "y"', 'name = "n"'),
    ['a b'],
  ],
  ['a block of look-alikes', thing('a', X, 'count = 3'), thing('b', X, 'count = 3'), ['a b']],
  [
    'a block that counts from zero',
    data('a', 'count = 2', 'input = count.index'),
    data('b', 'count = 2', 'input = count.index'),
    ['a b'],
  ],
  ['a move into a module', PAIR, call('m'), ['a module.m.a', 'b module.m.b', 'c module.m.c']],
  ['a move out of a module', call('m'), PAIR, ['module.m.a a', 'module.m.b b', 'module.m.c c']],
  ['a renamed call', call('m'), call('n'), ['module.m module.n']],
  ['a renamed call with count', call('m', 'count = 2'), call('n', 'count = 2'), ['module.m module.n']],
  ['a call that gains for_each', call('m'), call('m', 'for_each = { k = 1 }'), ['module.m module.m["k"]']],
  [
    'count turned into for_each',
    thing('a', 'count = 2', 'label = ["q", "p"][count.index]'),
    thing('a', 'for_each = toset(["p", "q"])', 'label = each.key'),
    ['a[1] a["p"]', 'a[0] a["q"]'],
  ],
  [
    'a block of which only a part pairs up',
    thing('a', 'count = 2', 'label = count.index'),
    thing('b', 'count = 1', 'label = count.index'),
    ['a[0] b[0]'],
  ],
  [
    'a block that is still declared',
    thing('a', X, 'count = 1'),
    thing('a', X, 'count = 0') + thing('b', X, 'count = 1'),
    ['a[0] b[0]'],
  ],
  ['look-alikes that their references tell apart', children('a'), children('b'), ['a b', 'a_child b_child']],
  [
    'what only refers to another of its type',
    data('a', 'input = 1') + data('b', 'input = terraform_data.a.id'),
    data('c', 'input = 1') + data('d', 'input = terraform_data.c.id'),
    ['a c', 'b d'],
  ],
  ['a key that looks like a template', thing('a', X), thing('a', X, 'for_each = { "$${\\"" = 1 }'), ['a a["$${\\""]']],
])('a moved block is offered for %s', async (_, before, after, expected) => {
  expect(await offers(before, after)).toEqual(expected);
});

const elsewhere = block('provider "fake"', 'alias = "far"', 'endpoint = "far"');
test.each([
  ['another argument', thing('a', X), thing('b', 'label = "y"')],
  ['an argument that is no longer set', thing('a', X, 'hard = ["h"]'), thing('b', X)],
  ['two old objects that fit', thing('a', X) + thing('b', X), thing('c', X)],
  ['two new blocks that fit', thing('a', X), thing('b', X) + thing('c', 'label = timestamp()')],
  ['look-alikes under other keys', thing('a', X, 'count = 2'), thing('a', X, 'for_each = toset(["p", "q"])')],
  ['blocks that set nothing', data('a'), data('b')],
  ['values that are only both empty', data('a', 'input = 0'), data('b', 'input = false')],
  [
    'what lives in a new object',
    thing('a', X, 'parent = "p"'),
    thing('b', X, 'parent = terraform_data.p.id') + data('p'),
  ],
  [
    'the same name in another realm',
    thing('a', X, 'name = "n"'),
    elsewhere + thing('b', X, 'name = "n"', 'provider = fake.far'),
  ],
  ['what a removed block destroys', thing('a', X), thing('b', X) + block('removed', 'from = fake_thing.a')],
])('none is offered for %s', async (_, before, after) => {
  expect(await offers(before, after)).toEqual([]);
});
