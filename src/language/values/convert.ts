import { ValueError } from './error';
import { onceForEach } from './identity';
import { formatNumber, parseNumber } from './number';
import { describeType, hasDynamic, sameType, type CollectionType, type ObjectType, type Type } from './types';
import { convertedType, unify, withoutOptional } from './unify';
import {
  FALSE,
  TRUE,
  emptyCollection,
  isMapping,
  isSequence,
  isWhollyKnown,
  kindOf,
  mapValue,
  mark,
  nullValue,
  numberValue,
  objectValue,
  sequenceValue,
  stringValue,
  tupleValue,
  typeOf,
  unknownFrom,
  type Mapping,
  type Sequence,
  type Value,
} from './value';

/**
 * The value as one of the type, with its marks where they were. It is the same object if nothing had to change.
 * Throws a ValueError that quotes no value, and whose path stops at the first marked one.
 */
export function convert(value: Value, type: Type): Value {
  const own = value.cachedType;
  if (own === type || type.kind === 'dynamic' || (own && sameType(own, type))) return value;
  return convertOnce(value, type);
}

const convertOnce = onceForEach((value, type: Type) => {
  const converted = convertUnmarked(value, type);
  if (converted) return mark(converted, value.marks);
  throw new ValueError(`${withArticle(describeType(type))} is required, not ${withArticle(kindOf(value))}`);
});

export const withArticle = (noun: string): string => `${/^[aeiou]/.test(noun) ? 'an' : 'a'} ${noun}`;

function convertUnmarked(value: Value, type: Type): Value | undefined {
  if (value.kind === 'null' || value.kind === 'unknown') {
    const converted = convertedType(typeOf(value), type);
    return converted && (value.kind === 'null' ? nullValue(converted) : unknownFrom(converted, [value]));
  }
  switch (type.kind) {
    case 'string':
      if (value.kind === 'number') return stringValue(formatNumber(value.value));
      return value.kind === 'bool' ? stringValue(String(value.value)) : undefined;
    case 'number':
      return value.kind === 'string' ? textToNumber(value.value) : undefined;
    case 'bool':
      return value.kind === 'string' ? textToBool(value.value) : undefined;
    case 'list':
    case 'set':
      return isSequence(value) ? toCollection(value, type) : undefined;
    case 'map':
      return isMapping(value) ? toCollection(value, type) : undefined;
    case 'tuple':
      return value.kind === 'tuple' ? toTuple(value, type.elements) : undefined;
    case 'object':
      return isMapping(value) ? toObject(value, type) : undefined;
    case 'dynamic':
      return value;
  }
}

function textToNumber(text: string): Value {
  const number = parseNumber(text);
  if (number === undefined) throw new ValueError('a number is required, and this string does not spell one');
  return numberValue(number);
}

function textToBool(text: string): Value {
  if (text === 'true' || text === '1') return TRUE;
  if (text === 'false' || text === '0') return FALSE;
  throw new ValueError('a bool is required, and this string is neither "true" nor "false"');
}

function convertChild(parent: Value, key: string | number, child: Value, type: Type): Value {
  try {
    return convert(child, type);
  } catch (thrown) {
    if (!(thrown instanceof ValueError)) throw thrown;
    if (!parent.marks) throw new ValueError(thrown.message, [key, ...thrown.path]);
    throw new ValueError(`a part of the value does not fit: ${thrown.message}`);
  }
}

function toTuple(value: Sequence, elements: readonly Type[]): Value {
  if (value.items.length !== elements.length) {
    throw new ValueError(`a tuple of ${elements.length} element${elements.length === 1 ? '' : 's'} is required`);
  }
  const items = value.items.map((item, index) => convertChild(value, index, item, elements[index]!));
  return items.every((item, index) => item === value.items[index]) ? value : tupleValue(items);
}

function toObject(value: Mapping, type: ObjectType): Value {
  const entries = new Map<string, Value>();
  let same = value.kind === 'object' && value.entries.size === type.attributes.size;
  for (const [name, wanted] of type.attributes) {
    const given = value.entries.get(name);
    if (!given && !type.optional?.has(name)) throw new ValueError(`the attribute ${JSON.stringify(name)} is required`);
    const converted = given ? convertChild(value, name, given, wanted) : nullValue(withoutOptional(wanted));
    same &&= converted === given;
    entries.set(name, converted);
  }
  return same ? value : objectValue(entries);
}

function toCollection(value: Sequence | Mapping, type: CollectionType): Value | undefined {
  if (value.kind !== 'tuple' && value.kind !== 'object') {
    if (value.kind === type.kind && type.element.kind === 'dynamic') return value;
    // Unknown elements of a set may turn out to be equal, so that neither their number nor their order is known.
    const uncounted = value.kind === 'set' && type.kind === 'list' && value.items.length > 1 && !isWhollyKnown(value);
    const empty = (isSequence(value) ? value.items.length : value.entries.size) === 0;
    if (uncounted || empty) {
      const converted = convertedType(typeOf(value), type) as CollectionType | undefined;
      if (!converted) return undefined;
      if (uncounted) return unknownFrom(converted, [value]);
      if (type.element.kind === 'dynamic') return emptyCollection(converted);
    }
  }
  const keys = isMapping(value) ? [...value.entries.keys()] : [];
  const convertAll = (items: readonly Value[], element: Type): Value[] =>
    items.map((item, index) => convertChild(value, keys[index] ?? index, item, element));
  const items = convertAll(isSequence(value) ? value.items : [...value.entries.values()], type.element);
  if (items.length === 0 || !hasDynamic(type.element)) {
    return collect({ kind: type.kind, element: withoutOptional(type.element) }, keys, items);
  }
  // Terraform looks for a common type among a set's elements only where the element type is wholly open.
  const open = type.element.kind === 'dynamic';
  const common = open || type.kind !== 'set' ? unify(items.map(typeOf)) : undefined;
  const unified = common ? convertAll(items, common) : items;
  const element = typeOf(unified.find((item) => !isUntyped(item)) ?? unified[0]!);
  const unsettled = open && type.kind !== 'map' && common?.kind === 'dynamic' && element.kind !== 'dynamic';
  if (unsettled || !unified.every((item) => isUntyped(item) || sameType(typeOf(item), element))) {
    throw new ValueError(`all elements of a ${type.kind} must have the same type`);
  }
  return collect({ kind: type.kind, element }, keys, convertAll(unified, element));
}

const isUntyped = (value: Value): boolean => value.cachedType?.kind === 'dynamic';

function collect({ kind, element }: CollectionType, keys: readonly string[], items: readonly Value[]): Value {
  if (kind !== 'map') return sequenceValue(kind, element, items);
  return mapValue(element, new Map(keys.map((key, index) => [key, items[index]!])));
}
