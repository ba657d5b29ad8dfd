// The schema builder. A field's TypeScript type rides along, so a resource's functions are typed by its schema.
import { BOOL, DYNAMIC, NUMBER, STRING, listOf, mapOf, setOf, type Type } from '../../language/values/types';
import type { Value } from '../../language/values/value';
import {
  type Attribute,
  byForm,
  type ChangesWith,
  type Nested,
  nestedType,
  type PlainObject,
  type Schema,
  schemaOf,
} from '../schema';
import { fromPlain, toPlain } from './plain';

/** `always`: has a value when planned. `eventually`: has one once created. `maybe`: may be undefined. */
type Presence = 'always' | 'eventually' | 'maybe';

export class Field<T, P extends Presence = Presence> {
  declare readonly plain: T;
  declare readonly presence: P;

  constructor(readonly attribute: Attribute) {}

  private with<Next extends Presence = P>(changes: Partial<Attribute>): Field<T, Next> {
    return new Field({ ...this.attribute, ...changes });
  }

  required(): Field<T, 'always'> {
    const { nested } = this.attribute;
    return this.with({ required: true, optional: false, ...(nested && { nested: { ...nested, minItems: 1 } }) });
  }

  optional(): Field<T, P> {
    return this.with({ optional: true });
  }

  /** Optional, with the value that an absent argument means. */
  default(plain: T): Field<T, 'always'> {
    return this.with({ optional: true, default: fromPlain(plain, this.attribute) });
  }

  /** A type with an `update` must say what the attribute changes with. After `optional()`, the user may set it too. */
  computed(changesWith?: ChangesWith): Field<T, P extends 'always' ? 'always' : 'eventually'> {
    return this.with({ computed: true, ...(changesWith && { changesWith }) });
  }

  sensitive(): Field<T, P> {
    return this.with({ sensitive: true });
  }

  writeOnly(): Field<T, P> {
    return this.with({ optional: true, writeOnly: true });
  }

  forcesReplacement(): Field<T, P> {
    return this.with({ forcesReplacement: true });
  }

  clearable(): Field<T, P> {
    return this.with({ clearable: true });
  }

  serverAddsKeys(): Field<T, P> {
    return this.with({ serverAddsKeys: true });
  }

  unsupported(): Field<T, P> {
    return this.with({ optional: true, unsupported: true });
  }

  identity(): Field<T, P> {
    return this.with({ identity: true });
  }

  /** Sensitive at the same paths as the named argument. */
  mirrors(name: string): Field<T, P> {
    return this.with({ derivedFrom: { names: [name], byPath: true } });
  }

  /** Sensitive as a whole if any part of the named arguments is. */
  derivedFrom(...names: string[]): Field<T, P> {
    return this.with({ derivedFrom: { names, byPath: false } });
  }

  conceals(...names: string[]): Field<T, P> {
    return this.with({ optional: true, conceals: names });
  }

  equivalentWhen(rule: string, holds: (a: T, b: T, resource: PlainObject) => boolean): Field<T, P> {
    const plain = (value: Value): T => toPlain(value, this.attribute) as T;
    return this.with({ equivalence: { rule, holds: (a, b, resource) => holds(plain(a), plain(b), resource()) } });
  }

  /** Two texts with one canonical form are equivalent, and a real change is shown in that form. */
  canonical(
    this: Field<string, P>,
    rule: string,
    form: (text: string, resource: PlainObject) => string,
  ): Field<string, P> {
    return this.with({ equivalence: byForm(rule, form) });
  }

  /** `fault` gives a phrase such as "must be at most 64 characters long". It must not quote the value. */
  check(fault: (value: T) => string | undefined): Field<T, P> {
    const onValue = (value: Value): string | undefined => fault(toPlain(value, this.attribute) as T);
    return this.with({ checks: [...(this.attribute.checks ?? []), onValue] });
  }

