import { call, terraformData } from '../../test/support/blocks';
import { engine } from '../../test/support/engine';
import { fakeCloud } from '../../test/support/fake-cloud';
import { parseTarget } from '../state/address';

let cloud: ReturnType<typeof fakeCloud>;
let run: ReturnType<typeof engine>;
beforeEach(() => void (run = engine((cloud = fakeCloud()).providers)));

const thing = (name: string, body = '') => `resource "fake_thing" "${name}" {\n label = "${name}"\n ${body}\n}\n`;
const moved = (from: string, to: string) => `moved {\n from = ${from}\n to = ${to}\n}\n`;
const targets = (...texts: string[]) => texts.map((text) => parseTarget(text)!);
const dependenciesOf = async (name: string) =>
  (await run.objects()).find(({ address }) => address.name === name)!.record.dependencies;
const writes = () =>
  cloud.calls.filter(({ action }) => action !== 'read').map(({ action, label }) => `${action} ${label}`);

describe('what lives in a replaced object, and names it in plain text', () => {
  const text = `${thing('home', 'name = "home"') + thing('child', 'parent = "home"')}
    ${call('m', 'in = fake_thing.child.id') + thing('user', 'soft = [module.m.out]')}data "fake_remote" "other" { of = "x" }`;
  const tree = { '.': text, m: 'variable "in" {}\noutput "out" { value = var.in }' };
  const options = { replace: targets('fake_thing.home') };

  test.each([
    [0, 20],
    [20, 0],
  ])('is replaced too, and its users follow, when the reads take %d and %d turns', async (...delays) => {
    await run.apply(tree);
    cloud.calls.length = 0;
    cloud.delay = () => delays.shift() ?? 0;
    expect(await run.changes(tree, options)).toEqual([
      'fake_thing.child:replace',
      'fake_thing.home:replace',
      'fake_thing.user:update',
    ]);
    expect(cloud.calls).toHaveLength(4);
  });

  test('is found through another configuration of the provider, if that reaches the same realm', async () => {
    const text = (endpoint: string) => `provider "fake" {\n alias = "b"\n endpoint = ${endpoint}\n}
      ${thing('home', 'name = "home"') + thing('child', 'provider = fake.b\n parent = "home"')}`;
    await run.apply(text('null'));
    expect(await run.changes(text('null'), options)).toHaveLength(2);
    expect(await run.changes(text('"elsewhere"'), options)).toHaveLength(1);
  });
});

test('an object that its new provider does not find is not forgotten', async () => {
  const alias = 'provider "fake" {\n alias = "b"\n endpoint = "elsewhere"\n}\n';
  await run.apply(alias + thing('a'));
  cloud.things.clear();
  await expect(run.plan(alias + thing('a', 'provider = fake.b'), { refresh: false })).rejects.toThrow(
    'may still be there',
  );
});

describe('the state records', () => {
  test('a dependency that runs through a block with no instance', async () => {
    await run.apply(
      thing('a') + thing('none', 'count = 0\n soft = [fake_thing.a.id]') + thing('b', 'depends_on = [fake_thing.none]'),
    );
    expect(await dependenciesOf('b')).toEqual(['fake_thing.a', 'fake_thing.none']);
  });

  test('of a long list of dependencies only those that no other implies', async () => {
    const chain = Array.from({ length: 30 }, (_, at) => thing(`r${at}`, at ? `soft = [fake_thing.r${at - 1}.id]` : ''));
    await run.apply({ '.': call('m') + thing('last', 'depends_on = [module.m]'), m: chain.join('') });
    expect(await dependenciesOf('last')).toEqual(['module.m.fake_thing.r29']);
  });
});

test('a deposed object is deleted after its user has moved on, even without create_before_destroy', async () => {
  const text = (release: number, isEarly: boolean) =>
    thing('image', `hard = [${release}]\n lifecycle { create_before_destroy = ${isEarly} }`) +
    thing('user', 'soft = [fake_thing.image.id]');
  await run.apply(text(1, true));
  cloud.fault = (action) => (action === 'update' ? 'before' : undefined);
  await expect(run.apply(text(2, true))).rejects.toThrow('injected');
  cloud.fault = () => undefined;
  cloud.calls.length = 0;
  await run.apply(text(2, false));
  expect(writes()).toEqual(['update user', 'delete image']);
});

test('an object that is only forgotten spreads no create_before_destroy', async () => {
  await run.apply(
    thing('base') + thing('user', 'soft = [fake_thing.base.id]\n lifecycle { create_before_destroy = true }'),
  );
  const forget = 'removed {\n from = fake_thing.user\n lifecycle { destroy = false }\n}';
  expect((await run.plan(thing('base', 'hard = [2]') + forget)).createFirst).toEqual([]);
});

test('an object moves into a module that has its own move to that address', async () => {
  await run.apply(thing('old'));
  const root = call('m') + moved('fake_thing.old', 'module.m.fake_thing.new');
  const m = thing('new').replace('label = "new"', 'label = "old"') + moved('fake_thing.legacy', 'fake_thing.new');
  expect(await run.changes({ '.': root, m })).toEqual([]);
});

