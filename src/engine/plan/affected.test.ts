import fc from 'fast-check';
import { editModel } from '../../../test/support/edit-model';
import { engine } from '../../../test/support/engine';
import { fakeCloud } from '../../../test/support/fake-cloud';
import { project } from '../../../test/support/project';
import { schemaOf } from '../../providers/schema';
import { parseTarget } from '../../state/address';

const AFFECTED = { refresh: 'affected' as const };

/** As a binary, its types are opaque, and each question to them is counted. */
function start(asBinary: boolean, mirrors: string[] = []) {
  const [cloud, asked] = [fakeCloud(), [] as string[]];
  const { fake } = cloud.providers;
  const opaque = (type: any) => ({
    ...type,
    mirrors,
    schema: { ...type.schema, isOpaque: true },
    validate: (config: any) => (asked.push('validate'), type.validate(config)),
  });
  const binary = {
    ...fake,
    resourceType: async (name: string) => opaque(await fake.resourceType(name)),
    dataSource: async (name: string) => opaque(await fake.dataSource(name)),
  };
  const run = engine({ fake: asBinary ? binary : fake });
  async function callsOf(text: string, options = {}) {
    cloud.calls.length = asked.length = 0;
    await run.plan(text, { ...AFFECTED, ...options });
    return cloud.calls.map(({ action, label }) => `${action} ${label}`).sort();
  }
  return { cloud, asked, run, callsOf, binary };
}

test.each([false, true])('with no drift, it plans the same actions as a full plan (a binary: %s)', async (asBinary) => {
  let [withChanges, spared] = [0, 0];
  const p = project();
  async function trial(draws: fc.Stream<number>) {
    const draw = (below: number) => draws.next().value % below;
    const { slots, render } = editModel(draw, (slot) => p.path(`f${slot}`));
    slots.forEach(({ kind }, at) => kind === 'file' && p.write(`f${at}`, `text ${at}`));
    const { cloud, run } = start(asBinary);
    await run.apply(render());
    for (let step = 0; step < 4; step++) {
      const chosen = draw(slots.length);
      if (slots[chosen].kind === 'file') p.write(`f${chosen}`, `other ${step}`);
      const objects = await run.objects();
      const options = {
        replace: draw(4) || !objects[0] ? [] : [parseTarget(objects[draw(objects.length)].address.text)!],
      };
      const outcome = (more: object) =>
        run.changes(render(chosen), { ...options, ...more }).catch(({ message }) => [message]);
      cloud.calls.length = 0;
      const full = await outcome({});
      const reads = cloud.calls.splice(0).length;
      expect(await outcome(AFFECTED)).toEqual(full);
      withChanges += Number(full.length > 0);
      spared += reads - cloud.calls.length;
      if (draw(2)) await run.apply(render(chosen), AFFECTED);
    }
  }
  const numRuns = Number(process.env.RUNS ?? 20);
  const draws = fc.infiniteStream(fc.noBias(fc.nat()));
  await fc.assert(fc.asyncProperty(draws, trial), { seed: Number(process.env.SEED ?? 20261230), numRuns });
  expect(Math.min(withChanges, spared)).toBeGreaterThan(numRuns);
});

const estate = (size: number, word = 'old', more = '') => `
  resource "fake_thing" "db" {
    count = ${size}
    label = "db \${count.index}"
  }
  data "fake_remote" "seen" {
    count = ${size}
    of    = "outside \${count.index}"
  }
  resource "fake_thing" "app" {
    count = ${size}
    label = "app \${count.index}"
    soft  = [fake_thing.db[count.index].id, data.fake_remote.seen[count.index].link, count.index == 3 ? "${word}" : ""]
    ${more}
  }`;

test.each([20, 400])(
  'of %d instances, it reads the edited one and what that uses, and asks a binary of no other',
  async (size) => {
    const { run, callsOf, asked } = start(true);
    await run.apply(estate(size));
    expect([await callsOf(estate(size)), asked]).toEqual([[], []]);
    expect(await callsOf(estate(size, 'new'))).toEqual(['look outside 3', 'read app 3', 'read db 3']);
    expect(asked.length).toBeLessThan(6);
  },
);

