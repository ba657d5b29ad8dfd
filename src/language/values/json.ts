import type { Numeric } from './big-float';
import { convert } from './convert';
import { ValueError } from './error';
import { JsonNumber, isJsonObject, type Json, type JsonObject } from './json-text';
import { typeFromJson, typeToJson } from './json-type';
import { formatNumber, fromDouble, isInfinite, parseNumber } from './number';
import { DYNAMIC, childType, type Type } from './types';
import {
  boolValue,
  isMapping,
  isSequence,
  normalizeText,
  nullValue,
  numberValue,
  objectInOrder,
  objectValue,
  stringValue,
  tupleValue,
  typeOf,
  type Value,
} from './value';

function numberToJson(n: Numeric): Json {
  if (isInfinite(n)) throw new ValueError('infinity cannot be written as JSON');
  const text = formatNumber(n);
  return String(Number(text)) === text ? Number(text) : new JsonNumber(text);
}

function encode(value: Value, encodeChild: (child: Value, key: string | number) => Json): Json {
  if (isSequence(value)) return value.items.map(encodeChild);
  if (isMapping(value)) {
    const object: JsonObject = {};
    value.entries.forEach((child, key) => {
      const json = encodeChild(child, key);
      if (key !== '__proto__') object[key] = json;
      else Object.defineProperty(object, key, { value: json, enumerable: true, writable: true, configurable: true });
    });
    return object;
  }
  if (value.kind === 'unknown') throw new ValueError('a value that is not known yet cannot be written as JSON');
  return value.kind === 'null' ? null : value.kind === 'number' ? numberToJson(value.value) : value.value;
}

/** Marks are ignored. Throws a ValueError for an unknown or an infinity. */
export const toJson = (value: Value): Json => encode(value, toJson);

/** The encoding of Terraform's state: where the type is dynamic, the value is stored together with its own type. */
export function toTypedJson(value: Value, type: Type): Json {
  if (type.kind !== 'dynamic') return encode(value, (child, key) => toTypedJson(child, childType(type, key)));
  const own = typeOf(value);
  return own.kind === 'dynamic' ? toJson(value) : { value: toTypedJson(value, own), type: typeToJson(own) };
}

type Decode = (json: Json, type: Type) => Value;

function decodeAt(key: string | number, json: Json, type: Type, decodeChild: Decode): Value {
  try {
    return decodeChild(json, type);
  } catch (thrown) {
    throw thrown instanceof ValueError ? new ValueError(thrown.message, [key, ...thrown.path]) : thrown;
  }
}

function decode(json: Json, type: Type, decodeChild: Decode): Value {
  if (json === null) return nullValue(type);
  if (typeof json === 'string') return type.kind === 'string' ? stringValue(json) : convert(stringValue(json), type);
  if (typeof json === 'boolean') return convert(boolValue(json), type);
  if (typeof json === 'number' || json instanceof JsonNumber) {
    const number = typeof json === 'number' ? fromDouble(json) : parseNumber(json.text);
    if (number === undefined) throw new ValueError('the number is too large or too small to work with');
    return convert(numberValue(number), type);
  }
  return decodeChildren(json, type, decodeChild);
}

function decodeChildren(json: Json[] | JsonObject, type: Type, decodeChild: Decode): Value {
  const child = (each: Json, key: string | number): Value => decodeAt(key, each, childType(type, key), decodeChild);
  if (Array.isArray(json)) return convert(tupleValue(json.map(child)), type);
  const entries = new Map<string, Value>();
  if (type.kind === 'object') {
    type.attributes.forEach((each, name) =>
      entries.set(name, decodeAt(name, Object.hasOwn(json, name) ? (json[name] ?? null) : null, each, decodeChild)),
    );
    return objectInOrder(entries);
  }
  for (const key of Object.keys(json)) entries.set(normalizeText(key), child(json[key] ?? null, key));
  return convert(objectValue(entries), type);
}

/** Where the type is dynamic, arrays become tuples. A missing attribute reads as null, and an extra one is dropped. */
export const fromJson = (json: Json, type: Type = DYNAMIC): Value => decode(json, type, fromJson);

/** Reads what toTypedJson writes. A missing attribute reads as null, and an extra one is dropped. */
export function fromTypedJson(json: Json, type: Type): Value {
  if (type.kind !== 'dynamic' || json === null) return decode(json, type, fromTypedJson);
  if (!isJsonObject(json) || json.type === undefined || json.value === undefined) {
    throw new ValueError('an object with "value" and "type" is required');
  }
  return fromTypedJson(json.value, typeFromJson(json.type));
}
