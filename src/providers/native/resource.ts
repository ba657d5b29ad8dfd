// Adapts a resource type that is written against plain objects to the engine's contract.
import { sameValue } from '../../language/values/equal';
import { fromTypedJson } from '../../language/values/json';
import type { JsonObject } from '../../language/values/json-text';
import { childAt, type Path } from '../../language/values/path';
import {
  isWhollyKnown,
  mapChildren,
  nullValue,
  objectInOrder,
  typeOf,
  unmarkDeep,
  type Value,
} from '../../language/values/value';
import {
  ProviderError,
  WITHOUT_RULES,
  type Adoption,
  type ApplyRequest,
  type Call,
  type Intent,
  type JudgedEquivalent,
  type Occupant,
  type PlanAnswer,
  type PlanRequest,
  type Problem,
  type RemoteObject,
  type ResourceType,
} from '../provider';
import type { PlainObject, Schema } from '../schema';
import { Draft } from './draft';
import { comparisonFor, keepEquivalentObject } from './equivalence';
import { schemaFrom, type Fields, type Found, type Planned, type Stored } from './fields';
import { forgetOutdated, mergeAttributes, replacementPaths } from './merge';
import { absentValue, fromPlainObject, toPlain, toPlainObject } from './plain';
import { contextFor } from './provider';
import { validateConfig, type Rules } from './validate';

type Awaitable<T> = T | Promise<T>;

/** Notes that are stored beside the object, for the type to read and edit. They may be missing at any time. */
export interface Notes {
  readonly memo: JsonObject;
  /** In a refresh, takes each difference that the read itself leaves out, for `why` to list. */
  readonly judged?: JudgedEquivalent[];
}

export interface Operation<F extends Fields> extends Notes, Intent {
  /** Whether the update changes any of these. In a create, all have changed. */
  changed(...names: (keyof F & string)[]): boolean;
  /** Records what has taken effect so far, in case the rest fails: a new object's ID, or one part of an update. */
  save(values: Found<F>): Promise<void>;
  /** One part of an update: does the work if any of these changed, and then saves them as planned. */
  step(names: readonly (keyof F & string)[], work: () => Promise<unknown>): Promise<void>;
  /** Whether the plan holds an unknown for the result to fill in. */
  readonly leavesUnknowns: boolean;
}

export interface ResourceDefinition<F extends Fields, Context> extends Rules<keyof F & string> {
  readonly schema: F;
  /** The official provider's schema version. */
  readonly version?: number;
  readonly emptyIsAbsent?: boolean;

  /** For what `Rules` cannot say. Any value may be unknown here, which gives `undefined`. */
  validate?(config: Partial<Planned<F>>): readonly Problem[];
  /** Reads attributes stored under an older version. Gives nothing for a version that it does not know. */
  upgrade?(attributes: JsonObject, version: number): JsonObject | undefined;
  /** Runs after the schema's rules, and before computed attributes follow the arguments that changed. */
  plan?(draft: Draft<F>, context: Context, notes: Notes): Awaitable<void>;
  /** Only what was unknown is taken from the result: a value that the plan showed stands. */
  create(planned: Planned<F>, context: Context, operation: Operation<F>): Awaitable<Found<F>>;
  /** Gives nothing if the object is gone. */
  read?(prior: Stored<F>, context: Context, notes: Notes): Awaitable<Found<F> | undefined>;
  /** Without it, an argument that does not force replacement is only recorded. */
  update?(planned: Planned<F>, prior: Stored<F>, context: Context, operation: Operation<F>): Awaitable<Found<F>>;
  delete?(prior: Stored<F>, context: Context, operation: Operation<F>): Awaitable<void>;
  /** Gives what `read` needs to find the object. */
  import?(id: string, context: Context): Awaitable<Found<F>>;
  /** Like `import`, for a create that was never answered. Without it, a type that lives outside cannot tell. */
  adopt?(planned: Planned<F>, context: Context, intent: Intent): Awaitable<Adoption<Found<F>>>;
  /** Looks for an object that has the planned name. Nothing if it cannot tell. */
  occupant?(planned: Planned<F>, context: Context): Promise<Occupant | 'absent' | undefined>;
}