test('it finds drift in what the edit uses, and follows it to all other users', async () => {
  const { run, cloud } = start(true);
  const other = 'resource "fake_thing" "other" {\n label = "other"\n soft = [fake_thing.db[3].id]\n}';
  await run.apply(`${estate(5)}\n${other}`);
  for (const [id, { label }] of cloud.things) if (/db [34]/.test(label)) cloud.things.delete(id);
  expect(await run.changes(`${estate(5, 'new')}\n${other}`, AFFECTED)).toEqual([
    'fake_thing.app[3]:update',
    'fake_thing.db[3]:create',
    'fake_thing.other:update',
  ]);
});

test('it sees an edit that is in no argument: ignore_changes taken off, a trigger, a secret, a provider, a delete', async () => {
  const { run, callsOf } = start(true);
  await run.apply(estate(4));
  await run.apply(estate(4, 'new', 'lifecycle { ignore_changes = [soft] }'));
  expect(await run.changes(estate(4, 'new'), AFFECTED)).toEqual(['fake_thing.app[3]:update']);
  const triggered = estate(4, 'old', 'lifecycle { replace_triggered_by = [fake_thing.db[0].label] }').replace(
    '"db ',
    '"base ',
  );
  expect(await run.changes(triggered, AFFECTED)).toContain('fake_thing.app[2]:replace');
  const secret = estate(4).replace('label = "db ${count.index}"', 'label = sensitive("db ${count.index}")');
  expect(await run.changes(secret, AFFECTED)).toEqual(await run.changes(secret));
  expect(await callsOf(`${estate(4)}\nprovider "fake" { endpoint = "other" }`)).toContain('look outside 0');
  expect(await callsOf(estate(3))).toEqual(['read app 3', 'read db 3']);
});

test.each(['name', 'each', 'var', 'local'])('a key from a loop over `%s` may be that of any instance', async (name) => {
  const { run, callsOf } = start(true);
  const ids = `[for ${name} in [{ key = "b" }] : fake_thing.db[${name}.key].id]`;
  const text = (word: string, size = 'small') => `
    variable "key" { default = "a" }
    locals { key = "a" }
    resource "fake_thing" "db" {
      for_each = { a = "small", b = "${size}" }
      label    = "db \${each.key}"
      soft     = [each.value]
    }
    data "fake_remote" "seen" {
      for_each = toset(["a"])
      of       = ${ids}[0]
    }
    resource "fake_thing" "app" {
      for_each = toset(["a"])
      label    = "${word}"
      soft     = ${ids}
    }`;
  await run.apply(text('old'));
  expect(await callsOf(text('new'))).toEqual(['read db a', 'read db b', 'read old']);
  expect(await run.apply(text('new'))).toMatchObject({ changed: 1 });
  expect(await run.changes(text('new', 'large'))).toContain('data.fake_remote.seen["a"]:read');
});

test('a read waits for any instance that a loop in its condition may mean', async () => {
  const text = (size: string) => `resource "fake_thing" "db" {
      for_each = { a = "small", b = "${size}" }
      label    = each.value
    }
    data "fake_remote" "seen" {
      for_each = toset(["a"])
      of       = "outside"
      lifecycle {
        postcondition {
          condition     = alltrue([for each in [{ key = "b" }] : fake_thing.db[each.key].label != self.answer])
          error_message = "They are the same."
        }
      }
    }`;
  const { run } = start(true);
  await run.apply(text('small'));
  expect(await run.changes(text('large'))).toContain('data.fake_remote.seen["a"]:read');
});

describe('where the answer of a data source has changed outside', () => {
  const base = `resource "fake_thing" "db" {
      for_each = toset(["a", "b"])
      label    = "db \${each.key}"
    }
    data "fake_remote" "pick" { of = "outside" }\n`;
  const app = (body: string) => `resource "fake_thing" "app" {\n ${body}\n}`;
  async function drifted(text: string) {
    const started = start(true);
    started.cloud.things.set('outside', { soft: 'a' });
    await started.run.apply(base + text);
    started.cloud.things.set('outside', { soft: 'b' });
    return started;
  }

  test('it reads the instance that the new answer chooses', async () => {
    const text = (word: string) => app(`label = "${word}"\n soft = [fake_thing.db[data.fake_remote.pick.answer].id]`);
    const { callsOf } = await drifted(text('old'));
    expect(await callsOf(base + text('new'))).toContain('read db b');
  });

  const NEW = '{ b = 1 }[data.fake_remote.pick.answer]';
  test.each([
    ['an argument', app(`label = ${NEW}`)],
    ['a count', app(`count = ${NEW}\n label = "app"`)],
    ['a local', `locals { size = ${NEW} }`],
  ])('it reads before it gives up on %s', async (_, text) => {
    const { callsOf } = await drifted('');
    expect(await callsOf(base + text)).toEqual(['look outside']);
    await expect(callsOf(base + text.replace('b = 1', 'c = 1'))).rejects.toThrow();
  });
});

