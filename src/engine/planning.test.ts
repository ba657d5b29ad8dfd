import { engine } from '../../test/support/engine';
import { fakeCloud } from '../../test/support/fake-cloud';
import { parseTarget } from '../state/address';

let cloud: ReturnType<typeof fakeCloud>;
let run: ReturnType<typeof engine>;
beforeEach(() => {
  cloud = fakeCloud();
  run = engine(cloud.providers);
});

const thing = (name: string, body = '') => `resource "fake_thing" "${name}" {\n label = "${name}"\n ${body}\n}\n`;
const data = (kind: string, body: string) => `data "fake_${kind}" "x" {\n ${body}\n}\n`;
const writes = () =>
  cloud.calls
    .filter(({ action }) => /create|update|delete/.test(action))
    .map(({ action, label }) => `${action} ${label}`);
const causesOf = async (text: any, address: string) =>
  (await run.plan(text)).changes.find((each) => each.address.text === address)!.causes;

describe('when a data source is read', () => {
  const source = (soft: string) => thing('a', `name = "a"\n soft = ["${soft}"]`);

  test('a pure one is read now, even under depends_on', async () => {
    expect(await run.changes(source('1') + data('pure', 'of = "a"\n depends_on = [fake_thing.a]'))).toEqual([
      'fake_thing.a:create',
    ]);
  });

  test('an unknown argument puts it off, and the cause names where that comes from', async () => {
    const text = thing('a') + data('pure', 'of = fake_thing.a.id');
    expect(await causesOf(text, 'data.fake_pure.x')).toMatchObject([
      { kind: 'upstream', address: 'fake_thing.a', attribute: 'id' },
    ]);
  });

  test('an update behind it puts it off, but its identity stays known', async () => {
    const users =
      thing('byLink', 'hard = [data.fake_remote.x.link]') + thing('byAnswer', 'soft = [data.fake_remote.x.answer]');
    const text = (soft: string) => source(soft) + data('remote', 'of = fake_thing.a.name') + users;
    await run.apply(text('1'));
    expect(await run.changes(text('2'))).toEqual([
      'data.fake_remote.x:read',
      'fake_thing.a:update',
      'fake_thing.byAnswer:update',
    ]);
    await run.apply(text('2'));
    expect(await run.changes(text('2'))).toEqual([]);
  });

  test('a stable one keeps its answer through an update, and until its arguments change', async () => {
    const text = (soft: string, suffix = '') =>
      source(soft) +
      data('stable', `of = "\${fake_thing.a.name}${suffix}"`) +
      thing('user', 'soft = [data.fake_stable.x.answer]');
    await run.apply(text('1'));
    expect(await run.changes(text('2'))).toEqual(['fake_thing.a:update']);
    expect(await run.changes(text('1', 'other'))).toEqual(['fake_thing.user:update']);
  });

  test('a new key puts off only its own read, also where for_each is the resource itself', async () => {
    const text = (keys: string) =>
      thing('a', `for_each = toset(${keys})\n name = each.key`) +
      data('remote', 'for_each = fake_thing.a\n of = each.value.name');
    await run.apply(text('["p"]'));
    expect(await run.changes(text('["p", "q"]'))).toEqual(['data.fake_remote.x["q"]:read', 'fake_thing.a["q"]:create']);
  });

  test("any change under a module's depends_on puts off a remote one inside it", async () => {
    const text = (soft: string) => ({
      '.': `${source(soft)}module "m" {\n source = "./m"\n depends_on = [fake_thing.a]\n}`,
      m: data('remote', 'of = "a"'),
    });
    await run.apply(text('1'));
    expect(await run.changes(text('2'))).toEqual(['fake_thing.a:update', 'module.m.data.fake_remote.x:read']);
  });
});

describe('an update whose unknown turns out unchanged', () => {
  test('makes no call', async () => {
    const text = (soft: string) =>
      thing('a', `soft = ["${soft}"]`) + thing('b', 'soft = [substr(fake_thing.a.revision, 0, 1)]');
    await run.apply(text('1'));
    cloud.calls.length = 0;
    expect(await run.apply(text('2'))).toMatchObject({ changed: 1, skipped: 1 });
    expect(writes()).toEqual(['update a']);
  });

  test('is still made if the unknown came from an object created anew, even through a read', async () => {
    const text = (hard: string) =>
      thing('a', `name = "a"\n hard = ["${hard}"]`) +
      data('pure', 'of = fake_thing.a.id') +
      thing('b', 'soft = [data.fake_pure.x.link]');
    await run.apply(text('1'));
    expect(await run.apply(text('2'))).toMatchObject({ changed: 1, skipped: 0 });
  });
});

