import { printPolicy } from './compose';
import { readPolicyText } from './source';

const reprinted = (statement: string): string => printPolicy(readPolicyText(`{"Statement":{${statement}}}`), 0);

test("a condition's numbers and booleans are kept, alone or in a list, with all their digits", () => {
  expect(reprinted('"Condition":{"T":{"a":900,"b":[12345678901234567890,1.50,false],"c":0}}')).toContain(
    '"Condition":{"T":{"a":"900","b":["12345678901234567890","1.50","false"],"c":"0"}}',
  );
});

test.each([
  ['a misspelt key', '"Conditions":{"T":{"a":"b"}}', /a key that is none of Sid/],
  ['a key twice', '"Condition":{"T":{"a":"b"},"T":{"c":"d"}}', /no key twice/],
  ['a key twice, in two cases', '"Condition":{"T":{"a":"b"}},"condition":{}', /has Condition twice/],
  ['a condition on null', '"Condition":{"T":{"a":null}}', /must be a string, a number or a boolean/],
  ['a condition on an object', '"Condition":{"T":{"a":{"b":"c"}}}', /must be a string, a number or a boolean/],
  ['an account as a bare principal', '"Principal":"111122223333"', /other than "\*" must be an object/],
])('%s is refused, since leaving it out would allow more', (_, statement, message) => {
  expect(() => reprinted(statement)).toThrow(message);
});
