import type { Numeric } from './big-float';
import { formatNumber, isDouble, parseNumber } from './number';
import { sortedByKey } from './order';
import { distinctInSetOrder } from './set-order';
import {
  BOOL,
  DYNAMIC,
  NUMBER,
  STRING,
  elementType,
  listOf,
  mapOf,
  objectOf,
  setOf,
  tupleOf,
  type CollectionType,
  type Type,
} from './types';

/** A bit set of the marks below. */
export type Marks = number;
/** Sensitive, and Terraform would say so too. */
export const DECLARED = 1;
/** Sensitive by our rules alone. It hides a value, but is never the cause of an error. */
export const INFERRED = 2;
/** May reach no plan and no state. */
export const EPHEMERAL = 4;
export const SENSITIVE = DECLARED | INFERRED;
const ALL_MARKS = SENSITIVE | EPHEMERAL;
const HOLDS_UNKNOWN = 8;
const HOLDS_DOUBLE = 16;

/** The attribute that an unknown comes from. */
export interface Origin {
  /** Such as `aws_iam_role.app.arn`, or `timestamp()`. */
  readonly name: string;
  /** It stems from an object that the apply creates, so the same text may then stand for another thing. */
  readonly fresh: boolean;
}

interface Common<Kind extends string> {
  readonly kind: Kind;
  readonly marks: Marks;
  /** The marks and unknowns at any depth, so that asking costs nothing. Read it through the functions below. */
  readonly summary: number;
  /** Read it through typeOf: a tuple's or object's type is worked out on demand. */
  cachedType: Type | undefined;
}

/** Kept with each collection, so that asking costs nothing. Read them through sizeOf and depthOf. */
interface Extent {
  readonly size: number;
  readonly depth: number;
}

type NullValue = Common<'null'>;
export type UnknownValue = Common<'unknown'> & {
  readonly origin: Origin | undefined;
  /** The attribute that it is. What is only made from that attribute has the origin, and not this. */
  readonly sameAs?: { readonly address: string; readonly attribute: string } | undefined;
  /** What the way that it is made rules out. Modules test for these two in `count`. */
  readonly cannotBe?: 'null' | 'null or empty';
};
export type StringValue = Common<'string'> & { readonly value: string };
export type NumberValue = Common<'number'> & { readonly value: Numeric };
type BoolValue = Common<'bool'> & { readonly value: boolean };
export type Sequence = Common<'list' | 'set' | 'tuple'> & Extent & { readonly items: readonly Value[] };
/** Entries are sorted by key. */
export type Mapping = Common<'map' | 'object'> & Extent & { readonly entries: ReadonlyMap<string, Value> };
export type Value = NullValue | UnknownValue | StringValue | NumberValue | BoolValue | Sequence | Mapping;

export type Entries = Iterable<readonly [string, Value]>;

export const NULL: NullValue = { kind: 'null', marks: 0, summary: 0, cachedType: DYNAMIC };

export function nullValue(type: Type): NullValue {
  return type === DYNAMIC ? NULL : { kind: 'null', marks: 0, summary: 0, cachedType: type };
}

export function unknownValue(type: Type = DYNAMIC, origin?: Origin): UnknownValue {
  return { kind: 'unknown', marks: 0, summary: HOLDS_UNKNOWN, cachedType: type, origin };
}

const MAY_COMBINE = /[\u0300-\uffff]/;

/** Text is kept in NFC, so that two spellings of one letter are equal. Keys from outside need the same. */
export function normalizeText(text: string): string {
  return MAY_COMBINE.test(text) ? text.normalize('NFC') : text;
}

export function stringValue(text: string): StringValue {
  return { kind: 'string', marks: 0, summary: 0, cachedType: STRING, value: normalizeText(text) };
}

/** A JavaScript number that is not a safe integer goes through `fromDouble` first. */
export function numberValue(value: Numeric): NumberValue {
  return { kind: 'number', marks: 0, summary: isDouble(value) ? HOLDS_DOUBLE : 0, cachedType: NUMBER, value };
}

export const TRUE: BoolValue = { kind: 'bool', marks: 0, summary: 0, cachedType: BOOL, value: true };
export const FALSE: BoolValue = { ...TRUE, value: false };
export const boolValue = (value: boolean): BoolValue => (value ? TRUE : FALSE);

