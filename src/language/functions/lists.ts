import { convert } from '../values/convert';
import { compareText } from '../values/order';
import { DYNAMIC, STRING, listOf, tupleOf, type Type } from '../values/types';
import { unify } from '../values/unify';
import {
  elementTypeOf,
  isSequence,
  isWhollyKnown,
  kindOf,
  listValue,
  mark,
  mayBeSequence,
  nullValue,
  stringValue,
  tupleValue,
  typeOf,
  unknownFrom,
  type Sequence,
  type Value,
} from '../values/value';
import { define, refuse, type Family } from './define';
import { commonType, convertAll, hasKnownLength, identityOf } from './elements';
import {
  any,
  integer,
  list,
  orNull,
  orUnknown,
  ordered,
  repeated,
  sequence,
  shallow,
  strings,
  valueOf,
  whollyKnown,
} from './parameters';

/** Other items in the same kind of sequence, except that a set becomes a list. */
function like(original: Sequence, items: readonly Value[]): Value {
  return original.kind === 'tuple' ? tupleValue(items) : listValue(elementTypeOf(original), items);
}

function chunks(whole: Sequence, size: number): Value {
  if (size < 0) refuse('the size must not be negative', 1);
  const step = size || whole.items.length;
  const parts: Value[] = [];
  for (let at = 0; at < whole.items.length; at += step) parts.push(like(whole, whole.items.slice(at, at + step)));
  return listValue(typeOf(whole), parts);
}

function coalesce(candidates: Value[]): Value {
  const type = commonType(candidates.map(typeOf), 'the arguments');
  for (const candidate of candidates) {
    const value = convert(candidate, type);
    if (value.kind !== 'null' && !(value.kind === 'string' && value.value === '')) return value;
  }
  return refuse('every argument is null or an empty string');
}

function coalesceLists(candidates: Value[]): Value {
  const untyped = candidates.findIndex((each) => each.kind === 'null' && kindOf(each) === 'dynamic');
  if (untyped >= 0) refuse('a list or tuple is required, not null', untyped);
  const first = candidates.find((each) => each.kind === 'unknown' || (isSequence(each) && each.items.length > 0));
  if (first?.kind === 'unknown') return unknownFrom(DYNAMIC, [first]);
  return first ?? refuse('every argument is null or empty');
}

function sharedListType(parts: readonly Value[]): Type | undefined {
  return parts.every((part) => kindOf(part) === 'list') ? unify(parts.map(typeOf)) : undefined;
}

function concatType(...parts: Value[]): Type {
  const types = parts.map(typeOf);
  if (types.every((type) => type.kind === 'tuple')) return tupleOf(types.flatMap((type) => type.elements));
  return sharedListType(parts) ?? DYNAMIC;
}

function concat(parts: Sequence[]): Value {
  const type = sharedListType(parts);
  const items = parts.flatMap((part) => part.items);
  return type?.kind === 'list' ? listValue(type.element, convertAll(items, type.element)) : tupleValue(items);
}

function pickedType(from: Value, index: Value): Type {
  const type = typeOf(from);
  if (type.kind !== 'tuple') return elementTypeOf(from);
  return (index.kind === 'number' && type.elements.at(integer.read(index, 1) % type.elements.length)) || DYNAMIC;
}

function flatten(whole: Sequence): Value {
  const items: Value[] = [];
  const unsettled: Value[] = [];
  let marks = 0;
  const visit = (value: Value): void => {
    const mayNest = value.kind === 'unknown' && mayBeSequence(value);
    if (!mayNest && !isSequence(value)) return void items.push(value);
    marks |= value.marks;
    if (isSequence(value) && hasKnownLength(value)) value.items.forEach(visit);
    else unsettled.push(value);
  };
  visit(whole);
  return mark(unsettled.length > 0 ? unknownFrom(DYNAMIC, unsettled) : tupleValue(items), marks);
}

function matchKeys(values: Sequence, keys: Sequence, wanted: Sequence): Value {
  const type = commonType([elementTypeOf(keys), elementTypeOf(wanted)], 'the keys and the search set');
  if (values.items.length !== keys.items.length) refuse('there must be as many keys as values', 1);
  if (wanted.items.length === 0) return like(values, []);
  if (![values, keys, wanted].every(isWhollyKnown)) return unknownFrom(typeOf(values), [values, keys, wanted]);
  const sought = new Set(convertAll(wanted.items, type).map(identityOf));
  const found = convertAll(keys.items, type).map((key) => sought.has(identityOf(key)));
  const matching = values.items.filter((_, at) => found[at]);
  return like(values, matching);
}

function one(from: Sequence): Value {
  if (!hasKnownLength(from)) return unknownFrom(elementTypeOf(from), [from]);
  if (from.items.length > 1) refuse(`it must hold one element or none, not ${from.items.length}`, 0);
  return from.items[0] ?? nullValue(elementTypeOf(from));
}

function reversedType(from: Value): Type {
  const type = typeOf(from);
  if (type.kind === 'tuple') return tupleOf(type.elements.toReversed());
  return type.kind === 'dynamic' ? type : listOf(elementTypeOf(from));
}

function slicedType(from: Value, start: Value, end: Value): Type {
  const type = typeOf(from);
  if (type.kind !== 'tuple') return type;
  if (start.kind === 'unknown' || end.kind === 'unknown') return DYNAMIC;
  return tupleOf(type.elements.slice(integer.read(start, 1), integer.read(end, 2)));
}

function slice(from: Sequence, start: number, end: number): Value {
  if (end < 0 || end > from.items.length) refuse(`the end must be from 0 to the length, ${from.items.length}`, 2);
  if (start < 0 || start > end) refuse(`the start must be from 0 to the end, ${end}`, 1);
  return like(from, from.items.slice(start, end));
}

function sort(texts: Sequence): Value {
  if (isWhollyKnown(texts)) return like(texts, strings.read(texts, 0).sort(compareText).map(stringValue));
  return like(texts, Array<Value>(texts.items.length).fill(unknownFrom(STRING, [texts])));
}

const stringList = valueOf<Sequence>(listOf(STRING));

export const listFunctions: Family = {
  chunklist: define([shallow(list), integer], (whole) => listOf(typeOf(whole)), chunks),
  coalesce: define([repeated(orUnknown(orNull(any)), 1)], DYNAMIC, coalesce),
  coalescelist: define([repeated(orUnknown(orNull(ordered)), 1)], DYNAMIC, coalesceLists),
  compact: define([whollyKnown(stringList)], listOf(STRING), ({ items }) =>
    items.flatMap((item) => (item.kind === 'string' && item.value) || []),
  ),
  concat: define([repeated(shallow(ordered), 1)], concatType, concat),
  distinct: define([whollyKnown(list)], typeOf, (all) =>
    like(all, [...new Map(all.items.map((item) => [identityOf(item), item])).values()]),
  ),
  element: define(
    [shallow(ordered), integer],
    pickedType,
    ({ items }, index) => items.at(index % items.length) ?? refuse('an empty list has no element to give', 0),
  ),
  flatten: define([shallow(sequence)], DYNAMIC, flatten),
  matchkeys: define([list, list, list], typeOf, matchKeys),
  one: define([sequence], elementTypeOf, one),
  reverse: define([shallow(sequence)], reversedType, (from) => like(from, from.items.toReversed())),
  slice: define([shallow(ordered), integer, integer], slicedType, slice),
  sort: define([stringList], listOf(STRING), sort),
};
