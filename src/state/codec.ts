// Between stored records and values with their marks.
import { fromJson, toJson, toTypedJson } from '../language/values/json';
import type { JsonObject } from '../language/values/json-text';
import { typeFromJson, typeToJson } from '../language/values/json-type';
import { sortedByKey } from '../language/values/order';
import { childAt, markPaths, markedPaths, type MarkedPath, type Path } from '../language/values/path';
import { DECLARED, INFERRED, mark, typeOf, type Value } from '../language/values/value';
import type { RemoteObject } from '../providers/provider';
import type { Schema } from '../providers/schema';
import { markBySchema } from '../providers/sensitivity';
import type { Annex, Contents, ObjectRecord, OutputRecord, StoredStep } from './state';

const inferredMarks = (annex: Annex | undefined): MarkedPath[] =>
  (annex?.inferred ?? []).map((path) => ({ path, marks: INFERRED }));

export function inferredPaths(value: Value): Path[] | undefined {
  const paths = markedPaths(value, INFERRED).map(({ path }) => path);
  return paths.length > 0 ? paths : undefined;
}

function stepKey(step: StoredStep): string | number {
  const key = step.type === 'get_attr' ? step.value : step.value.value;
  return typeof key === 'number' ? key : String(key);
}

/** Inferred marks are derived again as well as read, because Terraform may have dropped ours. */
export function withStoredMarks(value: Value, record: ObjectRecord, schema: Schema | undefined): Value {
  if (!record.sensitive_attributes?.[0] && !record.tsiac?.inferred) return schema ? markBySchema(schema, value) : value;
  const declared = (record.sensitive_attributes ?? []).map((steps) => ({ path: steps.map(stepKey), marks: DECLARED }));
  const marked = markPaths(value, [...declared, ...inferredMarks(record.tsiac)]);
  return schema ? markBySchema(schema, marked) : marked;
}

function storedSteps(value: Value, path: Path): StoredStep[] {
  let current = value;
  return path.map((key): StoredStep => {
    const isAttribute = current.kind === 'object';
    current = childAt(current, key)!;
    return isAttribute
      ? { type: 'get_attr', value: String(key) }
      : { type: 'index', value: { value: key, type: typeof key } };
  });
}

/** A value with what its record holds for the provider beside the attributes. */
export function storedObject(record: ObjectRecord, value: Value, foreign?: JsonObject): RemoteObject {
  const { identity, identity_schema_version: version = 0, tsiac } = record;
  return {
    value,
    foreign,
    memo: tsiac?.memo,
    configured: tsiac?.configured,
    private: record.private,
    identity: identity === undefined ? undefined : { version, value: identity },
  };
}

/** What a record holds beside what the provider gave. */
interface Standing extends Omit<Annex, 'inferred' | 'configured' | 'memo'> {
  readonly tainted?: boolean;
  readonly dependencies?: readonly string[];
  readonly createFirst?: boolean;
}

/** Without what was changed outside, which only a refresh can tell. */
export function standingOf(record: ObjectRecord): Standing & { dependencies: readonly string[] } {
  const { status, dependencies = [], create_before_destroy: createFirst = false, tsiac } = record;
  return { ...tsiac, outside: undefined, tainted: status === 'tainted', dependencies, createFirst };
}

/** The object's value must be wholly known, and carry its marks. */
export function recordOf(
  object: RemoteObject,
  type: { schema: Schema; version: number },
  standing: Standing,
): ObjectRecord {
  const { value, foreign, identity } = object;
  const attributes = toTypedJson(value, type.schema.type) as JsonObject;
  const annex: Annex = {
    inferred: inferredPaths(value),
    configured: object.configured?.length ? object.configured : undefined,
    memo: object.memo && Object.keys(object.memo).length > 0 ? object.memo : undefined,
    unfinished: standing.tainted ? standing.unfinished : undefined,
    protected: standing.protected,
    applied: standing.applied,
    accepted: standing.accepted,
    outside: standing.outside,
    fingerprint: standing.fingerprint,
  };
  return {
    status: standing.tainted ? 'tainted' : undefined,
    schema_version: type.version,
    attributes: foreign ? { ...attributes, ...foreign } : attributes,
    sensitive_attributes: markedPaths(value, DECLARED).map(({ path }) => storedSteps(value, path)),
    identity_schema_version: identity?.version ?? 0,
    identity: identity?.value,
    private: object.private,
    dependencies: standing.dependencies?.length ? standing.dependencies : undefined,
    create_before_destroy: standing.createFirst || undefined,
    tsiac: Object.values(annex).some((each) => each !== undefined) ? annex : undefined,
  };
}

/** An output that is declared sensitive has that mark on the whole value. */
export function outputValue(record: OutputRecord): Value {
  const value = markPaths(fromJson(record.value, typeFromJson(record.type)), inferredMarks(record.tsiac));
  return record.sensitive ? mark(value, DECLARED) : value;
}

export function outputRecord(value: Value): OutputRecord {
  const sensitive = (value.marks & DECLARED) !== 0 || undefined;
  const inferred = sensitive ? undefined : inferredPaths(value);
  return { value: toJson(value), type: typeToJson(typeOf(value)), sensitive, tsiac: inferred && { inferred } };
}

export function outputsOf({ outputs }: Contents): ReadonlyMap<string, Value> {
  return sortedByKey(Array.from(outputs, ([name, record]) => [name, outputValue(record)] as const));
}
