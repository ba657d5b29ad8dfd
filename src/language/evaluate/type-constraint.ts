import { fail } from '../syntax/diagnostics';
import { asNative, keywordOf } from '../syntax/static';
import { didYouMean } from '../syntax/suggest';
import type { Expression, ExpressionOf } from '../syntax/tree';
import { convert } from '../values/convert';
import { onceForEach } from '../values/identity';
import { BOOL, DYNAMIC, NUMBER, STRING, objectOf, tupleOf, type Type } from '../values/types';
import { isMapping, isSequence, mark, objectValue, tupleValue, type Value } from '../values/value';
import { evaluate } from './evaluate';
import { explaining } from './faults';
import { constantScope } from './scope';

export interface TypeConstraint {
  readonly type: Type;
  /** Absent when no attribute at any depth has a default. */
  readonly defaults?: Defaults | undefined;
}

interface Defaults {
  /** For the attributes of this object that are absent or null. */
  readonly values?: ReadonlyMap<string, Value>;
  /** The defaults further in: for every element of a collection, or by attribute name or tuple index. */
  readonly element?: Defaults;
  readonly members?: ReadonlyMap<string | number, Defaults>;
}

const KEYWORDS = new Map(Object.entries({ string: STRING, number: NUMBER, bool: BOOL, any: DYNAMIC }));
const EXAMPLES = new Map(
  Object.entries({
    list: 'list(string)',
    set: 'set(string)',
    map: 'map(string)',
    tuple: 'tuple([string, number])',
    object: 'object({ name = string })',
  }),
);

/** Throws a DiagnosticError. */
export function readTypeConstraint(given: Expression): TypeConstraint {
  const expression = asNative(given);
  const kind = keywordOf(expression);
  return kind === 'list' || kind === 'map' ? { type: { kind, element: DYNAMIC } } : read(expression);
}

function refuse(detail: string, { range }: Expression): never {
  fail('Invalid type', detail, range);
}

function read(expression: Expression): TypeConstraint {
  if (expression.kind === 'string') {
    const modern = EXAMPLES.get(expression.value) ?? (KEYWORDS.has(expression.value) ? expression.value : 'string');
    refuse(`Quoted types were removed in Terraform 0.12. Write the type without quotes, as in ${modern}.`, expression);
  }
  const name = expression.kind === 'call' ? expression.name : keywordOf(expression);
  if (name === undefined) refuse('A type is required here, such as string or list(number).', expression);
  const simple = KEYWORDS.get(name);
  if (simple)
    return expression.kind === 'call' ? refuse(`The type ${name} takes no arguments.`, expression) : { type: simple };
  if (name === 'optional') refuse('optional() may stand only as the type of an attribute in object().', expression);
  const example = EXAMPLES.get(name);
  if (!example) {
    refuse(
      `There is no type named "${name}".${didYouMean(name, [...KEYWORDS.keys(), ...EXAMPLES.keys()])}`,
      expression,
    );
  }
  const argument = expression.kind === 'call' && expression.args.length === 1 ? expression.args[0] : undefined;
  if (argument && (name === 'list' || name === 'set' || name === 'map')) {
    const { type, defaults } = read(argument);
    return { type: { kind: name, element: type }, defaults: defaults && { element: defaults } };
  }
  if (name === 'tuple' && argument?.kind === 'tuple') return readTuple(argument);
  if (name === 'object' && argument?.kind === 'object') return readObject(argument);
  return refuse(`The type ${name} takes one argument, as in ${example}.`, expression);
}

function readTuple({ items }: ExpressionOf<'tuple'>): TypeConstraint {
  const elements = items.map(read);
  const members = new Map(elements.flatMap(({ defaults }, index) => (defaults ? [[index, defaults] as const] : [])));
  return { type: tupleOf(elements.map(({ type }) => type)), defaults: members.size > 0 ? { members } : undefined };
}

function readObject({ items }: ExpressionOf<'object'>): TypeConstraint {
  const attributes = new Map<string, Type>();
  const optional = new Set<string>();
  const values = new Map<string, Value>();
  const members = new Map<string, Defaults>();
  for (const { key, value } of items) {
    if (key.kind !== 'string') refuse('The name of an attribute is required here.', key);
    const name = key.value;
    if (attributes.has(name)) refuse(`The attribute "${name}" is declared twice. Remove one of the two.`, key);
    const isOptional = value.kind === 'call' && value.name === 'optional';
    const [type, fallback, extra] = isOptional ? value.args : [value];
    if (!type || extra) refuse('optional() takes a type and perhaps a default, as in optional(number, 1).', value);
    const constraint = read(type);
    attributes.set(name, constraint.type);
    if (isOptional) optional.add(name);
    if (constraint.defaults) members.set(name, constraint.defaults);
    if (!fallback) continue;
    const conformed = (): Value => conform(evaluate(fallback, constantScope), constraint);
    values.set(name, explaining('Invalid default', 'The default', fallback.range, conformed));
  }
  const defaults = values.size + members.size > 0 ? { values, members } : undefined;
  return { type: objectOf(attributes, optional.size > 0 ? optional : undefined), defaults };
}

/** Fills in the defaults, then converts. Throws a ValueError. */
export const conform = onceForEach((value, { type, defaults }: TypeConstraint) =>
  convert(withDefaults(value, defaults), type),
);

/** Collections become tuples and objects, since their elements may now differ in type. Conversion restores them. */
function withDefaults(value: Value, defaults: Defaults | undefined): Value {
  if (!defaults) return value;
  const inner = (child: Value, key: string | number): Value =>
    withDefaults(child, defaults.element ?? defaults.members?.get(key));
  if (isSequence(value)) return mark(tupleValue(value.items.map(inner)), value.marks);
  if (!isMapping(value)) return value;
  const entries = new Map(Array.from(value.entries, ([key, child]) => [key, inner(child, key)]));
  for (const [name, fallback] of defaults.values ?? []) {
    if ((entries.get(name)?.kind ?? 'null') === 'null') entries.set(name, fallback);
  }
  return mark(objectValue(entries), value.marks);
}