describe('one apply is enough', () => {
  test.each(['fake_thing.parent.name', '"p"'])(
    'a child that names its parent as %s is made again with it',
    async (name) => {
      const text = (hard: string) =>
        thing('child', `parent = ${name}`) + thing('parent', `name = "p"\n hard = ["${hard}"]`);
      await run.apply(text('1'));
      cloud.calls.length = 0;
      await run.apply(text('2'));
      expect(writes()).toEqual(['delete child', 'delete parent', 'create parent', 'create child']);
      expect(await run.changes(text('2'))).toEqual([]);
    },
  );

  test("a child's prevent_destroy stops its parent's replacement", async () => {
    const text = (hard: string) =>
      thing('child', 'parent = fake_thing.parent.name\n lifecycle { prevent_destroy = true }') +
      thing('parent', `name = "p"\n hard = ["${hard}"]`);
    await run.apply(text('1'));
    await expect(run.plan(text('2'))).rejects.toThrow('fake_thing.child would be replaced');
  });

  test('an object that passes to another address is deleted before it is created', async () => {
    await run.apply(thing('old', 'name = "n"'));
    cloud.calls.length = 0;
    cloud.delay = () => (cloud.calls.at(-1)!.action === 'delete' ? 20 : 0);
    await run.apply(thing('new', 'name = "n"'));
    expect([writes(), [...cloud.things.keys()]]).toEqual([['delete old', 'create new'], ['n']]);
  });

  test('create_before_destroy on a name that cannot be had twice is refused by the plan', async () => {
    const text = (name: string, hard: string) =>
      thing('a', `name = "${name}"\n hard = ["${hard}"]\n lifecycle { create_before_destroy = true }`).replace(
        'thing',
        'unique',
      );
    await run.apply(text('n', '1'));
    await expect(run.plan(text('n', '2'))).rejects.toThrow('still has its name');
    expect(await run.changes(text('other', '2'))).toEqual(['fake_unique.a:replace']);
  });

  test('create_before_destroy on one name does not delete what it has just made', async () => {
    const text = (hard: string) =>
      thing('a', `name = "n"\n hard = ["${hard}"]\n lifecycle { create_before_destroy = true }`);
    await run.apply(text('1'));
    await run.apply(text('2'));
    expect([cloud.things.get('n').hard, (await run.objects()).length]).toEqual([['2'], 1]);
  });
});

describe('a block whose keys are unknown', () => {
  const text = (hard: string, lifecycle = '') =>
    thing('a', `hard = ["${hard}"]\n ${lifecycle}`) +
    thing('b', 'for_each = toset([fake_thing.a.id])') +
    thing('c', 'soft = keys(fake_thing.b)');
  const applyAll = async (configuration: string) => {
    const first = await run.plan(configuration);
    await first.apply();
    await run.apply(configuration, { only: new Set(first.skipped) });
  };

  test('waits, and so do its dependents', async () => {
    expect((await run.plan(text('1'))).waiting).toEqual([
      { id: 'fake_thing.b', because: 'for_each', on: 'fake_thing.a.id' },
      { id: 'fake_thing.c', because: 'dependency', on: 'fake_thing.b' },
    ]);
  });

  test('keeps what it depends on from being deleted first', async () => {
    await applyAll(text('1'));
    await expect(run.plan(text('2'))).rejects.toThrow('create_before_destroy');
    cloud.calls.length = 0;
    await applyAll(text('2', 'lifecycle { create_before_destroy = true }'));
    expect([writes()[0], writes().at(-1), cloud.things.size]).toEqual(['create a', 'delete a', 3]);
  });

  test('a provider whose settings are unknown makes its resources wait', async () => {
    const configuration = `resource "terraform_data" "host" {}\nprovider "fake" { endpoint = terraform_data.host.id }\n${thing('a')}`;
    expect((await run.plan(configuration)).waiting).toMatchObject([{ id: 'fake_thing.a', because: 'provider' }]);
    await applyAll(configuration);
    await run.apply(configuration, { mode: 'destroy' });
    expect(writes()).toEqual(['create a', 'delete a']);
  });
});

describe('causes', () => {
  test('drift is told from an edit', async () => {
    const text = thing('a', 'name = "a"\n soft = ["1"]');
    await run.apply(text);
    cloud.things.get('a').soft = ['outside'];
    expect(await causesOf(text, 'fake_thing.a')).toEqual([{ kind: 'drift', path: ['soft', 0] }]);
  });

  test('a change is followed through modules, and the other parts of an object are not blamed', async () => {
    const text = (size: number) => ({
      '.': `variable "size" { default = ${size} }\nvariable "zone" { default = "z" }
        ${thing('other', 'soft = [var.size]')}
        locals { settings = { size = var.size, zone = var.zone, revision = fake_thing.other.revision } }
        module "m" {\n source = "./m"\n settings = local.settings\n}
        ${thing('user', 'soft = [module.m.revision]')}`,
      m: `variable "settings" {}\n${thing('inner', 'soft = [var.settings.size]')}output "revision" { value = fake_thing.inner.revision }`,
    });
    await run.apply(text(1));
    expect(await causesOf(text(2), 'module.m.fake_thing.inner')).toMatchObject([
      { kind: 'edit', edits: [{ name: 'var.size' }] },
    ]);
    expect(await causesOf(text(2), 'fake_thing.user')).toMatchObject([
      { address: 'module.m.fake_thing.inner', attribute: 'revision' },
    ]);
  });
});

