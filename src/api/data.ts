// Values as a program sees them.
import { HIDDEN } from '../engine/secrets/net';
import { fail } from '../language/syntax/diagnostics';
import { fromJson } from '../language/values/json';
import { formatNumber, parseNumber } from '../language/values/number';
import {
  INFERRED,
  isMapping,
  isSequence,
  mark,
  normalizeText,
  NULL,
  numberValue,
  objectValue,
  tupleValue,
  unmarkDeep,
  type Value,
} from '../language/values/value';
import type * as Declared from './types';

export const UNKNOWN: typeof Declared.UNKNOWN = Symbol.for('tsiac.unknown') as typeof Declared.UNKNOWN;

const hidden = new WeakMap<object, Value>();

export class Secret {
  constructor(value: Value) {
    hidden.set(this, value);
  }

  reveal(): Declared.Data {
    return toData(unmarkDeep(hidden.get(this)!));
  }

  toString(): string {
    return HIDDEN;
  }

  toJSON(): string {
    return HIDDEN;
  }

  [Symbol.for('nodejs.util.inspect.custom')](): string {
    return HIDDEN;
  }
}

export function toData(value: Value = NULL): Declared.Data {
  if (value.kind === 'unknown') return UNKNOWN;
  if (value.marks) return new Secret(value);
  if (isSequence(value)) return value.items.map((item) => toData(item));
  if (isMapping(value)) return Object.fromEntries(Array.from(value.entries, ([key, part]) => [key, toData(part)]));
  if (value.kind !== 'number') return value.kind === 'null' ? null : value.value;
  const text = formatNumber(value.value);
  return /^-?\d+$/.test(text) && !Number.isSafeInteger(Number(text)) ? text : Number(text);
}

/** A secret of one project stays hidden in the next. */
export function fromData(data: unknown, name: string): Value {
  if (data instanceof Secret) return mark(unmarkDeep(hidden.get(data)!), INFERRED);
  if (Array.isArray(data)) return tupleValue(data.map((item) => fromData(item, name)));
  if (data === null || typeof data === 'string' || typeof data === 'boolean') return fromJson(data);
  if (Number.isFinite(data)) return numberValue(parseNumber(String(data))!);
  if (Object.prototype.toString.call(data) !== '[object Object]')
    fail('Invalid variable', `var.${name} holds something that is neither JSON nor a Secret.`);
  const given = Object.entries(data as object).filter(([, part]) => part !== undefined);
  return objectValue(given.map(([key, part]) => [normalizeText(key), fromData(part, name)]));
}
