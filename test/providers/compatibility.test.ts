import { fixture } from '../support/project';

const STATE = 'terraform-1.15.tfstate';

test('the plan is empty on a state that Terraform wrote, so archives have its very hashes', async () => {
  const p = fixture('state/small-providers');
  p.write('terraform.tfstate', p.read(STATE));
  await p.expectQuiet();
});

test('an apply stores what Terraform stores, but for what is random', async () => {
  const p = fixture('state/small-providers');
  await p.apply();
  await p.expectQuiet();
  const isRandom = (type, name) =>
    /^(random|null)_/.test(type) && /^(id|result|random|hex|dec|b64_.*|base64|bcrypt_hash)$/.test(name);
  const comparable = ({ resources }) =>
    Object.fromEntries(
      resources.flatMap(({ mode, type, name, instances }) =>
        instances.map(({ index_key, schema_version, sensitive_attributes, attributes }) => [
          [mode, type, name, index_key].join(),
          {
            schema_version,
            sensitive_attributes,
            ...Object.fromEntries(
              Object.entries(attributes).map(([key, value]) => [key, isRandom(type, key) ? typeof value : value]),
            ),
          },
        ]),
      ),
    );
  expect(comparable(p.state())).toEqual(comparable(JSON.parse(p.read(STATE))));
});
