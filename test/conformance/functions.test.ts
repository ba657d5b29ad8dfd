import { constants, generateKeyPairSync, publicEncrypt } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { compareSync } from 'bcryptjs';
import fc from 'fast-check';
import { parsePrivateKey } from 'sshpk';
import { callFunction, functionNames, hasFunction } from '../../src/language/functions';
import { ArgumentError } from '../../src/language/functions/define';
import { fail } from '../../src/language/syntax/diagnostics';
import { NUMBER, STRING, listOf } from '../../src/language/values/types';
import {
  DECLARED,
  EPHEMERAL,
  INFERRED,
  NULL,
  listValue,
  mark,
  nullValue,
  numberValue,
  objectValue,
  stringValue,
  tupleValue,
  typeOf,
  unknownValue,
  type Value,
} from '../../src/language/values/value';
import { Workdir } from '../../src/workdir';

const quoteIt = (text) => fail('Invalid text', text);
const host = {
  phase: 'apply',
  planTime: undefined,
  workdir: new Workdir(__dirname, process.env),
  renderTemplate: quoteIt,
  readVariables: quoteIt,
} as const;
const lift = (given): Value =>
  typeof given === 'string' ? stringValue(given) : typeof given === 'number' ? numberValue(given) : given;
const call = (name, ...args): any => callFunction(name, args.map(lift), host);

test("every function in Terraform's list exists", () => {
  const listed = readFileSync(join(__dirname, 'function-names.txt'), 'utf8').trim().split('\n');
  const specialForms = ['can', 'convert', 'try'];
  expect(listed.filter((name) => !hasFunction(name))).toEqual(specialForms);
  expect(functionNames().filter((name) => !listed.includes(name) && !name.startsWith('provider::'))).toEqual([]);
});

test.each([
  ['declared', DECLARED],
  ['inferred', INFERRED],
  ['ephemeral', EPHEMERAL],
])('no failing call prints a secret that is %s', (_, marks) => {
  const secret = mark(stringValue('(s3cret%'), marks);
  const secrets = [
    secret,
    mark(numberValue(-73519), marks),
    tupleValue([secret, tupleValue([])]),
    mark(objectValue([['s3cret key', tupleValue([NULL, tupleValue([])])]]), marks),
  ];
  const all = [...secrets, ...['10.0.0.0/24', '%d', 2, objectValue([]), tupleValue([numberValue(1)])].map(lift)];
  const pairs = all.flatMap((a) => all.map((b) => [a, b]));
  const calls = [...all.map((a) => [a]), ...pairs, ...pairs.flatMap((pair) => all.map((c) => [...pair, c]))];
  const messages = new Set<string>();
  for (const name of functionNames()) {
    for (const args of calls.filter((each) => each.some((value) => secrets.includes(value)))) {
      try {
        callFunction(name, args, { ...host, phase: 'plan' });
      } catch (thrown: any) {
        messages.add(thrown instanceof ArgumentError ? thrown.message : `${name} threw ${thrown}`);
      }
    }
  }
  expect(messages.size).toBeGreaterThan(10);
  expect([...messages].filter((message) => /s3cret|73519| threw /.test(message))).toEqual([]);
});

test('an unknown result has the type of the result, and the origin and marks of the argument', () => {
  const origin = { name: 'aws_iam_role.app.arn', fresh: true };
  const result = call('split', ',', mark(unknownValue(STRING, origin), INFERRED));
  expect(result).toMatchObject({ kind: 'unknown', origin, marks: INFERRED });
  expect(typeOf(result)).toEqual(listOf(STRING));
});

test('timestamp is unknown, and names itself, until apply', () => {
  const planned = callFunction('timestamp', [], { ...host, phase: 'plan' });
  expect(planned).toMatchObject({ kind: 'unknown', origin: { name: 'timestamp()', fresh: false } });
});

test('an inferred mark is not reported by issensitive, but is taken off by nonsensitive', () => {
  const inferred = mark(stringValue('a'), INFERRED);
  expect(call('issensitive', inferred).value).toBe(false);
  expect(call('nonsensitive', mark(inferred, EPHEMERAL)).marks).toBe(EPHEMERAL);
});

test('ephemeralasnull blanks only the ephemeral parts', () => {
  const result = call('ephemeralasnull', tupleValue([mark(stringValue('a'), EPHEMERAL), stringValue('b')]));
  expect(result.items).toEqual([nullValue(STRING), stringValue('b')]);
});

test('element, length and lookup read no more of a big collection than they return', () => {
  let reads = 0;
  const items = Array.from({ length: 1000 }, (_, at) => numberValue(at));
  const watched = new Proxy(items, { get: (target, key) => (reads++, target[key]) });
  const list = mark(listValue(NUMBER, watched), DECLARED);
  const holder = mark(objectValue([['list', list]]), DECLARED);
  reads = 0;
  expect([call('element', list, 1007).value, call('length', list).value]).toEqual([7, 1000]);
  expect(call('lookup', holder, 'list', NULL).kind).toBe('list');
  expect(reads).toBeLessThan(20);
});

test('bcrypt gives a hash that verifies', () => {
  expect(compareSync('pässword', call('bcrypt', 'pässword', 4).value)).toBe(true);
});

test.each(['pkcs1', 'pkcs8', 'openssh'] as const)('rsadecrypt takes a key in %s form', (form) => {
  const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const key = parsePrivateKey(privateKey.export({ type: 'pkcs1', format: 'pem' })).toString(form);
  const ciphertext = publicEncrypt({ key: publicKey, padding: constants.RSA_PKCS1_PADDING }, Buffer.from('héllo'));
  expect(call('rsadecrypt', ciphertext.toString('base64'), key).value).toBe('héllo');
  expect(() => call('rsadecrypt', Buffer.alloc(256, 1).toString('base64'), key)).toThrow('not made for this key');
});

test('zlib reads back whatever base64gzip writes', () => {
  const pieces = fc.array(fc.tuple(fc.string({ unit: 'binary' }), fc.nat(300)), { maxLength: 40 });
  const roundTrip = fc.property(pieces, (runs) => {
    const text = stringValue(runs.map(([piece, times]) => piece.repeat(times)).join(''));
    expect(gunzipSync(Buffer.from(call('base64gzip', text).value, 'base64')).toString()).toBe(text.value);
  });
  fc.assert(roundTrip, { seed: 1 });
});

test('file points to filebase64 for bytes that are not text', () => {
  expect(() => call('file', process.execPath)).toThrow(/filebase64 .*filebase64sha256/);
});

test('setproduct refuses a result that would not fit in memory', () => {
  const thousand = call('range', 1000);
  expect(() => call('setproduct', thousand, thousand, thousand)).toThrow('at most 4194304 combinations');
});

test('a pattern of one class replaces as the same pattern in a group, which only RE2 is given', () => {
  const member = fc.constantFrom(...'a-z A-Z 0-9 a z _ . , : @ / \\w \\d \\. \\- \\/'.split(' '), ' ');
  const pattern = fc
    .tuple(fc.constantFrom('[', '[^'), fc.array(member, { minLength: 1 }), fc.constantFrom(']', '-]', ']+', '-]+'))
    .map((parts) => parts.flat().join(''));
  const text = fc.string({ unit: fc.constantFrom(...'aZ5_-./:@ \nßſ\u212a😀') });
  const replaced = (given: string, source: string) => call('replace', given, `/${source}/`, '<&>').value;
  fc.assert(
    fc.property(text, pattern, (given, source) => replaced(given, source) === replaced(given, `(${source})`)),
    { numRuns: 2000 },
  );
});