describe('a computed prevent_destroy', () => {
  const tree = (stages: string) => ({
    '.': call('m', `for_each = ${stages}\n protect = each.value`),
    m: `variable "protect" {}\n${terraformData('db', 'lifecycle { prevent_destroy = var.protect }')}`,
  });

  test('holds for the instance that was given it, and for no other', async () => {
    await run.apply(tree('{ dev = false, prod = true }'));
    await expect(run.plan(tree('{ dev = false }'))).rejects.toThrow('prevent_destroy');
    expect(await run.changes(tree('{ prod = true }'))).toEqual(['module.m["dev"].terraform_data.db:delete']);
  });

  test('is a change to record when it is switched on', async () => {
    await run.apply(tree('{ dev = false }'));
    expect(await run.apply(tree('{ dev = true }'))).toMatchObject({ changed: 0, skipped: 1 });
    await expect(run.plan(tree('{}'))).rejects.toThrow('prevent_destroy');
  });

  test("may come from a module's output, also in a destroy", async () => {
    const tree = {
      '.': call('m') + terraformData('a', 'lifecycle { prevent_destroy = module.m.protect }'),
      m: 'output "protect" { value = false }',
    };
    await run.apply(tree);
    expect(await run.apply(tree, { mode: 'destroy' })).toMatchObject({ destroyed: 1 });
  });
});

test('a target takes in what it needs from another instance of its module', async () => {
  const tree = {
    '.':
      call('m', 'for_each = toset(["a", "b"])\n peer = terraform_data.hub.id') +
      terraformData('hub', 'input = module.m["b"].base'),
    m: `variable "peer" {}\n${terraformData('base') + terraformData('top', 'input = var.peer')}output "base" { value = terraform_data.base.id }`,
  };
  const changes = await run.changes(tree, { targets: targets('module.m["a"].terraform_data.top') });
  expect(changes).toContain('module.m["b"].terraform_data.base:create');
  expect(changes).not.toContain('module.m["b"].terraform_data.top:create');
});

test('a targeted destroy of an instance that was never made destroys nothing', async () => {
  const text = (count: number) =>
    terraformData('disk', `count = ${count}`) + terraformData('server', 'input = terraform_data.disk[0].id');
  await run.apply(text(1));
  expect(await run.changes(text(2), { mode: 'destroy', targets: targets('terraform_data.disk[1]') })).toEqual([]);
});

describe('a targeted destroy of one key', () => {
  const keys = 'for_each = toset(["a", "b"])';
  const m = `variable "in" {}\nlocals { in = var.in }\n${terraformData('u', 'input = local.in')}output "out" { value = terraform_data.u.id }`;
  const inModule = call('m', `${keys}\n in = terraform_data.v[each.key].id`);

  test.each([
    ['an index', terraformData('u', `${keys}\n input = terraform_data.v[each.key].id`), ['u["a"]']],
    [
      'each.value',
      terraformData('u', 'for_each = { x = "a", y = "b" }\n input = terraform_data.v[each.value].id'),
      ['u["x"]'],
    ],
    ['for_each over the block', terraformData('u', 'for_each = terraform_data.v'), ['u["a"]']],
    ['the same in parentheses', terraformData('u', 'for_each = (terraform_data.v)'), ['u["a"]']],
    ['the same in quotes', terraformData('u', 'for_each = "${terraform_data.v}"'), ['u["a"]']],
    ['a literal key', terraformData('u', 'input = terraform_data.v["b"].id'), []],
    [
      'a module',
      inModule + terraformData('w', `${keys}\n input = module.m[each.key].out`),
      ['w["a"]', 'module.m["a"].u'],
    ],
    [
      'a module whose index is given as text',
      call('m', 'count = 1\n in = terraform_data.v["a"].id') + terraformData('w', 'input = module.m["00"].out'),
      ['w', 'module.m[0].u'],
    ],
    [
      'a loop over all',
      terraformData('u', `${keys}\n input = [for v in terraform_data.v : v.id]`),
      ['u["a"]', 'u["b"]'],
    ],
    [
      'depends_on',
      terraformData('u', `${keys}\n input = terraform_data.v[each.key].id\n depends_on = [terraform_data.v]`),
      ['u["a"]', 'u["b"]'],
    ],
  ])('takes what uses it through %s, and no more', async (_, text, taken) => {
    const tree = { '.': terraformData('v', keys) + text, m };
    await run.apply(tree);
    const changes = await run.changes(tree, { mode: 'destroy', targets: targets('terraform_data.v["a"]') });
    expect(changes.map((each) => each.replace(/terraform_data\.|:delete/g, '')).sort()).toEqual(
      [...taken, 'v["a"]'].sort(),
    );
  });

  test('takes what still holds its ID, though an edit that is not applied names another key', async () => {
    const users = (key: string) =>
      terraformData('v', keys) +
      terraformData('u', `input = { of = "id:\${terraform_data.v["${key}"].id}" }`) +
      terraformData('w', 'input = terraform_data.u.id') +
      terraformData('other', `input = [terraform_data.v["b"].id, "${key}", timestamp()]`);
    await run.apply(users('a'));
    const changes = await run.changes(users('b'), { mode: 'destroy', targets: targets('terraform_data.v["a"]') });
    expect(changes.map((each) => each.replace(/terraform_data\.|:delete/g, '')).sort()).toEqual(['u', 'v["a"]', 'w']);
  });

  test('takes all of a block that used it at the last apply, and no longer tells which key', async () => {
    await run.apply(terraformData('v', keys) + terraformData('u', `${keys}\n input = terraform_data.v[each.key].id`));
    const options = { mode: 'destroy' as const, targets: targets('terraform_data.v["a"]') };
    expect(await run.changes(terraformData('v', keys) + terraformData('u', keys), options)).toHaveLength(3);
  });
});
