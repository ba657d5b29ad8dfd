import { useAws } from '../support/aws';
import { project } from '../support/project';
import { attributesIn, files, importIdsIn } from './cases';

const aws = useAws();

const importing = (to: string, identity: string) => `import {\n to = ${to}\n identity = ${identity}\n}\n`;

test('each built-in type that has an identity is imported by it, with no binary', async () => {
  const p = project(files, aws.env);
  await p.apply();
  const { provider_schemas: schemas } = JSON.parse((await p.ok('providers', 'schema', '-json')).stdout);
  const identities = schemas['registry.terraform.io/hashicorp/aws'].resource_identity_schemas;
  const stored = attributesIn(p.state());
  const typeOf = (address: string) => address.split('.')[0]!;
  const addresses = [...importIdsIn(stored).keys()].filter((address) => identities[typeOf(address)]);
  expect(new Set(addresses.map(typeOf))).toEqual(new Set(Object.keys(identities)));

  const imports = addresses.map((address) => {
    const values: Record<string, unknown> = { account_id: '123456789012', ...stored.get(address) };
    const names = Object.keys(identities[typeOf(address)].attributes);
    return importing(address, JSON.stringify(Object.fromEntries(names.map((name) => [name, values[name]]))));
  });
  await p.ok('state', 'rm', ...addresses);
  p.write('imports.tf', imports.join(''));
  const changes = (await p.plan()).resource_changes.filter(({ change }: any) => change.importing?.identity);
  expect(Object.fromEntries(changes.map(({ address, change }: any) => [address, change.before.id]))).toEqual(
    Object.fromEntries(addresses.map((address) => [address, stored.get(address)!.id])),
  );
});

test.each([
  ['aws_iam_user.a', '{ name = "a" }\n id = "a"', 'id and identity exclude each other'],
  ['aws_iam_user.a', '{ nam = "a" }', 'has no "nam". It has name, account_id'],
  ['aws_iam_user.a', '{}', 'needs "name"'],
  ['aws_iam_user.a', '{ name = sensitive("a") }', 'not secret'],
  ['aws_iam_user.a', '{ name = "a", account_id = "1" }', 'Wrong AWS account'],
  ['aws_iam_user.a', '{ name = "a" }', 'with the identity "name=a" does not exist'],
  ['random_id.a', '{ name = "a" }', 'random_id has no identity. Import it by id'],
])('an import of %s by %j is refused', async (to, identity, message) => {
  const blocks = 'resource "aws_iam_user" "a" { name = "a" }\nresource "random_id" "a" { byte_length = 1 }';
  expect(await project({ 'main.tf': importing(to, identity) + blocks }, aws.env).refuses('plan')).toContain(message);
});
