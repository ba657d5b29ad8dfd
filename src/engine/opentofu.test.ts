import { call, terraformData } from '../../test/support/blocks';
import { engine } from '../../test/support/engine';
import { string } from '../providers/native/fields';
import { provider } from '../providers/native/provider';
import { resource } from '../providers/native/resource';
import { contentsFromJson, contentsToJson } from '../state/format';
import { copyContents, objectKey } from '../state/state';

describe('lifecycle.enabled', () => {
  const enabled = (value: string) => `lifecycle { enabled = ${value} }`;
  const m = terraformData('inner', 'input = 1') + 'output "out" { value = terraform_data.inner.input }';
  const tree = (how: string, outputs = '') => ({ '.': terraformData('a', how) + call('m', how) + outputs, m });

  test('gives one instance without a key, or null', async () => {
    const run = engine();
    const outputs = 'output "o" { value = [terraform_data.a != null, try(module.m.out, "off")] }';
    const shown = async (value: string) => (await run.plan(tree(enabled(value), outputs))).outputs[0].after;
    expect(await shown('false')).toMatchObject({ items: [{ value: false }, { value: 'off' }] });
    await run.apply(tree(enabled('true'), outputs));
    expect(await shown('"true"')).toMatchObject({ items: [{ value: true }, { kind: 'number' }] });
    const { changes } = await run.plan(tree(enabled('false')));
    expect(changes.map(({ address, action, causes }) => [address.text, action, causes[0]])).toMatchObject([
      ['terraform_data.a', 'delete', { what: 'enabled' }],
      ['module.m.terraform_data.inner', 'delete', { what: 'module' }],
    ]);
  });

  test('keeps the objects that count = 1 made, in a module too', async () => {
    const run = engine();
    await run.apply(tree('count = 1'));
    expect(await run.changes(tree(enabled('true')))).toEqual([]);
  });

  test('that is false leaves its object free to move into a key of another block', async () => {
    const run = engine();
    await run.apply(terraformData('a'));
    const move = `${terraformData('b', 'count = 1')}moved {\n from = terraform_data.a\n to = terraform_data.b[0]\n}`;
    expect(await run.changes(terraformData('a', enabled('false')) + move)).toEqual([]);
    await expect(run.plan(terraformData('a', enabled('true')) + move)).rejects.toThrow('still declared');
  });

  test('waits where it is unknown', async () => {
    const { waiting } = await engine().plan(
      terraformData('a') + terraformData('b', enabled('terraform_data.a.id != ""')),
    );
    expect(waiting).toMatchObject([{ id: 'terraform_data.b', because: 'enabled' }]);
  });

  test.each([
    [enabled('null'), 'true or false'],
    [enabled('"maybe"'), 'enabled'],
    [enabled('sensitive(true)'), 'cannot be sensitive'],
    [`count = 1\n${enabled('true')}`, 'one of the two'],
  ])('refuses %s', async (how, words) => {
    await expect(engine().plan(terraformData('a', how))).rejects.toMatchObject({
      diagnostics: [{ detail: expect.stringContaining(words) }],
    });
  });
});

