import { isCollectionType, listOf, mapOf, objectOf, setOf, type ObjectType, type Type } from '../language/values/types';
import { childrenOf, emptyCollection, nullValue, type Value } from '../language/values/value';

/** What a binary says about a block or an attribute. */
export interface Documented {
  readonly description?: string;
  readonly isMarkdown?: boolean;
  readonly deprecated?: boolean;
  readonly deprecationMessage?: string;
}

/** The arguments and results of a resource type, a provider or a nested block. */
export interface Schema extends Documented {
  readonly attributes: ReadonlyMap<string, Attribute>;
  readonly type: ObjectType;
  /** It does not say which arguments a result is made from. */
  readonly isOpaque?: boolean;
  /** The attributes that are sensitive or nested, and those with something to check: most have neither. */
  readonly markable: readonly (readonly [string, Attribute])[];
  readonly checkable: readonly (readonly [string, Attribute])[];
}

export interface Nested {
  readonly schema: Schema;
  /** A `group` is a single block that is never null. */
  readonly nesting: 'single' | 'group' | 'list' | 'set' | 'map';
  /** Written as `name { ... }`, not as `name = ...`. */
  readonly isBlock: boolean;
  readonly minItems: number;
  readonly maxItems: number;
}

/**
 * `fixed`: set once, at creation. `any change`: unknown in every update. Otherwise the sibling arguments whose change
 * makes it unknown.
 */
export type ChangesWith = 'fixed' | 'any change' | readonly string[];

/** A resource's values as plain JavaScript, for the rules below that need to see more than one attribute. */
export type PlainObject = Readonly<Record<string, unknown>>;

interface Equivalence {
  /** Shown to the user, such as "same policy, reworded". */
  readonly rule: string;
  readonly holds: (a: Value, b: Value, resource: () => PlainObject) => boolean;
  /** The form in which a changed text is shown. */
  readonly canonical?: (text: string, resource: PlainObject) => string;
}

/** Two texts are equivalent if they have one canonical form. */
export const byForm = (rule: string, canonical: NonNullable<Equivalence['canonical']>): Equivalence => ({
  rule,
  canonical,
  holds: (a, b, resource) =>
    a.kind === 'string' && b.kind === 'string' && canonical(a.value, resource()) === canonical(b.value, resource()),
});

export interface Attribute extends Documented {
  readonly type: Type;
  readonly nested?: Nested;
  readonly required?: boolean;
  readonly optional?: boolean;
  readonly computed?: boolean;
  readonly sensitive?: boolean;
  /** Handed to the provider, and stored nowhere. */
  readonly writeOnly?: boolean;
  /** The arguments that it is made from, so that their sensitivity follows: path by path, or as a whole. */
  readonly derivedFrom?: { readonly names: readonly string[]; readonly byPath: boolean };
  /** A switch that only tsiac has, which hides these attributes. It is no part of the resource's value. */
  readonly conceals?: readonly string[];
  /** In a data source: it follows from the arguments alone. */
  readonly identity?: boolean;

  // The rest drives the planning of native types. A plugin plans for itself.
  readonly default?: Value;
  readonly forcesReplacement?: boolean;
  readonly changesWith?: ChangesWith;
  readonly equivalence?: Equivalence;
  /** Optional and computed, but taking it out of the configuration clears it. */
  readonly clearable?: boolean;
  /** A map in which keys that only the server set are no change. */
  readonly serverAddsKeys?: boolean;
  /** The official provider has it and we do not: accepted only while null or empty. */
  readonly unsupported?: boolean;
  /** Each gives what is wrong with a known value, as a phrase that does not quote it. */
  readonly checks?: readonly ((value: Value) => string | undefined)[];
}

export function schemaOf(attributes: Iterable<readonly [string, Attribute]>): Schema {
  const map = new Map(attributes);
  const stored = [...map].filter(([, attribute]) => !attribute.conceals);
  return {
    attributes: map,
    type: objectOf(stored.map(([name, attribute]) => [name, attribute.type])),
    markable: stored.filter(([, { sensitive, nested }]) => sensitive || nested),
    checkable: stored.filter(([, { unsupported, nested, checks }]) => unsupported || nested || checks),
  };
}

export function nestedType({ nesting, schema }: Nested): Type {
  if (nesting === 'single' || nesting === 'group') return schema.type;
  return { list: listOf, set: setOf, map: mapOf }[nesting](schema.type);
}

export const isArgument = (attribute: Attribute): boolean => Boolean(attribute.required || attribute.optional);

/** What a configuration holds for an argument that it does not mention. */
export function unsetValue({ type, nested }: Attribute): Value {
  return nested?.isBlock && isCollectionType(type) ? emptyCollection(type) : nullValue(type);
}

export function isUnset(value: Value, { nested }: Attribute): boolean {
  return (
    value.kind === 'null' || (Boolean(nested?.isBlock) && value.kind !== 'unknown' && blocksIn(value).length === 0)
  );
}

/** The objects in the value of a nested attribute or block, however it nests them. */
export const blocksIn = (value: Value): readonly Value[] =>
  value.kind === 'object' ? [value] : [...childrenOf(value)];
