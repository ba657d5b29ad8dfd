// The types of `tsiac/provider`: the part of the built-in providers' API that is promised to users.

/** `always`: has a value when planned. `eventually`: has one once created. `maybe`: may be undefined. */
type Presence = 'always' | 'eventually' | 'maybe';
type Awaitable<T> = T | Promise<T>;

interface AnyField {
  /** These two only carry types, and have no value. */
  readonly plain: unknown;
  readonly presence: Presence;
}
type Fields = Readonly<Record<string, AnyField>>;
type Name<F extends Fields> = keyof F & string;

interface Field<T, P extends Presence> extends AnyField {
  readonly plain: T;
  readonly presence: P;
  required(): Field<T, 'always'>;
  optional(): Field<T, P>;
  /** Optional, with the value that an absent argument means. */
  default(plain: T): Field<T, 'always'>;
  /** Set by the provider. A type with an `update` must say when: once, on any change, or when these arguments change. */
  computed(
    changesWith?: 'fixed' | 'any change' | readonly string[],
  ): Field<T, P extends 'always' ? 'always' : 'eventually'>;
  sensitive(): Field<T, P>;
  /** Handed to `create` and `update`, and stored nowhere. */
  writeOnly(): Field<T, P>;
  forcesReplacement(): Field<T, P>;
  /** Two values for which this holds are no change. `rule` tells the user why. */
  equivalentWhen(rule: string, holds: (a: T, b: T) => boolean): Field<T, P>;
  /** `fault` gives a phrase such as "must be at most 64 characters long". It must not quote the value. */
  check(fault: (value: T) => string | undefined): Field<T, P>;
  oneOf<const Choice extends T>(...choices: Choice[]): Field<Choice, P>;
}

type Shape<F extends Fields, Present extends Presence> = {
  [Key in keyof F]: F[Key]['presence'] extends Present ? F[Key]['plain'] : F[Key]['plain'] | undefined;
};
/** Before the object exists: null and unknown are both `undefined`. */
export type Planned<F extends Fields> = Shape<F, 'always'>;
/** As it is in state, with what was computed. */
export type Stored<F extends Fields> = Shape<F, 'always' | 'eventually'>;

type Loose<T> = T extends readonly (infer Item)[]
  ? readonly Loose<Item>[]
  : T extends string
    ? string
    : T extends object
      ? { [Key in keyof T]?: Loose<T[Key]> | undefined }
      : T;
/** What a provider reports. A key that is left out keeps its value; `undefined` means the default, or null. */
export type Found<F extends Fields> = { [Key in keyof F]?: Loose<F[Key]['plain']> | undefined };

export function string(): Field<string, 'maybe'>;
export function number(): Field<number, 'maybe'>;
export function integer(): Field<number, 'maybe'>;
export function bool(): Field<boolean, 'maybe'>;
export function list<E extends AnyField>(element: E): Field<E['plain'][], 'maybe'>;
export function set<E extends AnyField>(element: E): Field<E['plain'][], 'maybe'>;
export function map<E extends AnyField>(element: E): Field<Record<string, E['plain']>, 'maybe'>;
/** An object type, as in `list(object({...}))`. Its fields give their types, and a sensitive one hides it all. */
export function object<F extends Fields>(fields: F): Field<Planned<F>, 'maybe'>;
/** At most one block: an object to the provider, and a list in expressions and state. */
export function block<F extends Fields>(fields: F): Field<Planned<F>, 'maybe'>;
/** Any number of blocks. */
export function blocks<F extends Fields>(fields: F, nesting?: 'list' | 'set'): Field<Planned<F>[], 'always'>;

/** A failure with a message for the user. `path` names the argument to point at, such as `['title']`. */
export class ProviderError extends Error {
  constructor(summary: string, detail: string, path?: readonly (string | number)[]);
}

/** Each inner list is one group of arguments. */
interface Rules<F extends Fields> {
  readonly exactlyOneOf?: readonly (readonly Name<F>[])[];
  readonly atMostOneOf?: readonly (readonly Name<F>[])[];
}

interface Operation<F extends Fields> {
  /** Unique to the operation: a request token, where the service takes one. */
  readonly token: string;
  /** Whether the update changes any of these. In a create, all have changed. */
  changed(...names: Name<F>[]): boolean;
  /** Records what has taken effect so far, in case the rest fails: a new object's ID, or one part of an update. */
  save(values: Found<F>): Promise<void>;
}

declare const made: unique symbol;
/** These three are opaque. A type can be listed only in a provider that gives the context it takes. */
export interface ResourceType<Context = unknown> {
  readonly [made]: (context: Context) => 'resource';
}
export interface DataSource<Context = unknown> {
  readonly [made]: (context: Context) => 'data source';
}
export interface Provider {
  readonly [made]: 'provider';
}

export function resource<F extends Fields, Context = unknown>(
  definition: Rules<F> & {
    readonly schema: F;
    /** Only what was unknown is taken from the result: a value that the plan showed stands. */
    create(planned: Planned<F>, context: Context, operation: Operation<F>): Awaitable<Found<F>>;
    /** Gives `undefined` if the object is gone. */
    read?(prior: Stored<F>, context: Context): Awaitable<Found<F> | undefined>;
    /** Without it, an argument that does not force replacement is only recorded. */
    update?(planned: Planned<F>, prior: Stored<F>, context: Context, operation: Operation<F>): Awaitable<Found<F>>;
    delete?(prior: Stored<F>, context: Context): Awaitable<void>;
    /** Gives what `read` needs to find the object. */
    import?(id: string, context: Context): Awaitable<Found<F>>;
  },
): ResourceType<Context>;

export function dataSource<F extends Fields, Context = unknown>(
  definition: Rules<F> & {
    readonly schema: F;
    read(config: Planned<F>, context: Context): Awaitable<Found<F>>;
  },
): DataSource<Context>;

export function provider<F extends Fields, Context = unknown>(
  definition: Rules<F> & {
    readonly schema?: F;
    readonly resources?: Readonly<Record<string, () => Awaitable<ResourceType<Context>>>>;
    readonly dataSources?: Readonly<Record<string, () => Awaitable<DataSource<Context>>>>;
    /** Runs once for each provider block. Its function gives the context for one call; `signal` asks that to stop. */
    connect?(config: Planned<F>): Promise<(call: { readonly signal: AbortSignal }) => Context>;
  },
): Provider;

// Without this, a declaration file exports all that it declares.
export {};
