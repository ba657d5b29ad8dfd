import { STRING } from '../language/values/types';
import { setValue, stringValue, unknownValue } from '../language/values/value';
import { departure } from './checked';

const set = (text: string) =>
  setValue(
    STRING,
    [...text].map((each) => (each === '?' ? unknownValue(STRING) : stringValue(each))),
  );

test.each([
  ['a?', 'ab', true],
  ['a?', 'a', true],
  ['a?', 'bc', false],
  ['a?', 'abc', false],
  ['?', '', false],
])('a set that was planned as "%s" may become "%s": %s', (planned, actual, may) => {
  expect(departure(set(planned), set(actual), true)).toEqual(may ? undefined : []);
});
