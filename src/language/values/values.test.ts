import fc from 'fast-check';
import { convert } from './convert';
import { fromJson, fromTypedJson, toJson, toTypedJson } from './json';
import { JsonNumber, parseJson, printJson } from './json-text';
import { compareNumbers, divide, formatNumber, fromBigInt, fromDouble, parseNumber, toDouble } from './number';
import { markPaths, markedPaths } from './path';
import { DYNAMIC, NUMBER, STRING, listOf, mapOf, objectOf, setOf } from './types';
import { DECLARED, mark, stringValue, tupleValue, typeOf, unknownValue } from './value';

const seeded = { seed: 1, numRuns: 500 };

describe('numbers', () => {
  test('the text of a quotient reads back as the same number', () => {
    const holds = (a: bigint, b: bigint) => {
      const quotient = divide(fromBigInt(a), fromBigInt(b));
      return compareNumbers(parseNumber(formatNumber(quotient)), quotient) === 0;
    };
    fc.assert(fc.property(fc.bigInt(), fc.bigInt({ min: 1n }), holds), seeded);
  });

  test('a double survives the way there and back', () => {
    const holds = (double: number) => Object.is(toDouble(fromDouble(double)), double);
    fc.assert(fc.property(fc.double({ noNaN: true }), holds), seeded);
  });

  test('an absurd exponent is no number', () => {
    expect(['1e999999999', '1e-999999999'].map(parseNumber)).toEqual([undefined, undefined]);
  });
});

describe('conversion', () => {
  const type = objectOf([['a', mapOf(listOf(NUMBER))]]);
  const faultOf = (value) => {
    try {
      return convert(value, type);
    } catch ({ message, path }) {
      return { message, path };
    }
  };

  test('a value that fits is given back as it is', () => {
    const value = fromJson({ a: { b: [1] } }, type);
    expect(convert(value, type)).toBe(value);
  });

  test('marks stay at their depth', () => {
    const paths = [{ path: ['a', 'b', 1], marks: DECLARED }];
    expect(markedPaths(convert(markPaths(fromJson({ a: { b: ['1', '2'] } }), paths), type))).toEqual(paths);
  });

  test('unknowns keep their origin, and are never merged in a set', () => {
    const origin = { name: 'a.b.id', fresh: true };
    const unknown = unknownValue(DYNAMIC, origin);
    const set = convert(tupleValue([unknown, stringValue('a'), unknown]), setOf(STRING));
    expect(set).toMatchObject({ items: [{ value: 'a' }, { origin }, { origin }] });
  });

  test('a fault has a path, but none into a sensitive value', () => {
    const value = fromJson({ a: { hunter2: ['hunter2'] } });
    expect(faultOf(value)).toEqual({ message: expect.not.stringContaining('hunter2'), path: ['a', 'hunter2', 0] });
    expect(JSON.stringify(faultOf(mark(value, DECLARED)))).not.toContain('hunter2');
  });
});

describe('JSON', () => {
  test('exact numbers and the key __proto__ survive every step', () => {
    const text = '{"__proto__":[12345678901234567890,0.1,"1234567890123456789"],"b":0.10000000000000000001}';
    expect(printJson(toJson(fromJson(parseJson(text))))).toBe(text);
    expect(parseJson('[1e3, 1e400]')).toEqual([1000, new JsonNumber('1e400')]);
  });

  test('a fault quotes nothing of the text', () => {
    expect(() => parseJson('{"a": hunter2}')).toThrow(/^the text is not valid JSON$/);
  });

  test('a dynamic position is stored with its type', () => {
    const type = objectOf([['a', DYNAMIC]]);
    const stored = { a: { value: ['x'], type: ['set', 'string'] } };
    expect(toTypedJson(fromTypedJson({ ...stored, extra: 1 }, type), type)).toEqual(stored);
    expect(toTypedJson(fromTypedJson({}, type), type)).toEqual({ a: null });
  });

  test('any value is the same after the encoding of state', () => {
    const holds = (json) => {
      const value = fromJson(json);
      const restored = fromTypedJson(parseJson(printJson(toTypedJson(value, DYNAMIC))), DYNAMIC);
      expect([toJson(restored), typeOf(restored)]).toEqual([toJson(value), typeOf(value)]);
    };
    fc.assert(fc.property(fc.json().map(parseJson), holds), seeded);
  });
});
