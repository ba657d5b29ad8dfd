import fc from 'fast-check';
import { canonicalPolicy } from './canonical';

const SEEDED = { seed: 20121017, numRuns: 300 };
const AWS = { partition: 'aws' };

const some = <T>(item: fc.Arbitrary<T>) => fc.uniqueArray(item, { minLength: 1, maxLength: 3 });
const statement = fc.record({
  effect: fc.constantFrom('Allow', 'Deny'),
  actions: some(fc.constantFrom('s3:GetObject', 's3:PutObject', 'kms:*', 'es:ESHttpGet')),
  resources: some(fc.constantFrom('*', 'arn:aws:s3:::a', 'arn:aws:s3:::A', 'arn:aws:s3:::a/${aws:username}')),
  principals: some(fc.constantFrom('111111111111', '222222222222', 'arn:aws:iam::111111111111:role/app', '*')),
  conditionKey: fc.constantFrom('aws:SourceIp', 'aws:SecureTransport'),
  conditionValues: some(fc.constantFrom('true', 'false', '10', 'text')),
});
const statements = fc.array(statement, { minLength: 1, maxLength: 3 });
type Statement = typeof statement extends fc.Arbitrary<infer S> ? S : never;

/** One of the many wordings of a policy, picked by the coin. */
function wording(all: Statement[], coins: Iterator<boolean>): string {
  const heads = (): boolean => coins.next().value;
  const shuffled = <T>(items: T[]): T[] =>
    items.reduce<T[]>((out, item) => (heads() ? [...out, item] : [item, ...out]), []);
  const object = (members: object) => Object.fromEntries(shuffled(Object.entries(members)));
  function list<T>(items: T[], spell: (item: T) => unknown) {
    const spelt = shuffled(heads() ? [...items, items[0]] : items).map(spell);
    return spelt.length === 1 && heads() ? spelt[0] : spelt;
  }
  const anyCase = (text: string) => (heads() ? text.toUpperCase() : text);
  const Statement = list([...all.entries()], ([index, each]) =>
    object({
      Sid: index > 0 ? `S${index}` : heads() ? '' : undefined,
      Effect: each.effect,
      Action: list(each.actions, anyCase),
      Resource: list(each.resources, (text) => text),
      Principal: { AWS: list(each.principals, (id) => (/^\d/.test(id) && heads() ? `arn:aws:iam::${id}:root` : id)) },
      Condition: {
        StringEquals: {
          [anyCase(each.conditionKey)]: list(each.conditionValues, (text) =>
            text !== 'text' && heads() ? JSON.parse(text) : text,
          ),
        },
      },
    }),
  );
  return JSON.stringify(object({ Version: '2012-10-17', Statement }), null, heads() ? 4 : 0);
}

const coins = fc.infiniteStream(fc.boolean());

test('any two wordings of a policy have one canonical form, which is its own', () => {
  fc.assert(
    fc.property(statements, coins, (all, coin) => {
      const canonical = canonicalPolicy(wording(all, coin), AWS);
      expect(canonicalPolicy(wording(all, coin), AWS)).toBe(canonical);
      expect(canonicalPolicy(canonical, AWS)).toBe(canonical);
    }),
    SEEDED,
  );
});

test('any change of an effect, action, resource, principal or condition shows, however both are worded', () => {
  const part = fc.constantFrom('effect', 'actions', 'resources', 'principals', 'conditionKey', 'conditionValues');
  const meaning = (value: string | string[]) => String([value].flat().sort());
  fc.assert(
    fc.property(statements, statement, part, fc.nat(), coins, (all, other, name, pick, coin) => {
      const at = pick % all.length;
      fc.pre(meaning(all[at][name]) !== meaning(other[name]));
      const edited = all.with(at, { ...all[at], [name]: other[name] });
      expect(canonicalPolicy(wording(edited, coin), AWS)).not.toBe(canonicalPolicy(wording(all, coin), AWS));
    }),
    SEEDED,
  );
});

const of = (members: string, setting: object = AWS) => canonicalPolicy(`{"Statement":[{${members}}]}`, setting);

test.each([
  ['a bare "*" principal and an AWS one', '"Principal":"*"', '"Principal":{"AWS":"*"}'],
  ['a principal and none', '"Principal":"*"', ''],
  ['a misspelt key and none', '"Conditions":{"Bool":{"a":"true"}}', ''],
  ['an action and its negation', '"Action":"a"', '"NotAction":"a"'],
  ['two long numbers', '"Condition":{"N":{"a":9007199254740993}}', '"Condition":{"N":{"a":9007199254740992}}'],
  ['a repeated key and its last value', '"Effect":"Deny","Effect":"Allow"', '"Effect":"Allow"'],
  ['condition keys that collide in lower case', '"Condition":{"S":{"A":"1","a":"2"}}', '"Condition":{"S":{"a":"2"}}'],
  ['condition values in two cases', '"Condition":{"S":{"a":"x"}}', '"Condition":{"S":{"a":"X"}}'],
  ['null and its text', '"Condition":{"S":{"a":null}}', '"Condition":{"S":{"a":"null"}}'],
  ['a letter and its look-alike', '"Action":"\u212Ams:*"', '"Action":"kms:*"'],
  [
    'an account and its root elsewhere',
    '"Principal":{"AWS":"111111111111"}',
    '"Principal":{"AWS":"arn:aws-cn:iam::111111111111:root"}',
  ],
  ['no resource and an empty list', '"Resource":[]', ''],
  ['a key named __proto__ and none', '"__proto__":{"a":1}', ''],
])('%s differ', (_, a, b) => expect(of(a)).not.toBe(of(b)));

test('an implied resource stands in only where a statement names none', () => {
  const domain = { impliedResource: 'arn:domain/*' };
  expect(of('"Condition":{}', domain)).toBe(of('"Resource":"arn:domain/*"', domain));
  expect(of('"NotResource":"a"', domain)).toBe(of('"NotResource":"a"'));
});

test('text that does not parse equals only itself', () => {
  expect(canonicalPolicy('{"a": 1,}')).toBe('{"a": 1,}');
});

test('the canonical form reads as a policy does, with statements in the order of their Sids', () => {
  const text = '{"Statement":[{"Action":"a","Effect":"Allow","Sid":"B"},{"Effect":"Deny","Sid":"A"}],"Version":"1"}';
  const Statement = [
    { Sid: 'A', Effect: 'Deny' },
    { Sid: 'B', Effect: 'Allow', Action: ['a'] },
  ];
  expect(canonicalPolicy(text)).toBe(JSON.stringify({ Version: '1', Statement }, null, 2));
});

test('a policy with no version has the old one, which AWS fills in, and not the current one', () => {
  const [none, old, current] = [undefined, '2008-10-17', '2012-10-17'].map((Version) =>
    canonicalPolicy(JSON.stringify({ Version, Statement: [] })),
  );
  expect(old).toBe(none);
  expect(current).not.toBe(none);
});

test('a type of principal that lists nobody is as good as none', () => {
  const of = (Principal: unknown) => canonicalPolicy(JSON.stringify({ Statement: { Principal } }));
  expect(of({ AWS: [], Service: 'a' })).toBe(of({ Service: 'a' }));
  expect(of({ AWS: [] })).not.toBe(of('*'));
});