  oneOf<const Choice extends T>(...choices: Choice[]): Field<Choice, P> {
    const listed = choices.map((choice) => JSON.stringify(choice)).join(', ');
    const checked = this.check((value) => (choices.includes(value as Choice) ? undefined : `must be one of ${listed}`));
    return new Field(checked.attribute);
  }

  between(this: Field<number, P>, least: number, most: number): Field<number, P> {
    return this.check((value) => (value >= least && value <= most ? undefined : `must be from ${least} to ${most}`));
  }
}

export interface AnyField {
  readonly attribute: Attribute;
  readonly plain: unknown;
  readonly presence: Presence;
}
export type Fields = Readonly<Record<string, AnyField>>;

type Shape<F extends Fields, Present extends Presence> = {
  [Name in keyof F]: F[Name]['presence'] extends Present ? F[Name]['plain'] : F[Name]['plain'] | undefined;
};
/** Before the object exists: null and unknown are both `undefined`. */
export type Planned<F extends Fields> = Shape<F, 'always'>;
/** As it is in state, with what was computed. */
export type Stored<F extends Fields> = Shape<F, 'always' | 'eventually'>;

type Loose<T> = T extends Value
  ? T
  : T extends readonly (infer Item)[]
    ? readonly Loose<Item>[]
    : T extends string
      ? string
      : T extends object
        ? { [Key in keyof T]?: Loose<T[Key]> | undefined }
        : T;
/** What a provider reports. A key that is left out keeps its value; `undefined` means the default, or null. */
export type Found<F extends Fields> = { [Name in keyof F]?: Loose<F[Name]['plain']> | undefined };

export const schemaFrom = (fields: Fields): Schema =>
  schemaOf(Object.entries(fields).map(([name, field]) => [name, field.attribute]));

/** Only an attribute can be sensitive, so a sensitive part makes the whole so. */
const field = <T>(type: Type, ...parts: AnyField[]): Field<T, 'maybe'> =>
  new Field(parts.some(({ attribute }) => attribute.sensitive) ? { type, sensitive: true } : { type });

export const string = (): Field<string, 'maybe'> => field(STRING);
export const number = (): Field<number, 'maybe'> => field(NUMBER);
export const integer = (): Field<number, 'maybe'> =>
  number().check((value) => (Number.isInteger(value) ? undefined : 'must be a whole number'));
export const bool = (): Field<boolean, 'maybe'> => field(BOOL);
/** A value of any type. It stays opaque. */
export const dynamic = (): Field<Value, 'maybe'> => field(DYNAMIC);
export const list = <E extends AnyField>(element: E): Field<E['plain'][], 'maybe'> =>
  field(listOf(element.attribute.type), element);
export const set = <E extends AnyField>(element: E): Field<E['plain'][], 'maybe'> =>
  field(setOf(element.attribute.type), element);
export const map = <E extends AnyField>(element: E): Field<Record<string, E['plain']>, 'maybe'> =>
  field(mapOf(element.attribute.type), element);
/** An object type, as in `list(object({...}))`. Its fields give only their types. */
export const object = <F extends Fields>(fields: F): Field<Planned<F>, 'maybe'> =>
  field(schemaFrom(fields).type, ...Object.values(fields));

function blockField<T, P extends Presence>(fields: Fields, nesting: Nested['nesting'], maxItems: number): Field<T, P> {
  const nested: Nested = { schema: schemaFrom(fields), nesting, isBlock: true, minItems: 0, maxItems };
  return new Field({ type: nestedType(nested), nested, optional: true });
}

/** At most one block: an object to the provider, and a list in expressions and state, unless `nesting` is single. */
export const block = <F extends Fields>(
  fields: F,
  nesting: 'list' | 'set' | 'single' = 'list',
): Field<Planned<F>, 'maybe'> => blockField(fields, nesting, 1);

/** Any number of blocks. */
export const blocks = <F extends Fields>(fields: F, nesting: 'list' | 'set' = 'list'): Field<Planned<F>[], 'always'> =>
  blockField(fields, nesting, Infinity);

/** For `check`. */
export const emptyFault = (text: string): string | undefined => (text ? undefined : 'must not be empty');
