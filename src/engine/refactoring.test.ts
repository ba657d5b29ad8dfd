import { call, terraformData } from '../../test/support/blocks';
import { engine } from '../../test/support/engine';

let run: ReturnType<typeof engine>;
beforeEach(() => void (run = engine()));

const full = (text: string) => text.replaceAll('@', 'terraform_data.');
const moved = (from: string, to: string) => full(`moved {\n from = ${from}\n to = ${to}\n}\n`);
const removed = (from: string, destroy: boolean) =>
  full(`removed {\n from = ${from}\n lifecycle { destroy = ${destroy} }\n}\n`);

test('a resource leaves a module before the module moves, whichever block is written first', async () => {
  await run.apply({ '.': call('a'), m: terraformData('x') + terraformData('y') });
  const root = call('b') + terraformData('top') + moved('module.a', 'module.b') + moved('module.a.@y', '@top');
  expect(await run.changes({ '.': root, m: terraformData('x') })).toEqual([]);
});

test('an instance leaves a resource before the resource moves', async () => {
  await run.apply(terraformData('a', 'count = 2'));
  const text = terraformData('b', 'count = 1') + terraformData('c') + moved('@a', '@b') + moved('@a[1]', '@c');
  expect(await run.changes(text)).toEqual([]);
});

test('a null_resource becomes a terraform_data without being replaced', async () => {
  await run.apply('resource "null_resource" "a" { triggers = { a = "b" } }');
  expect(
    await run.changes(terraformData('a', 'triggers_replace = { a = "b" }') + moved('null_resource.a', '@a')),
  ).toEqual([]);
});

test.each([
  ['two ways out', moved('@a', '@b') + moved('@a', '@c'), 'Ambiguous move'],
  ['two ways in', moved('@a', '@c') + moved('@b', '@c'), 'Ambiguous move'],
  ['a circle', moved('@a', '@b') + moved('@b', '@a'), 'Moves form a cycle'],
  ['a move to the same place', moved('@a[0]', '@a[0]'), 'Moves form a cycle'],
  ['a move of a key that is still declared', terraformData('a', 'count = 1') + moved('@a[0]', '@b'), 'still declared'],
])('%s is refused, even with an empty state', async (_, text, summary) => {
  await expect(run.plan(text)).rejects.toMatchObject({
    diagnostics: [{ summary: expect.stringContaining(summary) }],
  });
});

test('an object that one removed block keeps is not destroyed with its module', async () => {
  await run.apply({ '.': call('a'), m: terraformData('x') + terraformData('y') });
  expect(await run.changes(removed('module.a', true) + removed('module.a.@x', false))).toEqual([
    'module.a.terraform_data.x:forget',
    'module.a.terraform_data.y:delete',
  ]);
});