type AnyDefinition = ResourceDefinition<Fields, unknown>;

function fillUnknowns(planned: Value, found: Value | undefined): Value {
  if (isWhollyKnown(planned)) return planned;
  if (planned.kind === 'unknown') return found ?? nullValue(typeOf(planned));
  // An element of a set has no place by which to find its counterpart.
  if (planned.kind === 'set' && found) return found;
  return mapChildren(planned, (child, key) => fillUnknowns(child, found && childAt(found, key)));
}

const notesOf = (object: RemoteObject | undefined): Notes => ({ memo: { ...object?.memo } });

function requireChangesWith(schema: Schema): void {
  for (const [name, { computed, changesWith, nested }] of schema.attributes) {
    if (computed && !changesWith) throw new TypeError(`The computed attribute ${name} must say what it changes with.`);
    if (nested) requireChangesWith(nested.schema);
  }
}

function restore(definition: AnyDefinition, schema: Schema, stored: JsonObject, version: number): RemoteObject {
  const current = definition.version ?? 0;
  const attributes = version === current ? stored : definition.upgrade?.(stored, version);
  if (!attributes) {
    const remedy = version > current ? 'Upgrade tsiac.' : 'Run `terraform apply -refresh-only` once to upgrade it.';
    const detail = `The state holds schema version ${version} of this type, and tsiac knows ${current}. ${remedy}`;
    throw new ProviderError('Unknown schema version', detail);
  }
  const unknownNames = Object.keys(attributes).filter((name) => !schema.type.attributes.has(name));
  const foreign = unknownNames[0]
    ? Object.fromEntries(unknownNames.map((name) => [name, attributes[name]!]))
    : undefined;
  const value = fromTypedJson(attributes, schema.type);
  const isAbsentBlock = (child: Value, name: string | number): boolean =>
    child.kind === 'null' && Boolean(schema.attributes.get(name as string)!.nested);
  if (!schema.markable.some(([name]) => isAbsentBlock(childAt(value, name)!, name))) return { value, foreign };
  const filled = mapChildren(value, (child, name) =>
    isAbsentBlock(child, name) ? absentValue(schema.attributes.get(name as string)!) : child,
  );
  return { value: filled, foreign };
}

async function plan(definition: AnyDefinition, schema: Schema, request: PlanRequest, call: Call): Promise<PlanAnswer> {
  const { prior, config, renewed } = request;
  const how = comparisonFor(schema, prior?.value ?? config, definition.emptyIsAbsent ?? false, prior?.memo);
  const merge = { how, configured: [] as string[], wasConfigured: new Set(prior?.configured) };
  const entries = mergeAttributes(schema, prior?.value, config, [], merge);
  const replaceBecause: Path[] = [];
  const notes = notesOf(prior);
  if (definition.plan) {
    const draft = new Draft(schema, request, entries, replaceBecause);
    await definition.plan(draft, contextFor(call, 'plan', toPlainObject(config, schema)), notes);
  }
  const isChanged = prior && forgetOutdated(schema, prior.value, config, entries, renewed);
  // Most objects stay as they are, and a plan then keeps one value for each, and not two.
  let isKept = prior !== undefined;
  entries.forEach((part, name) => (isKept &&= part === childAt(prior!.value, name)));
  const value = isKept ? prior!.value : objectInOrder(entries);
  if (isChanged) replaceBecause.push(...replacementPaths(schema, prior.value, value, []));

  const { foreign, identity } = prior ?? {};
  const planned = { value, foreign, memo: notes.memo, configured: merge.configured, private: prior?.private, identity };
  return { planned, replaceBecause, equivalences: how.judged };
}

