import { MINUTE } from '../../language/values/time';
import { byAge } from './adoption';

const time = Date.UTC(2026, 0, 1);

test.each([
  ['a day before', -1440, true, 'absent'],
  ['a minute before, by a clock that may differ', -1, undefined, undefined],
  ['a minute before, under a name that was free', -1, true, 'ours'],
  ['a minute after', 1, undefined, 'ours'],
  ['a day after', 1440, true, 'absent'],
])('an object is judged by when it was made: %s', (_, minutes, wasFree, expected) => {
  expect(byAge(new Date(time + minutes * MINUTE), { token: 'a', time, wasFree }, 'ours')).toBe(expected);
});
