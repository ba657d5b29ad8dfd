import { appendAt } from '../../maps';
import { fail, type Range } from '../syntax/diagnostics';
import type { Expression, ExpressionOf, Loop } from '../syntax/tree';
import { MAX_SIZE, TOO_LARGE } from '../values/limits';
import { BOOL, DYNAMIC, STRING, isPrimitiveType, type Type } from '../values/types';
import {
  TRUE,
  isMapping,
  isSequence,
  loopEntries,
  mark,
  objectValue,
  sizeOf,
  tupleValue,
  typeOf,
  unknownFrom,
  type Value,
} from '../values/value';
import { evaluate } from './evaluate';
import { describe, failOnExcess, hidingFaults, required } from './faults';
import { withNames, type Scope } from './scope';

/** Visits each element with the loop's names bound, and gives the collection. An unknown one has no elements. */
export function iterate(loop: Loop, scope: Scope, visit: (inner: Scope) => void): Value {
  const collection = evaluate(loop.collection, scope);
  const names = new Map<string, Value>();
  const inner = withNames(scope, names);
  if (isMapping(collection) || isSequence(collection)) {
    for (const { key, value } of loopEntries(collection)) {
      if (loop.keyName) names.set(loop.keyName, key);
      names.set(loop.valueName, value);
      hidingFaults(collection.marks, () => visit(inner));
    }
  } else if (collection.kind === 'null' || isPrimitiveType(typeOf(collection))) {
    const detail = `"for" needs a list, set, tuple, map or object, but this value is ${describe(collection)}.`;
    fail('Invalid collection', detail, loop.collection.range);
  }
  return collection;
}

/** Evaluates a loop's body. It stops the loop once the results are too much, before they fill the memory. */
export function boundedBody(body: Expression, range: Range): (inner: Scope) => Value {
  let size = 0;
  return (inner) => {
    const value = evaluate(body, inner);
    return (size += sizeOf(value)) > MAX_SIZE ? failOnExcess(TOO_LARGE, range) : value;
  };
}

/** Whatever shapes the result (the collection, a condition, a key) gives it its marks, and may make it unknown. */
export function evaluateFor(expression: ExpressionOf<'for'>, scope: Scope): Value {
  const { condition, key: keyExpression, groups } = expression;
  const items: Value[] = [];
  const grouped = new Map<string, Value[]>();
  const unknowns: Value[] = [];
  let marks = 0;
  const shaping = (value: Value): Value => {
    marks |= value.marks;
    if (value.kind === 'unknown') unknowns.push(value);
    return value;
  };
  const read = (part: Expression, inner: Scope, type: Type, noun: string): Value =>
    shaping(required(evaluate(part, inner), type, `Invalid ${noun}`, `The ${noun}`, part.range));
  const body = boundedBody(expression.value, expression.range);
  const collection = iterate(expression, scope, (inner) => {
    const test = condition ? read(condition, inner, BOOL, 'condition') : TRUE;
    if (test.kind !== 'bool' || !test.value) return;
    if (!keyExpression) return void items.push(body(inner));
    const key = read(keyExpression, inner, STRING, 'key');
    if (key.kind !== 'string') return;
    if (!groups && grouped.has(key.value)) {
      const which = marks || !keyExpression.range.file.quotable ? 'same key' : `key ${JSON.stringify(key.value)}`;
      const detail = `Two elements give the ${which}. Make the keys distinct, or group the values with "..." after the value.`;
      fail('Duplicate key', detail, keyExpression.range);
    }
    appendAt(grouped, key.value, body(inner));
  });
  shaping(collection);
  if (unknowns.length > 0) return mark(unknownFrom(DYNAMIC, unknowns), marks);
  if (!keyExpression) return mark(tupleValue(items), marks);
  return mark(objectValue(Array.from(grouped, ([key, all]) => [key, groups ? tupleValue(all) : all[0]!])), marks);
}