test('for an instance that fails, it reads only that one and what it uses', async () => {
  const { run, cloud, callsOf } = start(true);
  await run.apply(estate(5));
  const guard = 'lifecycle {\n postcondition {\n condition = count.index != 3\n error_message = "Not this."\n}\n}';
  await expect(callsOf(estate(5, 'old', guard))).rejects.toThrow('Not this.');
  expect(cloud.calls.map(({ label }) => label).sort()).toEqual(['app 3', 'db 3', 'outside 3']);
});

test('it plans again what a failed update has stored only in part', async () => {
  const cloud = fakeCloud();
  const thing: any = await cloud.providers.fake.resourceType('fake_thing');
  const halfway = {
    ...thing,
    schema: { ...thing.schema, isOpaque: true },
    async apply(request: any, call: any) {
      if (!request.prior) return thing.apply(request, call);
      await request.save(request.prior);
      throw new Error('injected');
    },
  };
  const run = engine({ fake: { ...cloud.providers.fake, resourceType: async () => halfway } });
  const text = (word: string) => `resource "fake_thing" "a" { label = "${word}" }`;
  await run.apply(text('old'));
  await expect(run.apply(text('new'))).rejects.toThrow('injected');
  expect((await run.objects())[0].record.tsiac?.fingerprint).toBeUndefined();
  expect(await run.changes(text('new'), AFFECTED)).toEqual(['fake_thing.a:update']);
});

test('it reads what a failed apply left undone, though the edit has been taken back', async () => {
  const { run, cloud, callsOf } = start(true);
  await run.apply(estate(4));
  cloud.fault = (action) => (action === 'update' ? 'before' : undefined);
  await expect(run.apply(estate(4, 'new'))).rejects.toThrow('injected');
  expect(await callsOf(estate(4))).toEqual(['read app 3']);
});

test("a secret in a provider's settings is an edit only for the objects that hold it", async () => {
  const { run, asked, callsOf } = start(true);
  const text = (secret: string) => `${estate(4)}\nprovider "fake" { endpoint = sensitive("${secret}") }`;
  await run.apply(text('a token'));
  expect([await callsOf(text('another token')), asked]).toEqual([[], []]);
  await run.apply(text('outside 2'));
  expect(await callsOf(text('another token'))).toEqual(['look outside 2']);
});

test.each([false, true])(
  'it reads all objects of a provider that has other settings (a binary: %s)',
  async (asBinary) => {
    const { run, cloud, callsOf } = start(asBinary);
    const text = (endpoint: string) => `${estate(1)}\nprovider "fake" { endpoint = "${endpoint}" }`;
    await run.apply(text('here'));
    cloud.things.clear();
    await run.apply(text('there'), { targets: [parseTarget('fake_thing.db')] });
    expect(await run.changes(text('there'), AFFECTED)).toEqual(['fake_thing.app[0]:create']);
    await run.apply(text('there'), AFFECTED);
    expect((await callsOf(text('there'))).filter((call) => call.startsWith('read'))).toEqual([]);
  },
);

test('a result that mirrors other blocks, and is read again, is no reason to ask a binary', async () => {
  const { run, cloud, callsOf, asked } = start(true, ['revision']);
  const text = 'resource "fake_thing" "a" { label = "a" }';
  await run.apply(text);
  for (const thing of cloud.things.values()) thing.revision = 'later';
  await run.apply(text, { mode: 'refresh-only' });
  expect([await callsOf(text), asked]).toEqual([[], []]);
});

describe('a data source that an apply has left behind is read', () => {
  const text = (word: string, of = 'fake_thing.a.id') => `
    resource "fake_thing" "a" {
      label = "a"
      soft  = ["${word}"]
    }
    locals { id = fake_thing.a.id }
    data "fake_remote" "seen" { of = ${of} }
    resource "fake_thing" "b" { label = data.fake_remote.seen.answer }`;

  test.each([
    ['-target left it out', undefined, { targets: [parseTarget('fake_thing.a')] }, undefined],
    ['its read failed', undefined, {}, 'look'],
    ['it was read before the write', 'local.id', {}, undefined],
  ])('where %s', async (_, of, options, failing) => {
    const { run, cloud, callsOf } = start(true);
    await run.apply(text('old', of));
    cloud.fault = (action) => (action === failing ? 'before' : undefined);
    await (await run.plan(text('new', of), options)).apply();
    cloud.fault = () => undefined;
    expect(await run.changes(text('new', of), AFFECTED)).toEqual(['fake_thing.b:update']);
    await run.apply(text('new', of), AFFECTED);
    expect(await callsOf(text('new', of))).toEqual([]);
  });
});

