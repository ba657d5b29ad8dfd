import { appendAt } from '../../maps';
import { convert } from '../values/convert';
import { ValueError } from '../values/error';
import { DYNAMIC, STRING, describeType, listOf, mapOf, objectOf, sameType, tupleOf, type Type } from '../values/types';
import {
  elementTypeOf,
  isMapping,
  isWhollyKnown,
  kindOf,
  listValue,
  mapValue,
  objectValue,
  stringValue,
  tupleValue,
  typeOf,
  unknownFrom,
  unknownValue,
  type Mapping,
  type Sequence,
  type Value,
} from '../values/value';
import { define, refuse, type Family, type Result } from './define';
import {
  mapping,
  orNull,
  orUnknown,
  ordered,
  repeated,
  shallow,
  string,
  strings,
  untouched,
  valueOf,
  whollyKnown,
} from './parameters';

function keys(of: Value): Result {
  if (of.kind === 'map') return [...of.entries.keys()];
  if (of.kind === 'object') return tupleValue(Array.from(of.entries.keys(), stringValue));
  const type = typeOf(of);
  if (type.kind === 'object') return tupleValue(Array.from(type.attributes.keys(), stringValue));
  return unknownFrom(type.kind === 'map' ? listOf(STRING) : DYNAMIC, [of]);
}

function valuesType(of: Value): Type {
  const type = typeOf(of);
  if (type.kind === 'object') return tupleOf([...type.attributes.values()]);
  return type.kind === 'map' ? listOf(type.element) : DYNAMIC;
}

function values(of: Mapping): Value {
  const items = [...of.entries.values()];
  return of.kind === 'map' ? listValue(elementTypeOf(of), items) : tupleValue(items);
}

function lookupType(within: Value, key: Value, fallback?: Value): Type {
  const type = typeOf(within);
  if (type.kind !== 'object' || key.kind !== 'string') return elementTypeOf(within);
  return type.attributes.get(key.value) ?? (fallback ? typeOf(fallback) : DYNAMIC);
}

function lookup(within: Mapping, key: string, [fallback]: Value[]): Value {
  try {
    if (fallback && within.kind === 'map') fallback = convert(fallback, elementTypeOf(within));
  } catch (thrown) {
    if (!(thrown instanceof ValueError)) throw thrown;
    refuse(`the default must have the type of the map's elements, ${describeType(elementTypeOf(within))}`, 2);
  }
  return within.entries.get(key) ?? fallback ?? refuse(`there is no key ${JSON.stringify(key)}, and no default`, 1);
}

/** The type of the arguments, if they are all maps of one type. */
function sharedMapType(parts: readonly Value[]): Type | undefined {
  if (!parts[0] || !parts.every((part) => kindOf(part) === 'map')) return undefined;
  const type = typeOf(parts[0]);
  return parts.every((part) => sameType(typeOf(part), type)) ? type : undefined;
}

function mergedType(...parts: Value[]): Type {
  const attributes = new Map<string, Type>();
  for (const part of parts) {
    const type = typeOf(part);
    if (type.kind !== 'object') return sharedMapType(parts) ?? DYNAMIC;
    if (part.kind !== 'null') type.attributes.forEach((each, name) => attributes.set(name, each));
  }
  return objectOf(attributes);
}

function merge(parts: Value[]): Value {
  const entries = new Map<string, Value>();
  for (const part of parts) if (isMapping(part)) part.entries.forEach((value, key) => entries.set(key, value));
  return sharedMapType(parts) ? mapValue(elementTypeOf(parts[0]!), entries) : objectValue(entries);
}

function transpose({ entries }: Mapping): Value {
  const owners = new Map<string, Value[]>();
  for (const [key, members] of entries) {
    if (members.kind === 'null') refuse(`the list for ${JSON.stringify(key)} is null`, 0);
    for (const member of strings.read(members, 0)) appendAt(owners, member, stringValue(key));
  }
  const lists = Array.from(owners, ([member, items]) => [member, listValue(STRING, items)] as const);
  return mapValue(listOf(STRING), lists);
}

function zip(names: string[], from: Sequence): Value {
  if (names.length !== from.items.length) refuse(`there are ${names.length} keys, but ${from.items.length} values`);
  const entries = names.map((name, at) => [name, from.items[at]!] as const);
  return from.kind === 'list' ? mapValue(elementTypeOf(from), entries) : objectValue(entries);
}

function zippedType(names: Value, from: Value): Type {
  const type = typeOf(from);
  if (type.kind === 'list') return mapOf(type.element);
  if (type.kind !== 'tuple' || !isWhollyKnown(names)) return DYNAMIC;
  return typeOf(zip(strings.read(names, 0), tupleValue(type.elements.map((each) => unknownValue(each)))));
}

const STRING_LISTS = mapOf(listOf(STRING));

export const mapFunctions: Family = {
  keys: define([shallow(orUnknown(mapping))], DYNAMIC, keys),
  lookup: define([shallow(mapping), string, repeated(untouched, 0, 1)], lookupType, lookup),
  merge: define([repeated(shallow(orNull(mapping)))], mergedType, merge),
  transpose: define([whollyKnown(valueOf<Mapping>(STRING_LISTS))], STRING_LISTS, transpose),
  values: define([shallow(mapping)], valuesType, values),
  zipmap: define([strings, shallow(ordered)], zippedType, zip),
};
