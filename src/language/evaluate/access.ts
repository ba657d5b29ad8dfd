import { DiagnosticError, collecting, fail, type Range } from '../syntax/diagnostics';
import { didYouMean } from '../syntax/suggest';
import type { Reference, Splat, Step } from '../syntax/tree';
import { formatNumber, isInteger } from '../values/number';
import { DYNAMIC, NUMBER, STRING, listOf, sameType, tupleOf, type Type } from '../values/types';
import {
  DECLARED,
  INFERRED,
  elementTypeOf,
  isMapping,
  isSequence,
  kindOf,
  listValue,
  mark,
  normalizeText,
  tupleValue,
  typeOf,
  unknownFrom,
  type Marks,
  type Value,
} from '../values/value';
import { evaluate } from './evaluate';
import { NameError, describe, hidingFaults, required } from './faults';
import { remembered } from './memo';
import type { Resolved, Scope } from './scope';

export function evaluateReference(reference: Reference, scope: Scope): Value {
  const { value, used } = resolve(reference, scope);
  return used >= reference.steps.length ? value : applySteps(value, reference.steps, scope, used);
}

function resolve(reference: Reference, scope: Scope): Resolved {
  try {
    return scope.resolve(reference);
  } catch (thrown) {
    if (!(thrown instanceof DiagnosticError)) throw thrown;
    // A scope may pick an instance by its index. If the name before the index is sound, try() may catch the fault.
    const index = reference.steps.findIndex((step) => step.kind === 'index');
    const sound =
      index > 0 && collecting([], () => scope.resolve({ ...reference, steps: reference.steps.slice(0, index) }));
    throw sound ? thrown : new NameError(thrown.diagnostics);
  }
}

/** A part carries the marks of all that is around it. */
export function applySteps(value: Value, steps: readonly Step[], scope: Scope, from = 0): Value {
  let current = value;
  for (let at = from; at < steps.length; at++) {
    const step = steps[at]!;
    let part: Value;
    if (step.kind === 'attribute') part = attributeOf(current, step.name, step.range);
    else if (step.kind === 'index') part = elementOf(current, evaluate(step.key, scope), step.range);
    else part = remembered(step, scope, splat, current);
    current = mark(part, current.marks);
  }
  return current;
}

const isSequenceShape = (shape: Type['kind']): boolean => shape === 'list' || shape === 'set' || shape === 'tuple';

/** A part of an unknown, or the part at an unknown key. */
function unknownPart(whole: Value, key?: Value): Value {
  return unknownFrom(elementTypeOf(whole), key ? [key, whole] : [whole]);
}

function attributeOf(value: Value, name: string, range: Range): Value {
  const found = isMapping(value) && value.entries.get(name);
  if (found) return found;
  const shape = kindOf(value);
  if (value.kind !== 'null' && (shape === 'object' || shape === 'map' || shape === 'dynamic')) {
    return entryOf(value, name, 0, range);
  }
  const advice = isSequenceShape(shape)
    ? ' Pick one element with an index, or take the attribute of each with [*].'
    : '';
  const detail = `This value is ${describe(value)}, so it has no attribute "${name}".`;
  return fail('Unsupported attribute', value.kind === 'null' ? detail : detail + advice, range);
}

function entryOf(value: Value, name: string, nameMarks: Marks, range: Range): Value {
  let names: Iterable<string>;
  if (isMapping(value)) {
    const entry = value.entries.get(name) ?? value.entries.get(normalizeText(name));
    if (entry) return entry;
    names = value.entries.keys();
  } else {
    const type = typeOf(value);
    if (type.kind !== 'object') return unknownPart(value);
    const attribute = type.attributes.get(name);
    if (attribute) return unknownFrom(attribute, [value]);
    names = type.attributes.keys();
  }
  const [summary, noun] =
    value.kind === 'map' ? ['Missing map element', 'key'] : ['Unsupported attribute', 'attribute'];
  if (nameMarks) fail(summary, `This ${kindOf(value)} has no such ${noun}.`, range);
  // A failed look-up within try() is common, and must not cost as much as the object is large.
  const advice = value.marks || (isMapping(value) && value.entries.size > 200) ? '' : didYouMean(name, names);
  return fail(summary, `This ${kindOf(value)} has no ${noun} ${JSON.stringify(name)}.${advice}`, range);
}

function elementOf(value: Value, given: Value, range: Range): Value {
  const shape = kindOf(value);
  if (value.kind === 'null' || !['list', 'tuple', 'map', 'object', 'dynamic'].includes(shape)) {
    const advice = value.kind === 'set' ? ' Go through it with "for", or convert it with tolist().' : '';
    fail('Invalid index', `This value is ${describe(value)}, so it cannot be indexed.${advice}`, range);
  }
  if (shape === 'dynamic' && given.kind !== 'null') return mark(unknownPart(value, given), given.marks);
  const key = required(given, isSequenceShape(shape) ? NUMBER : STRING, 'Invalid index', 'The index', range);
  // Terraform forgets that the key of an object was sensitive. The result is hidden all the same.
  const marks = shape === 'object' && key.marks & DECLARED ? (key.marks & ~DECLARED) | INFERRED : key.marks;
  if (key.kind === 'string') return mark(entryOf(value, key.value, marks, range), marks);
  if (key.kind !== 'number') return mark(unknownPart(value, key), marks);
  if (!isInteger(key.value)) fail('Invalid index', 'The index must be a whole number.', range);
  const items = isSequence(value) ? value.items : unknownItems(value);
  if (!items) return mark(unknownPart(value), marks);
  const item = typeof key.value === 'number' ? items[key.value] : undefined;
  if (item) return mark(item, marks);
  const subject = marks ? 'The index' : `The index ${formatNumber(key.value).slice(0, 40)}`;
  const size = items.length === 0 ? 'is empty' : `has the indexes 0 to ${items.length - 1}`;
  return fail('Invalid index', `${subject} is out of range${value.marks ? '' : `: this ${shape} ${size}`}.`, range);
}

/** The items of an unknown tuple, whose type tells how many there are. */
function unknownItems(value: Value): Value[] | undefined {
  const type = typeOf(value);
  return type.kind === 'tuple' ? type.elements.map((element) => unknownFrom(element, [value])) : undefined;
}

function splat({ each: steps, range }: Splat, scope: Scope, value: Value): Value {
  const shape = kindOf(value);
  const each = (item: Value): Value => applySteps(item, steps, scope);
  if (value.kind === 'null') {
    if (isSequenceShape(shape)) fail('Splat of null', `This ${shape} is null, so it has no elements to take.`, range);
    return tupleValue([]);
  }
  if (value.kind === 'unknown') {
    if (shape === 'tuple') return unknownFrom(tupleOf(unknownItems(value)!.map(each).map(typeOf)), [value]);
    if (isSequenceShape(shape)) return unknownFrom(listOf(typeOf(each(unknownPart(value)))), [value]);
    // It may turn out to be null, which gives no element.
    return unknownFrom(DYNAMIC, [each(value)]);
  }
  if (!isSequence(value)) return tupleValue([each(value)]);
  const items = value.items.map((item) => hidingFaults(value.marks, () => each(item)));
  if (value.kind === 'tuple') return tupleValue(items);
  const element = typeOf(items[0] ?? each(unknownPart(value)));
  return items.every((item) => sameType(typeOf(item), element)) ? listValue(element, items) : tupleValue(items);
}