describe('lifecycle', () => {
  test('a trigger fires when its target is made anew after being lost, and not when it is first added', async () => {
    await run.apply(thing('b'));
    const text = thing('a', 'name = "a"') + thing('b', 'lifecycle { replace_triggered_by = [fake_thing.a] }');
    expect(await run.changes(text)).toEqual(['fake_thing.a:create']);
    await run.apply(text);
    cloud.things.delete('a');
    expect(await run.changes(text)).toEqual(['fake_thing.a:create', 'fake_thing.b:replace']);
  });

  test('a failed early create puts the old object back', async () => {
    const text = (hard: string) => thing('a', `hard = ["${hard}"]\n lifecycle { create_before_destroy = true }`);
    await run.apply(text('1'));
    cloud.fault = (action) => (action === 'create' ? 'before' : undefined);
    await expect(run.apply(text('2'))).rejects.toThrow('injected');
    expect(await run.changes(text('1'))).toEqual([]);
  });

  test('an early create that did not finish is deleted before the next try, since its name is in the way', async () => {
    const text = (name: string) => thing('a', `name = "${name}"\n lifecycle { create_before_destroy = true }`);
    await run.apply(text('old'));
    cloud.fault = (action) => (action === 'create' ? 'halfway' : undefined);
    await expect(run.apply(text('new'))).rejects.toThrow('injected');
    cloud.fault = () => undefined;
    cloud.calls.length = 0;
    await run.apply(text('new'));
    expect([writes(), [...cloud.things.keys()]]).toEqual([['delete a', 'create a', 'delete a'], ['new']]);
  });

  test('a failure stops what depends on it and nothing else', async () => {
    cloud.fault = (_, label) => (label === 'a' ? 'halfway' : undefined);
    await expect(run.apply(thing('a') + thing('b', 'depends_on = [fake_thing.a]') + thing('c'))).rejects.toThrow(
      'injected',
    );
    expect((await run.objects()).map(({ address, record }) => [address.name, record.status])).toEqual([
      ['a', 'tainted'],
      ['c', undefined],
    ]);
  });

  test('ignore_changes = all hides edits, but a replacement takes the configured values', async () => {
    const text = (soft: string) => thing('a', `name = "a"\n soft = ["${soft}"]\n lifecycle { ignore_changes = all }`);
    await run.apply(text('1'));
    expect(await run.changes(text('2'))).toEqual([]);
    await run.apply(text('2'), { replace: [parseTarget('fake_thing.a')!] });
    expect(cloud.things.get('a').soft).toEqual(['2']);
  });

  test('a target in one module instance leaves the others alone', async () => {
    const text = {
      '.': 'module "m" {\n source = "./m"\n count = 2\n}',
      m: thing('a') + thing('b', 'soft = [fake_thing.a.id]') + thing('c'),
    };
    expect(await run.changes(text, { targets: [parseTarget('module.m[1].fake_thing.b')!] })).toEqual([
      'module.m[1].fake_thing.a:create',
      'module.m[1].fake_thing.b:create',
    ]);
  });

  test('moves follow a renamed module and a rename inside it, and dependencies follow too', async () => {
    const user = (module: string) =>
      `module "${module}" { source = "./m" }\n${thing('user', `depends_on = [module.${module}]`)}`;
    await run.apply({ '.': user('old'), m: thing('a') });
    const moved = (from: string, to: string) => `moved {\n from = ${from}\n to = ${to}\n}\n`;
    const text = {
      '.': user('new') + moved('module.old', 'module.new'),
      m: thing('b') + moved('fake_thing.a', 'fake_thing.b'),
    };
    expect(await run.apply(text)).toMatchObject({ added: 0, destroyed: 0 });
    expect((await run.objects()).map(({ address, record }) => [address.text, record.dependencies])).toEqual([
      ['fake_thing.user', ['module.new.fake_thing.b']],
      ['module.new.fake_thing.b', undefined],
    ]);
  });

  test('a refresh-only apply records drift and changes nothing', async () => {
    const text = thing('a', 'name = "a"\n soft = ["1"]');
    await run.apply(text);
    cloud.things.get('a').soft = ['outside'];
    await run.apply(text, { mode: 'refresh-only' });
    expect([(await run.objects())[0].record.attributes.soft, writes()]).toEqual([['outside'], ['create a']]);
  });

  test("drift that breaks an output's precondition stops a plan, and not a refresh-only apply", async () => {
    const text = `${thing('a', 'name = "a"\n soft = ["1"]\n lifecycle { ignore_changes = [soft] }')}
      output "soft" {
        value = fake_thing.a.soft
        precondition {
          condition     = contains(fake_thing.a.soft, "1")
          error_message = "It lost the 1."
        }
      }`;
    await run.apply(text);
    cloud.things.get('a').soft = ['outside'];
    await expect(run.plan(text)).rejects.toThrow('It lost the 1.');
    await run.apply(text, { mode: 'refresh-only' });
    expect((await run.objects())[0].record.attributes.soft).toEqual(['outside']);
  });
});
