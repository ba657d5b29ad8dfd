import { convert } from '../values/convert';
import { formatNumber } from '../values/number';
import type { Type } from '../values/types';
import { unify } from '../values/unify';
import { childrenOf, isMapping, isSequence, isWhollyKnown, type Value } from '../values/value';
import { refuse } from './define';

/** Unknown elements of a set may turn out equal, and so fewer. */
export function hasKnownLength(value: Value): boolean {
  return value.kind === 'set' ? value.items.length === 1 || isWhollyKnown(value) : value.kind !== 'unknown';
}

export function commonType(types: readonly Type[], what: string): Type {
  return unify(types) ?? refuse(`${what} must all be convertible to one type`);
}

export const convertAll = (values: readonly Value[], type: Type): Value[] => values.map((each) => convert(each, type));

/** Among known values of one type, this text is the same for those that are equal. It keeps searches linear. */
export function identityOf(value: Value): string {
  if (value.kind === 'string' || value.kind === 'bool') return JSON.stringify(value.value);
  if (value.kind === 'number') return formatNumber(value.value);
  if (!isSequence(value) && !isMapping(value)) return value.kind;
  const keys = isMapping(value) ? JSON.stringify([...value.entries.keys()]) : '';
  return `${keys}(${Array.from(childrenOf(value), identityOf).join()})`;
}