test.each([
  ['a state with no object', '', []],
  ['another state', 'resource "terraform_data" "other" {}', ['read a']],
])("it trusts a provider's settings only once they are on record: -target on %s", async (_, other, calls) => {
  const { run, cloud, callsOf } = start(false);
  const text = (endpoint: string) => `resource "fake_thing" "a" { label = "a" }
    provider "fake" { endpoint = "${endpoint}" }
    ${other}`;
  await run.apply(other);
  await run.apply(text('here'), { targets: [parseTarget('fake_thing.a')] });
  expect(await callsOf(text('here'))).toEqual(calls);
  cloud.things.clear();
  expect(await run.changes(text('there'), AFFECTED)).toEqual(['fake_thing.a:create']);
});

test('it reads a data source again that an apply read before its last delete', async () => {
  const { run, callsOf } = start(true);
  const text = (count: number) => `resource "fake_thing" "a" {
      count = ${count}
      label = "a"
      lifecycle { create_before_destroy = true }
    }
    data "fake_remote" "seen" {
      of         = "all"
      depends_on = [fake_thing.a]
    }`;
  await run.apply(text(2));
  expect(await callsOf(text(2))).toEqual([]);
  await run.apply(text(1));
  expect(await callsOf(text(1))).toEqual(['look all']);
});

const ONE = 'resource "fake_thing" "a" { label = "a" }\n';

test('it reads all objects of a binary that has another version, until an apply has', async () => {
  const { run, callsOf, binary } = start(true);
  Object.assign(binary, { version: '1.0.0' });
  await run.apply(ONE);
  Object.assign(binary, { version: '1.1.0' });
  expect(await callsOf(ONE)).toEqual(['read a']);
  await run.apply(ONE, AFFECTED);
  expect(await callsOf(ONE)).toEqual([]);
});

test('it does not trust settings that are put back after -target wrote with others', async () => {
  const { run, cloud } = start(false);
  const text = (endpoint: string) => `${ONE}provider "fake" { endpoint = "${endpoint}" }`;
  await run.apply(text('here'));
  cloud.things.clear();
  await run.apply(text('there'), { targets: [parseTarget('fake_thing.a')] });
  cloud.things.clear();
  expect(await run.changes(text('here'), AFFECTED)).toEqual(['fake_thing.a:create']);
});

test('it reads what a failed apply left undone, though that has moved since', async () => {
  const { run, cloud, callsOf } = start(true);
  await run.apply(ONE);
  cloud.fault = (action) => (action === 'update' ? 'before' : undefined);
  await expect(run.apply(ONE.replace('= "a"', '= "new"'))).rejects.toThrow('injected');
  const moved = `${ONE.replace('"a" {', '"b" {')}moved {\n from = fake_thing.a\n to = fake_thing.b\n}`;
  expect(await callsOf(moved)).toEqual(['read a']);
});

test('it reads an object that runs out with time', async () => {
  const cloud = fakeCloud();
  const { fake } = cloud.providers;
  const run = engine({ time: { ...fake, resourceType: () => fake.resourceType('fake_thing') } });
  const text = 'resource "time_rotating" "a" { label = "a" }\nresource "time_static" "b" { label = "b" }';
  await run.apply(text);
  cloud.things.clear();
  expect(await run.changes(text, AFFECTED)).toEqual(['time_rotating.a:create']);
});

test('it asks a binary about an object with a write-only argument, whose change only that can tell', async () => {
  const { run, callsOf, asked, binary } = start(true);
  const type = await binary.resourceType('fake_thing');
  const attributes = new Map<string, any>(type.schema.attributes);
  attributes.set('parent', { ...attributes.get('parent'), writeOnly: true });
  binary.resourceType = async () => ({ ...type, schema: { ...schemaOf([...attributes]), isOpaque: true } });
  const text = `${ONE}resource "fake_thing" "b" {\n label = "b"\n parent = "secret"\n}`;
  await run.apply(text);
  await callsOf(text);
  expect(asked).toEqual(['validate']);
});
