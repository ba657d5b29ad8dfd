// A saved plan: one JSON document with all that an apply needs, except ephemeral values. See docs/state.md.
import { type Diagnostic, fail, sourceFile, type SourceFile } from '../../language/syntax/diagnostics';
import { fromJson, toJson } from '../../language/values/json';
import { parseJson, printJson, type Json } from '../../language/values/json-text';
import { typeFromJson, typeToJson } from '../../language/values/json-type';
import { elementType } from '../../language/values/types';
import {
  EPHEMERAL,
  deepMarks,
  isMapping,
  isSequence,
  isWhollyKnown,
  mapValue,
  mark,
  objectValue,
  sequenceValue,
  typeOf,
  unknownValue,
  unmark,
  type Origin,
  type Value,
} from '../../language/values/value';
import { parseAddress } from '../../state/address';
import { contentsFromJson, contentsToJson, type ContentsJson } from '../../state/format';
import type { Plan } from './plan';

const FORMAT = 'tsiac plan';
const VERSION = 2;

/** The configuration as it was when the plan was made. */
export interface SavedSources {
  /** By folder. */
  readonly files: ReadonlyMap<string, readonly SourceFile[]>;
  /** The folder of each module call, by its key. */
  readonly folders: ReadonlyMap<string, string>;
}

export interface SavedPlan {
  readonly plan: Plan;
  readonly sources: SavedSources;
  readonly workspace: string;
  /** By source, the version or digest of each provider that is not built in. */
  readonly providers: Readonly<Record<string, string | undefined>>;
  /** Where the state was, and how many entries of its journal the plan took in. */
  readonly state: { readonly name: string; readonly folded: number };
  /** The ephemeral variables that were set, which an apply must be given again. */
  readonly ephemeral: readonly string[];
  /** Those of the run that made it, with no ranges, and with their secrets masked. */
  readonly warnings: readonly Diagnostic[];
}

interface ValueJson {
  readonly type: Json;
  readonly marks?: number;
  readonly known?: Json;
  readonly items?: ValueJson[];
  readonly entries?: [string, ValueJson][];
  readonly origin?: Origin | undefined;
}

function encode(value: Value): ValueJson {
  if (value.marks) return { ...encode(unmark(value)), marks: value.marks };
  const type = typeToJson(typeOf(value));
  if (isWhollyKnown(value) && !deepMarks(value)) return { type, known: toJson(value) };
  if (isSequence(value)) return { type: value.kind === 'tuple' ? 'dynamic' : type, items: value.items.map(encode) };
  if (!isMapping(value)) return { type, origin: value.kind === 'unknown' ? value.origin : undefined };
  return {
    type: value.kind === 'object' ? 'dynamic' : type,
    entries: Array.from(value.entries, ([key, part]) => [key, encode(part)]),
  };
}

function decode({ marks, ...json }: ValueJson): Value {
  if (marks) return mark(decode(json), marks);
  const type = typeFromJson(json.type);
  const element = elementType(type);
  const items = json.items?.map(decode);
  const entries = json.entries?.map(([key, part]) => [key, decode(part)] as const);
  if (items) return sequenceValue(type.kind === 'list' || type.kind === 'set' ? type.kind : 'tuple', element, items);
  if (entries) return type.kind === 'dynamic' ? objectValue(entries) : mapValue(element, entries);
  return json.known === undefined ? unknownValue(type, json.origin) : fromJson(json.known, type);
}

type Row = Record<string, unknown>;

/** Changes, outputs and drift are plain data apart from an address and these values. */
function convertRows<From, To>(
  rows: readonly object[],
  value: (from: From) => To,
  address: (from: never) => unknown,
): Row[] {
  return (rows as Row[]).map((row) => {
    const converted: Row = { ...row, ...(row.address !== undefined && { address: address(row.address as never) }) };
    for (const key of ['before', 'after', 'recorded']) if (row[key]) converted[key] = value(row[key] as From);
    return converted;
  });
}

export function printPlanFile({ plan, sources, ...rest }: SavedPlan): string {
  const rows = (given: readonly object[]): Row[] => convertRows(given, encode, ({ text }: { text: string }) => text);
  const lasting = [...plan.variables].filter(([, value]) => !(deepMarks(value) & EPHEMERAL));
  const document = {
    format: FORMAT,
    version: VERSION,
    ...rest,
    folders: [...sources.folders],
    files: Array.from(sources.files, ([folder, files]) => [folder, files.map(({ name, text }) => ({ name, text }))]),
    plan: {
      ...plan,
      changes: rows(plan.changes),
      outputs: rows(plan.outputs),
      drift: rows(plan.drift),
      start: contentsToJson(plan.start),
      variables: lasting.map(([name, value]) => [name, encode(value)]),
    },
  };
  return `${printJson(document as unknown as Json)}\n`;
}

interface Document extends Omit<SavedPlan, 'plan' | 'sources'> {
  readonly format: string;
  readonly version: number;
  readonly folders: [string, string][];
  readonly files: [string, { name: string; text: string }[]][];
  readonly plan: Record<'changes' | 'outputs' | 'drift', Row[]> & {
    start: ContentsJson;
    variables: [string, ValueJson][];
  };
}

function decodeDocument({ format, version, plan, files, folders, ...rest }: Document): SavedPlan {
  const rows = (given: readonly Row[]): Row[] => convertRows(given, decode, parseAddress);
  const decoded = {
    ...plan,
    changes: rows(plan.changes),
    outputs: rows(plan.outputs),
    drift: rows(plan.drift),
    start: contentsFromJson(plan.start),
    variables: new Map(plan.variables.map(([name, value]) => [name, decode(value)])),
  };
  const sources = files.map(
    ([folder, each]) => [folder, each.map(({ name, text }) => sourceFile(name, text))] as const,
  );
  return { ...rest, plan: decoded as unknown as Plan, sources: { files: new Map(sources), folders: new Map(folders) } };
}

export function parsePlanFile(name: string, text: string): SavedPlan {
  let fault = text.startsWith('PK')
    ? "it is Terraform's, which only Terraform reads"
    : 'it is not a plan, or is damaged';
  try {
    const document = parseJson(text) as unknown as Document;
    if (document.format === FORMAT && document.version === VERSION) return decodeDocument(document);
    if (document.format === FORMAT) fault = 'another version of tsiac made it';
  } catch {
    // The parser's own message may quote a secret.
  }
  fail('Cannot read the plan', `${name} cannot be used: ${fault}. Make it again with tsiac plan -out.`);
}
