// Holds what a user's function returns to its schema. No compiler has seen it: types are stripped, and JSON is cast.
import { formatPath, type Path } from '../../language/values/path';
import type { Type } from '../../language/values/types';
import { ProviderError } from '../provider';
import type { Attribute, PlainObject, Schema } from '../schema';

const tagOf = (plain: unknown): string => Object.prototype.toString.call(plain).slice('[object '.length, -1);

const isObject = (plain: unknown): plain is PlainObject => tagOf(plain) === 'Object';

/** Says what kind of thing it is, and never which. */
function kindOfPlain(plain: unknown): string {
  if (plain === undefined) return 'nothing';
  if (plain === null || (typeof plain === 'number' && !Number.isFinite(plain))) return String(plain);
  if (typeof plain !== 'object') return `a ${typeof plain}`;
  const tag = tagOf(plain);
  return `${/^[AEIO]/.test(tag) ? 'an' : 'a'} ${tag === 'Object' || tag === 'Array' ? tag.toLowerCase() : tag}`;
}

const mismatch = (plain: unknown, wanted: string, path: Path): string =>
  `${formatPath(path) || 'The result'} must be ${wanted}, and is ${kindOfPlain(plain)}.`;

/** A service's answer may grow, which must not stop a provider that hands it on whole. */
function faultOfMember(name: string, plain: unknown, known: Schema['attributes'], outer: Path): string | undefined {
  return known.has(name) ? faultOf(plain, known.get(name)!, [...outer, name]) : undefined;
}

function faultOfObject(plain: unknown, attributes: Schema['attributes'], path: Path): string | undefined {
  if (!isObject(plain)) return mismatch(plain, 'an object', path);
  return Object.entries(plain)
    .map(([name, member]) => faultOfMember(name, member, attributes, path))
    .find(Boolean);
}

/** The first thing in `plain` that the attribute cannot hold, as a sentence. */
function faultOf(plain: unknown, { type, nested, sensitive }: Attribute, path: Path): string | undefined {
  if (plain === undefined || plain === null) return undefined;
  if (nested?.maxItems === 1) return faultOfObject(plain, nested.schema.attributes, path);
  const part = (of: Type): Attribute => ({ type: of, sensitive: sensitive === true });
  switch (type.kind) {
    case 'string':
      return typeof plain === 'string' || Number.isFinite(plain) ? undefined : mismatch(plain, 'a string', path);
    case 'number':
      return Number.isFinite(plain) ? undefined : mismatch(plain, 'a number', path);
    case 'bool':
      return typeof plain === 'boolean' ? undefined : mismatch(plain, 'a boolean', path);
    case 'list':
    case 'set':
      if (!Array.isArray(plain)) return mismatch(plain, 'an array', path);
      return Array.from(plain, (item, index) =>
        nested
          ? faultOfObject(item, nested.schema.attributes, [...path, index])
          : faultOf(item, part(type.element), [...path, index]),
      ).find(Boolean);
    case 'map':
      if (!isObject(plain)) return mismatch(plain, 'an object', path);
      // The keys of a sensitive map are part of its secret.
      return Object.entries(plain)
        .map(([key, item]) => faultOf(item, part(type.element), [...path, sensitive ? '*' : key]))
        .find(Boolean);
    case 'object':
      return faultOfObject(plain, new Map(Array.from(type.attributes, ([name, each]) => [name, part(each)])), path);
    default:
      return undefined;
  }
}

/** Gives the answer if it fits. If not, `keep` takes the attributes that do, and then it throws. */
export async function requireFit<Answer>(
  method: string,
  answer: Answer,
  schema: Schema,
  keep?: (sound: Answer) => Promise<void>,
): Promise<Answer> {
  const sound: Record<string, unknown> = {};
  const faults = isObject(answer) ? [] : [mismatch(answer, 'an object', [])];
  for (const [name, plain] of isObject(answer) ? Object.entries(answer) : []) {
    const fault = faultOfMember(name, plain, schema.attributes, []);
    if (fault) faults.push(fault);
    else sound[name] = plain;
  }
  if (faults.length === 0) return answer;
  await keep?.(sound as Answer);
  const remedy = `Correct the provider's code or its schema.${keep ? ' The object is in the state, with the values that fit.' : ''}`;
  throw new ProviderError(`Invalid values from the provider's ${method}`, [...faults, remedy].join('\n'));
}