export const CHARACTERS_IN_A_PART = 16;

/** How many parts a walk through the value meets. Text counts by its length. */
export const sizeOf = (value: Value): number =>
  value.kind === 'string'
    ? Math.ceil(value.value.length / CHARACTERS_IN_A_PART) || 1
    : ((value as Partial<Extent>).size ?? 1);

export const depthOf = (value: Value): number => (value as Partial<Extent>).depth ?? 0;

function measure(children: readonly Value[] | ReadonlyMap<string, Value>): Extent & { summary: number } {
  let summary = 0;
  let size = 1;
  let deepest = 0;
  children.forEach((child) => {
    summary |= child.summary;
    const { kind } = child;
    if (kind === 'string') size += Math.ceil(child.value.length / CHARACTERS_IN_A_PART) || 1;
    else if (kind === 'null' || kind === 'number' || kind === 'bool' || kind === 'unknown') size++;
    else {
      size += child.size;
      if (child.depth > deepest) deepest = child.depth;
    }
  });
  return { summary, size, depth: deepest + 1 };
}

function sequence(kind: Sequence['kind'], cachedType: Type | undefined, items: readonly Value[]): Sequence {
  const { summary, size, depth } = measure(items);
  return { kind, marks: 0, summary, cachedType, size, depth, items };
}

function mapping(kind: Mapping['kind'], cachedType: Type | undefined, entries: ReadonlyMap<string, Value>): Mapping {
  const { summary, size, depth } = measure(entries);
  return { kind, marks: 0, summary, cachedType, size, depth, entries };
}

export const tupleValue = (items: readonly Value[]): Sequence => sequence('tuple', undefined, items);

/** The items must have the element type already. */
export const listValue = (element: Type, items: readonly Value[]): Sequence => sequence('list', listOf(element), items);

/** An element has no path of its own, so the marks of all elements go to the set. */
export function setValue(element: Type, elements: readonly Value[]): Sequence {
  const marks = measure(elements).summary & ALL_MARKS;
  const items = distinctInSetOrder(
    elements.map((item) => unmarkDeep(item)),
    isWhollyKnown,
  );
  return mark(sequence('set', setOf(element), items), marks);
}

/** A tuple has no use for the element type. */
export function sequenceValue(kind: Sequence['kind'], element: Type, items: readonly Value[]): Sequence {
  if (kind === 'tuple') return tupleValue(items);
  return kind === 'set' ? setValue(element, items) : listValue(element, items);
}

export const objectValue = (given: Entries): Mapping => mapping('object', undefined, sortedByKey(given));

/** For entries that are in order already, such as those made from an object type's attributes. */
export const objectInOrder = (entries: ReadonlyMap<string, Value>): Mapping => mapping('object', undefined, entries);

/** The values must have the element type already. */
export const mapValue = (element: Type, given: Entries): Mapping => mapping('map', mapOf(element), sortedByKey(given));

export const emptyCollection = ({ kind, element }: CollectionType): Value =>
  kind === 'map' ? mapValue(element, []) : sequenceValue(kind, element, []);

/** A list, set or map always has its type at hand, so this never works out that of a tuple or object. */
export const elementTypeOf = (value: Value): Type => elementType(value.cachedType ?? DYNAMIC);

export function typeOf(value: Value): Type {
  return (value.cachedType ??= isMapping(value)
    ? objectOf(Array.from(value.entries, ([name, each]) => [name, typeOf(each)]))
    : tupleOf((value as Sequence).items.map(typeOf)));
}

export function isSequence(value: Value): value is Sequence {
  return value.kind === 'list' || value.kind === 'set' || value.kind === 'tuple';
}

export function isMapping(value: Value): value is Mapping {
  return value.kind === 'map' || value.kind === 'object';
}

export function childrenOf(value: Value): Iterable<Value> {
  return isSequence(value) ? value.items : isMapping(value) ? value.entries.values() : [];
}

/** The children, each with its key or index. */
export function entriesOf(value: Value): Iterable<readonly [string | number, Value]> {
  return isSequence(value) ? value.items.entries() : isMapping(value) ? value.entries : [];
}

interface LoopEntry {
  readonly key: Value;
  readonly value: Value;
}