async function apply(
  definition: AnyDefinition,
  schema: Schema,
  { prior, planned, config, renewed, intent, save }: ApplyRequest,
  call: Call,
): Promise<RemoteObject | undefined> {
  const { memo } = notesOf(planned ?? prior);
  let saved = (prior ?? planned)!;
  const operation: Operation<Fields> = {
    token: intent.token,
    time: intent.time,
    wasFree: intent.wasFree,
    memo,
    changed: (...names) =>
      !prior ||
      !planned ||
      names.some(
        (name) => renewed.includes(name) || !sameValue(childAt(prior.value, name)!, childAt(planned.value, name)!),
      ),
    save: (found) => save((saved = { ...saved, memo, value: fromPlainObject(found, schema, unmarkDeep(saved.value)) })),
    async step(names, work) {
      if (!operation.changed(...names)) return;
      await work();
      const values = toPlainObject(planned!.value, schema);
      await operation.save(Object.fromEntries(names.map((name) => [name, values[name]])) as Found<Fields>);
    },
    leavesUnknowns: planned !== undefined && !isWhollyKnown(planned.value),
  };
  const before = prior && toPlainObject(prior.value, schema);
  if (!planned) {
    await definition.delete?.(before!, contextFor(call, 'delete', before!), operation);
    return undefined;
  }
  const plannedValue = unmarkDeep(planned.value);
  const after: Record<string, unknown> = toPlainObject(plannedValue, schema);
  for (const [name, attribute] of schema.attributes) {
    if (attribute.writeOnly) after[name] = toPlain(childAt(config, name)!, attribute);
  }
  const found = before
    ? await definition.update?.(after, before, contextFor(call, 'update', after), operation)
    : await definition.create(after, contextFor(call, 'create', after), operation);
  // What the provider does not mention is as it was last saved, or as it was before the update.
  const fallback = toPlainObject(saved.value, schema);
  const merged = Object.fromEntries(Object.keys(after).map((name) => [name, after[name] ?? fallback[name]]));
  const result = fromPlainObject(found ?? {}, schema, fromPlainObject(merged, schema));
  return { ...planned, memo, value: fillUnknowns(plannedValue, result) };
}

export function resource<F extends Fields, Context = unknown>(typed: ResourceDefinition<F, Context>): ResourceType {
  const definition = typed as unknown as AnyDefinition;
  const schema = schemaFrom(definition.schema);
  if (definition.update) requireChangesWith(schema);
  const plain = (value: Value): PlainObject => toPlainObject(value, schema);
  const livesOutside = Boolean(definition.read ?? definition.delete);
  return {
    schema,
    version: definition.version ?? 0,
    livesOutside,

    validate: (config) => validateConfig(schema, definition, config).concat(definition.validate?.(plain(config)) ?? []),
    restore: async (attributes, version) => restore(definition, schema, attributes, version),
    plan: (request, call) => plan(definition, schema, request, call),
    apply: (request, call) => apply(definition, schema, request, call),
    async refresh(prior, call) {
      const judged: JudgedEquivalent[] = [];
      const [before, notes] = [plain(prior.value), { ...notesOf(prior), judged }];
      const found = definition.read ? await definition.read(before, contextFor(call, 'read', before), notes) : {};
      if (!found) return undefined;
      const how = { ...comparisonFor(schema, prior.value, definition.emptyIsAbsent ?? false, notes.memo), judged };
      const value = keepEquivalentObject(schema, prior.value, fromPlainObject(found, schema, prior.value), [], how);
      return { current: { ...prior, value, memo: notes.memo }, equivalences: how.judged };
    },
    import:
      definition.import &&
      (async (id, call) => ({
        value: fromPlainObject(await definition.import!(id, contextFor(call, 'read', {})), schema),
      })),
    async adopt(planned, intent, call) {
      if (!livesOutside) return 'absent';
      const values = plain(planned.value);
      const found = await definition.adopt?.(values, contextFor(call, 'read', values), intent);
      return typeof found === 'object' ? { ...planned, value: fromPlainObject(found, schema, planned.value) } : found;
    },
    occupant:
      definition.occupant &&
      (({ value }, call) => definition.occupant!(plain(value), contextFor(call, 'read', plain(value)))),
    ...WITHOUT_RULES,
  };
}
