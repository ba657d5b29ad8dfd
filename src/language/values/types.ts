import { sortedByKey } from './order';

interface PrimitiveType {
  readonly kind: 'string' | 'number' | 'bool';
}

/** `any` in a constraint; in a value, a null or unknown whose type is not settled. */
interface DynamicType {
  readonly kind: 'dynamic';
}

export interface CollectionType {
  readonly kind: 'list' | 'set' | 'map';
  readonly element: Type;
}

export interface TupleType {
  readonly kind: 'tuple';
  readonly elements: readonly Type[];
}

export interface ObjectType {
  readonly kind: 'object';
  /** Sorted by name. */
  readonly attributes: ReadonlyMap<string, Type>;
  /** Only in a constraint: the attributes that a value may leave out. */
  readonly optional?: ReadonlySet<string> | undefined;
}

export type Type = PrimitiveType | DynamicType | CollectionType | TupleType | ObjectType;

export const STRING: Type = { kind: 'string' };
export const NUMBER: Type = { kind: 'number' };
export const BOOL: Type = { kind: 'bool' };
export const DYNAMIC: Type = { kind: 'dynamic' };

export const listOf = (element: Type): CollectionType => ({ kind: 'list', element });
export const setOf = (element: Type): CollectionType => ({ kind: 'set', element });
export const mapOf = (element: Type): CollectionType => ({ kind: 'map', element });
export const tupleOf = (elements: readonly Type[]): TupleType => ({ kind: 'tuple', elements });

export function objectOf(attributes: Iterable<readonly [string, Type]>, optional?: ReadonlySet<string>): ObjectType {
  return { kind: 'object', attributes: sortedByKey(attributes), optional };
}

export function isPrimitiveType(type: Type): type is PrimitiveType {
  return type.kind === 'string' || type.kind === 'number' || type.kind === 'bool';
}

export function isCollectionType(type: Type): type is CollectionType {
  return type.kind === 'list' || type.kind === 'set' || type.kind === 'map';
}

export function sameType(a: Type, b: Type): boolean {
  if (a === b) return true;
  if (isCollectionType(a)) return b.kind === a.kind && sameType(a.element, b.element);
  if (a.kind === 'tuple') {
    if (b.kind !== 'tuple' || a.elements.length !== b.elements.length) return false;
    return a.elements.every((element, index) => sameType(element, b.elements[index]!));
  }
  if (a.kind === 'object') {
    if (b.kind !== 'object' || a.attributes.size !== b.attributes.size) return false;
    for (const [name, type] of a.attributes) {
      const other = b.attributes.get(name);
      if (!other || !sameType(type, other)) return false;
    }
    return true;
  }
  return a.kind === b.kind;
}

export function hasDynamic(type: Type): boolean {
  if (isCollectionType(type)) return hasDynamic(type.element);
  if (type.kind === 'tuple') return type.elements.some(hasDynamic);
  if (type.kind === 'object') return [...type.attributes.values()].some(hasDynamic);
  return type.kind === 'dynamic';
}

/** For messages, such as "list of string". It names no attribute, since a key may be a secret. */
export function describeType(type: Type): string {
  if (isCollectionType(type)) return `${type.kind} of ${describeType(type.element)}`;
  return type.kind === 'dynamic' ? 'any type' : type.kind;
}

/** The type of a list's, set's or map's elements. Of any other type, it is dynamic. */
export const elementType = (type: Type): Type => (isCollectionType(type) ? type.element : DYNAMIC);

/** The type of the child at a key. It is dynamic if the type does not tell. */
export function childType(type: Type, key: string | number): Type {
  if (type.kind === 'tuple') return type.elements[key as number] ?? DYNAMIC;
  return type.kind === 'object' ? (type.attributes.get(key as string) ?? DYNAMIC) : elementType(type);
}