/** What a loop goes through: each child, with its key as a value. An element of a set is its own key. */
export function loopEntries(collection: Sequence | Mapping): LoopEntry[] {
  if (isSequence(collection))
    return collection.items.map((item, index) => ({
      key: collection.kind === 'set' ? item : numberValue(index),
      value: item,
    }));
  const entries: LoopEntry[] = [];
  collection.entries.forEach((value, key) => entries.push({ key: stringValue(key), value }));
  return entries;
}

/** The same kind of value with each child replaced. In a list, set or map, a child must keep its type. */
export function mapChildren(value: Value, change: (child: Value, key: string | number) => Value): Value {
  if (!isSequence(value) && !isMapping(value)) return value;
  const element = elementTypeOf(value);
  if (isSequence(value)) {
    const items = value.items.map(change);
    return mark(sequenceValue(value.kind, element, items), value.marks);
  }
  const entries = new Map<string, Value>();
  value.entries.forEach((child, key) => entries.set(key, change(child, key)));
  return mark(mapping(value.kind, value.kind === 'map' ? value.cachedType : undefined, entries), value.marks);
}

export const isWhollyKnown = (value: Value): boolean => (value.summary & HOLDS_UNKNOWN) === 0;

/** The marks of the value and of all that it holds. */
export const deepMarks = (value: Value): Marks => value.summary & ALL_MARKS;

export const isSensitive = (value: Value): boolean => (value.marks & SENSITIVE) !== 0;

export const holdsSensitive = (value: Value): boolean => (value.summary & SENSITIVE) !== 0;

export function mark<V extends Value>(value: V, marks: Marks): V {
  if ((value.marks | marks) === value.marks) return value;
  return { ...value, marks: value.marks | marks, summary: value.summary | marks };
}

/** Takes marks off the value itself, and leaves those of its children. */
export function unmark<V extends Value>(value: V, marks: Marks = ALL_MARKS): V {
  if ((value.marks & marks) === 0) return value;
  const kept = value.marks & ~marks;
  const inner = (value.summary & ~ALL_MARKS) | measure([...childrenOf(value)]).summary;
  return { ...value, marks: kept, summary: kept | inner };
}

/** The kind of the value's type, without the cost of working out a tuple's or object's type. */
export function kindOf(value: Value): Type['kind'] {
  return value.kind === 'null' || value.kind === 'unknown' ? typeOf(value).kind : value.kind;
}

/** Whether it is a sequence, or of a type that may turn out to be one. */
export const mayBeSequence = (value: Value): boolean => ['list', 'set', 'tuple', 'dynamic'].includes(kindOf(value));

export function unmarkDeep(value: Value): Value {
  return deepMarks(value) ? unmark(mapChildren(value, unmarkDeep)) : value;
}

/** With each number as its text gives it, so that what follows from it is the same once it is read from the state. */
export function asStored(value: Value): Value {
  if (!(value.summary & HOLDS_DOUBLE)) return value;
  if (value.kind !== 'number') return mapChildren(value, asStored);
  return mark(numberValue(parseNumber(formatNumber(value.value))!), value.marks);
}

/** The origin of an unknown within the values. A fresh one wins, because apply must not skip what follows from it. */
export function originOf(values: Iterable<Value>): Origin | undefined {
  let found: Origin | undefined;
  for (const value of values) {
    if (isWhollyKnown(value)) continue;
    const origin = value.kind === 'unknown' ? value.origin : originOf(childrenOf(value));
    if (origin?.fresh) return origin;
    found ??= origin;
  }
  return found;
}

/** An unknown that is sure not to be null. */
export const unknownResult = (type: Type, sources: Iterable<Value>, hasText = false): UnknownValue => ({
  ...unknownFrom(type, sources),
  cannotBe: hasText ? 'null or empty' : 'null',
});

/** The unknown result of working on values that are not all known. The caller adds the marks. */
export function unknownFrom(type: Type, sources: Iterable<Value>): UnknownValue {
  return unknownValue(type, originOf(sources));
}

export function unknownAsNull(value: Value): Value {
  if (isWhollyKnown(value)) return value;
  return value.kind === 'unknown' ? mark(nullValue(typeOf(value)), value.marks) : mapChildren(value, unknownAsNull);
}
