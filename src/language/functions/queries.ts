import { countGraphemes } from '../syntax/graphemes';
import { equality } from '../values/equal';
import { BOOL, DYNAMIC, NUMBER, listOf } from '../values/types';
import { isMapping, isSequence, isWhollyKnown, typeOf, unknownFrom, type Sequence, type Value } from '../values/value';
import { define, refuse, type Family, type Result } from './define';
import { hasKnownLength } from './elements';
import { any, orUnknown, ordered, sequence, shallow, valueOf } from './parameters';

function contains(within: Sequence, wanted: Value): Result {
  let certain = true;
  for (const item of within.items) {
    const equal = equality(item, wanted);
    if (equal) return true;
    certain &&= equal === false;
  }
  return certain ? false : unknownFrom(BOOL, [within, wanted]);
}

function indexOf(within: Sequence, wanted: Value): Result {
  const at = within.items.findIndex((item) => equality(item, wanted) !== false);
  if (at < 0) refuse('the list does not hold this value', 1);
  return equality(within.items[at]!, wanted) ? at : unknownFrom(NUMBER, [within, wanted]);
}

function length(value: Value): Result {
  if (value.kind === 'string') return countGraphemes(value.value);
  if (isMapping(value)) return value.entries.size;
  if (isSequence(value) && hasKnownLength(value)) return value.items.length;
  const type = typeOf(value);
  if (type.kind === 'tuple') return type.elements.length;
  return type.kind === 'object' ? type.attributes.size : unknownFrom(NUMBER, [value]);
}

const isTrue = (value: Value): boolean => value.kind === 'bool' && value.value;
const bools = valueOf<Sequence>(listOf(BOOL));
const measurable = valueOf(DYNAMIC, ['string', 'list', 'set', 'tuple', 'map', 'object']);

export const queryFunctions: Family = {
  alltrue: define([bools], BOOL, ({ items }) => {
    const other = items.find((item) => !isTrue(item));
    return other?.kind === 'unknown' ? other : !other;
  }),
  anytrue: define([bools], BOOL, ({ items }) => {
    return items.some(isTrue) || (!items.every(isWhollyKnown) && unknownFrom(BOOL, items));
  }),
  contains: define([sequence, any], BOOL, contains),
  index: define([ordered, any], NUMBER, indexOf),
  length: define([shallow(orUnknown(measurable))], NUMBER, length),
};
