import { compareSync } from 'bcryptjs';
import { importing } from '../support/blocks';
import { project } from '../support/project';

const stored = (p) =>
  Object.fromEntries(
    p.state().resources.map(({ name, instances }) => [name, instances.map(({ attributes }) => attributes)]),
  );

test('random values follow their recipes, and last until a keeper changes', async () => {
  const p = project({
    'main.tf': `resource "random_password" "password" {
      length           = 80
      upper            = false
      number           = false
      min_special      = 70
      override_special = "_"
    }
    resource "random_id" "id" {
      byte_length = 8
      keepers     = { generation = "first" }
    }
    resource "random_integer" "seeded" {
      count = 2
      min   = -1000000
      max   = -1
      seed  = "same"
    }
    resource "random_shuffle" "shuffle" {
      input        = ["a", "b"]
      result_count = 4
    }`,
  });
  await p.apply();
  const {
    password: [password],
    id: [id],
    seeded,
    shuffle: [shuffle],
  } = stored(p);
  expect(password.result).toMatch(/^[a-z_]{80}$/);
  expect(password.result.match(/_/g).length).toBeGreaterThanOrEqual(70);
  expect(compareSync(password.result, password.bcrypt_hash)).toBe(true);
  expect(id.dec).toBe(BigInt(`0x${Buffer.from(id.id, 'base64url').toString('hex')}`).toString());
  expect(seeded[0]).toEqual(seeded[1]);
  expect(seeded[0].result).toBeLessThan(0);
  expect(shuffle.result.sort()).toEqual(['a', 'a', 'b', 'b']);
  p.edit('main.tf', 'first', 'second');
  p.edit('main.tf', 'number ', 'numeric');
  expect(await p.changes()).toEqual(['random_id.id:delete-create']);
  expect(p.printed).not.toContain(password.result);
});

test('an imported value, and one of an old schema version, are kept', async () => {
  const imports = [
    ['random_id', 'p-,a4SbOw', 'byte_length = 4\n prefix = "p-"'],
    ['random_integer', '7,1,9', 'min = 1\n max = 9'],
    ['random_string', 'abc', 'length = 3'],
    ['random_password', 'abcd', 'length = 4'],
    ['random_bytes', 'aTuA', 'length = 3'],
    ['random_uuid', '7b02dc5d-5989-1dae-7223-19d2255a9caa', ''],
  ];
  const blocks = imports.map(
    ([type, id, body]) => importing(`${type}.${type}`, id) + `resource "${type}" "${type}" {\n${body}\n}\n`,
  );
  const p = project({ 'main.tf': blocks.join('') });
  expect((await p.apply()).output).toContain('6 imported, 0 added, 0 changed, 0 destroyed');
  expect(stored(p).random_id[0].hex).toBe('p-6b849b3b');
  const state = p.state();
  const old = { schema_version: 0, attributes: { id: 'none', result: 'abcd', override_special: '' } };
  state.resources.find(({ type }) => type === 'random_password').instances = [old];
  p.write('terraform.tfstate', JSON.stringify(state));
  await p.expectQuiet();
});

test.each([
  ['special = false', 'update'],
  ['override_special = "-"\n min_upper = 1\n keepers = { a = 1 }', 'update'],
  ['numeric = false', 'delete-create'],
  ['min_special = 1', 'delete-create'],
])('an imported password is kept only if it fits its block: %s', async (body, action) => {
  const block = (more: string) => `resource "random_password" "a" {\n length = 4\n ${more}\n}\n`;
  const p = project({ 'main.tf': block(body) });
  await p.ok('import', 'random_password.a', 'Ab3d');
  expect(await p.changes()).toEqual([`random_password.a:${action}`]);
  await p.apply();
  p.write('main.tf', block(`${body}\n min_lower = 1`));
  expect(await p.changes()).toEqual(['random_password.a:delete-create']);
});
