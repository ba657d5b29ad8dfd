import { call, terraformData } from '../../test/support/blocks';
import { engine } from '../../test/support/engine';

let run: ReturnType<typeof engine>;
beforeEach(() => void (run = engine()));

const recordOf = async (name: string) => (await run.objects()).find(({ address }) => address.name === name)!.record;

describe('a reference to a module', () => {
  const m = `variable "i" { default = 1 }\n${terraformData('inner', 'input = var.i')}output "o" { value = 1 }`;

  test.each([
    ['module.a', ['module.a.terraform_data.inner']],
    ['module.a[*].o', ['module.a.terraform_data.inner']],
    ['module.a[count.index].o', ['module.a.terraform_data.inner']],
    ['module.a[0].o', undefined],
  ])('%s depends on %j', async (reference, dependencies) => {
    await run.apply({ '.': call('a', 'count = 1') + terraformData('user', `count = 1\n input = ${reference}`), m });
    expect((await recordOf('user')).dependencies).toEqual(dependencies);
  });

  test('makes no cycle between modules that take constants from each other', async () => {
    const root = call('a', 'i = module.b') + call('b', 'i = module.a');
    expect(await run.apply({ '.': root, m })).toMatchObject({ added: 2 });
  });
});

test('the null provider can be named, aliased and passed', async () => {
  await run.apply({
    '.': `provider "null" { alias = "x" }\n${call('a', 'providers = { null = null, null.y = null.x }')}`,
    m: 'resource "null_resource" "a" { provider = null.y }',
  });
  expect((await run.objects())[0].provider).toBe('provider["registry.terraform.io/hashicorp/null"].x');
});

test.each([
  'depends_on = [var.after]',
  'depends_on = [local.after]',
  'lifecycle {\n postcondition {\n condition = self.content == local.after\n error_message = "Stale."\n}\n}',
])('a read waits for what is behind %j', async (line) => {
  const changes = await run.changes({
    '.': terraformData('first', 'input = "text"') + call('a', 'after = terraform_data.first.input'),
    m: `variable "after" {}\nlocals { after = var.after }\ndata "local_file" "f" {\n filename = "not-there-yet"\n ${line}\n}`,
  });
  expect(changes).toContain('module.a.data.local_file.f:read');
});

test.each([
  ['"${local.id}/*" != null', 0],
  ['"arn:${local.id}" != ""', 0],
  ['jsonencode({ id = local.id }) != null', 0],
  ['"${local.id}${local.id}" != ""', 1],
  ['tostring(local.id) != null', 0],
  ['split(",", local.id)[0] == "a"', 1],
])('a count on %s leaves %d blocks waiting', async (condition, waiting) => {
  const text = `${terraformData('a')}locals { id = terraform_data.a.id }\n${terraformData('b', `count = ${condition} ? 1 : 0`)}`;
  expect((await run.plan(text)).waiting).toHaveLength(waiting);
});

test('a null keeps its type in the state, as Terraform compares it', async () => {
  await run.apply(terraformData('a', 'input = sensitive(tostring(null))'));
  expect(await recordOf('a')).toMatchObject({
    attributes: { input: { value: null, type: 'string' } },
    sensitive_attributes: [[{ type: 'get_attr', value: 'input' }]],
  });
});

test('an output that is sensitive for one of its parts does not mask the others elsewhere', async () => {
  const text = `output "mixed" {\n value = { region = "eu-west-1", token = sensitive("inner-secret") }\n sensitive = true\n}
    output "whole" {\n value = { token = "outer-secret" }\n sensitive = true\n}`;
  await run.apply(text);
  await run.plan(text.replace('inner-secret', 'newer-secret'));
  expect(run.secrets.mask('eu-west-1 inner-secret newer-secret outer-secret')).toBe(
    `eu-west-1${' (sensitive value)'.repeat(3)}`,
  );
});

test('a secret that ignore_changes leaves out makes no output an error', async () => {
  const text = (input: string) =>
    `${terraformData('a', `input = ${input}\n lifecycle { ignore_changes = [input] }`)}output "o" { value = terraform_data.a.input }`;
  await run.apply(text('"plain"'));
  expect(await run.changes(text('sensitive("secret")'))).toEqual([]);
});

test('an empty provider block with an alias stands for itself when the caller passes none', async () => {
  const m = 'provider "null" { alias = "x" }\nresource "null_resource" "a" { provider = null.x }';
  await run.apply({ '.': call('a'), m });
  expect((await run.objects())[0].provider).toBe('module.a.provider["registry.terraform.io/hashicorp/null"].x');
});
