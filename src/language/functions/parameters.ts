import type { Numeric } from '../values/big-float';
import { isInteger, toBigInt } from '../values/number';
import { DYNAMIC, NUMBER, STRING, listOf, setOf, type Type } from '../values/types';
import type { Mapping, NumberValue, Sequence, StringValue, Value } from '../values/value';
import { refuse, type Parameter } from './define';

/** A parameter whose argument arrives as a value. The caller vouches that its type and `needs` make it a V. */
export function valueOf<V extends Value>(type: Type, kinds?: readonly Type['kind'][]): Parameter<V> {
  return { type, kinds, read: (value) => value as V };
}

export const shallow = <T>(parameter: Parameter<T>): Parameter<T> => ({ ...parameter, marks: 'shallow' });
export const whollyKnown = <T>(parameter: Parameter<T>): Parameter<T> => ({ ...parameter, needs: 'everything' });
export const orNull = (parameter: Parameter<Value>): Parameter<Value> => ({ ...parameter, nullable: true });
export const orUnknown = (parameter: Parameter<Value>): Parameter<Value> => ({ ...parameter, needs: 'nothing' });

export function repeated<T>(parameter: Parameter<T>, least = 0, most = Infinity): Parameter<T> & { repeats: object } {
  return { ...parameter, repeats: { least, most } };
}

export const string: Parameter<string> = { type: STRING, read: (value) => (value as StringValue).value };
export const number: Parameter<Numeric> = { type: NUMBER, read: (value) => (value as NumberValue).value };

export const bigInteger: Parameter<bigint> = {
  type: NUMBER,
  read(value, index) {
    const given = number.read(value, index);
    return isInteger(given) ? toBigInt(given) : refuse('a whole number is required', index);
  },
};

export const integer: Parameter<number> = {
  type: NUMBER,
  read(value, index) {
    const whole = bigInteger.read(value, index);
    return BigInt.asIntN(64, whole) === whole ? Number(whole) : refuse('the number must fit in 64 bits', index);
  },
};

export const strings: Parameter<string[]> = whollyKnown({
  type: listOf(STRING),
  read: (value, index) =>
    (value as Sequence).items.map((item, at) =>
      item.kind === 'string' ? item.value : refuse(`element ${at} is null, where a string is required`, index),
    ),
});

export const any = valueOf<Value>(DYNAMIC);
/** Any argument at all, exactly as it was given. */
export const untouched: Parameter<Value> = { ...orUnknown(orNull(any)), marks: 'own' };
export const list = valueOf<Sequence>(listOf(DYNAMIC));
export const set = valueOf<Sequence>(setOf(DYNAMIC));
export const ordered = valueOf<Sequence>(DYNAMIC, ['list', 'tuple']);
export const sequence = valueOf<Sequence>(DYNAMIC, ['list', 'set', 'tuple']);
export const mapping = valueOf<Mapping>(DYNAMIC, ['map', 'object']);