describe('for_each on a provider', () => {
  function regions() {
    const things = new Set<string>();
    const thing = resource({
      schema: { id: string().computed('fixed'), name: string().required().forcesReplacement() },
      create: ({ name }, region: any) => (things.add(`${region}/${name}`), { name, id: name }),
      read: (prior, region) => (things.has(`${region}/${prior.name}`) ? prior : undefined),
      import: (id) => ({ id, name: id }),
      delete: ({ name }, region) => void things.delete(`${region}/${name}`),
    });
    const fake = provider({
      schema: { region: string().optional() },
      connect:
        async ({ region }) =>
        () =>
          region,
      resources: { fake_thing: () => thing },
    });
    return { ...engine({ fake }), things: () => [...things].sort() };
  }
  const providers = (keys = '"eu", "us"') =>
    `provider "fake" {\n alias = "in"\n for_each = toset([${keys}])\n region = each.value\n}\n`;
  const thing = (body: string, name = 'a') => `resource "fake_thing" "t" {\n name = "${name}"\n ${body}\n}\n`;
  const each = (keys: string, name?: string) =>
    thing(`for_each = toset([${keys}])\n provider = fake.in[each.key]`, name);
  const detail = (words: string) => ({ diagnostics: [{ detail: expect.stringContaining(words) }] });

  test('makes, replaces and deletes each object through its own instance', async () => {
    const run = regions();
    await run.apply(providers() + each('"eu", "us"'));
    expect(await run.changes(providers() + each('"eu", "us"'))).toEqual([]);
    await run.apply(providers() + each('"eu", "us"', 'b'));
    expect(run.things()).toEqual(['eu/b', 'us/b']);
    await expect(run.plan(providers('"eu"') + each('"eu"', 'b'))).rejects.toMatchObject(detail('Keep that key'));
    await run.apply(providers() + each('"eu"', 'b'));
    expect(run.things()).toEqual(['eu/b']);
    await run.apply(providers());
    expect(run.things()).toEqual([]);
  });

  test('passes one instance to each instance of a module, and stores it as OpenTofu does', async () => {
    const run = regions();
    const root = call('m', 'for_each = toset(["eu", "us"])\n providers = { fake = fake.in[each.key] }');
    const tree = { '.': providers() + root, m: 'module "n" { source = "../n" }', n: thing('') };
    await run.apply(tree);
    expect(run.things()).toEqual(['eu/a', 'us/a']);
    const objects = new Map((await run.objects()).map((object) => [objectKey(object), object]));
    const json = JSON.parse(JSON.stringify(contentsToJson({ ...copyContents(), objects })));
    expect(json.resources[1].provider).toBeUndefined();
    expect(json.resources[1].instances[0].provider).toBe('provider["registry.terraform.io/hashicorp/fake"].in["us"]');
    expect(contentsFromJson(json).objects).toEqual(objects);
    await run.apply(tree, { mode: 'destroy' });
    expect(run.things()).toEqual([]);
  });

  test("an import may name its resource's instance, and no other", async () => {
    const run = regions();
    await run.apply(providers() + each('"us"'));
    const importing = (key: string) =>
      `${providers()}locals { key = "${key}" }
       resource "fake_thing" "again" {\n name = "a"\n provider = fake.in["us"]\n}
       import {\n to = fake_thing.again\n id = "a"\n provider = fake.in[local.key]\n}\n` + each('"us"');
    await expect(run.plan(importing('eu'))).rejects.toMatchObject(detail('Choose the instance'));
    expect(await run.apply(importing('us'))).toMatchObject({ imported: 1, added: 0 });
  });

  test('a write does not start ahead of the instance that its key comes from', async () => {
    const run = regions();
    const slow = 'provisioner "local-exec" { command = each.key == "us" ? "sleep 0.5" : "true" }';
    const where = terraformData('where', `for_each = toset(["eu", "us"])\n input = each.key\n ${slow}`);
    await run.apply(
      providers() + where + each('"eu", "us"').replace('[each.key]', '[terraform_data.where[each.key].input]'),
    );
    expect(run.things()).toEqual(['eu/a', 'us/a']);
  });

  test('takes over from a plain alias, and never forgets an object whose key now leads elsewhere', async () => {
    const run = regions();
    await run.apply('provider "fake" {\n alias = "eu"\n region = "eu"\n}\n' + thing('provider = fake.eu'));
    const chosen = (key: string) => providers() + thing(`provider = fake.in["${key}"]`);
    expect((await run.plan(chosen('eu'), { mode: 'refresh-only' })).drift).toEqual([]);
    expect(await run.apply(chosen('eu'))).toMatchObject({ added: 0, destroyed: 0 });
    await expect(run.plan(chosen('us'))).rejects.toMatchObject(detail('may still be there'));
  });

  test.each([
    [providers() + thing('provider = fake.in'), 'Name one instance'],
    [providers() + thing('provider = fake.in["asia"]'), 'has no key "asia"'],
    [providers() + thing('provider = fake.in[sensitive("eu")]'), 'nor secret'],
    ['provider "fake" { alias = "in" }\n' + thing('provider = fake.in["eu"]'), 'takes no key'],
    ['provider "fake" { for_each = {} }', 'Give this block an alias'],
    [terraformData('a') + providers('terraform_data.a.id'), 'known while planning'],
  ])('refuses %s', async (text, words) => {
    await expect(regions().plan(text)).rejects.toMatchObject(detail(words));
  });
});
