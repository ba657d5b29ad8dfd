// Terraform's state format, version 4.
import { ifPossible } from '../if-possible';
import { ValueError } from '../language/values/error';
import { isJsonObject, parseJson, printJson, type Json } from '../language/values/json-text';
import { compareText, sortedByKey } from '../language/values/order';
import { cached } from '../maps';
import type { Mode } from '../providers/provider';
import {
  addressOf,
  compareAddresses,
  formatModule,
  formatName,
  type InstanceKey,
  keysIn,
  modulePrefix,
  parseAddress,
  parseTarget,
  type Target,
} from './address';
import { type LastApply, lastApplyIn } from './last-apply';
import {
  LANGUAGE_VERSION,
  copyContents,
  objectKey,
  type Contents,
  type Identity,
  type ObjectRecord,
  type OpenIntent,
  type OutputRecord,
  type StoredObject,
} from './state';

interface ResourceJson {
  module?: string | undefined;
  mode: Mode;
  type: string;
  name: string;
  /** Where a provider has for_each, each instance names its own in place of this, as in OpenTofu. */
  provider: string | undefined;
  instances: (ObjectRecord & { index_key?: InstanceKey; deposed?: string | undefined; provider?: string })[];
}

export interface ContentsJson {
  outputs?: Record<string, OutputRecord> | null;
  resources?: ResourceJson[] | null;
  tsiac?:
    | {
        screened?: boolean;
        secretKeys?: string[] | undefined;
        unanswered?: OpenIntent[] | undefined;
        last?: LastApply | undefined;
      }
    | undefined;
}

const isObject = (json: unknown): json is Record<string, unknown> => isJsonObject(json as Json);

function expect(holds: unknown, fault: string): asserts holds {
  if (!holds) throw new ValueError(fault);
}

function readResource(
  resource: ResourceJson,
  objects: Contents['objects'],
  modules: Map<unknown, Target | undefined>,
): void {
  expect(isObject(resource), 'one of its resources is not an object');
  const { mode, type, name, instances } = resource;
  const isNamed = [type, name, resource.provider ?? instances?.[0]?.provider].every((part) => typeof part === 'string');
  expect(
    isNamed && (mode === 'managed' || mode === 'data'),
    'one of its resources lacks a mode, type, name or provider',
  );
  const parsed = resource.module
    ? cached(modules, resource.module, () => parseTarget(String(resource.module)))
    : { module: [], resource: undefined };
  expect(parsed && !parsed.resource, `the module of ${type}.${name} is no address`);
  expect(Array.isArray(instances ?? []), `the instances of ${type}.${name} are not a list`);
  const prefix = modulePrefix(parsed.module);
  for (const instance of instances ?? []) {
    expect(isObject(instance) && isObject(instance.attributes), `an instance of ${type}.${name} has no attributes`);
    const { index_key: key, deposed, provider = resource.provider, ...record } = instance;
    expect(typeof provider === 'string', `an instance of ${type}.${name} has no provider`);
    const listsAreLists = Array.isArray(record.dependencies ?? []) && Array.isArray(record.sensitive_attributes ?? []);
    expect(listsAreLists && typeof (key ?? '') !== 'object', `an instance of ${type}.${name} is malformed`);
    const address = addressOf(parsed.module, resource, key ?? undefined, prefix);
    const object = { address, deposed: deposed || undefined, provider, record };
    const place = objectKey(object);
    expect(!objects.has(place), `it holds ${place} twice`);
    objects.set(place, object);
  }
}

/** Throws a ValueError whose message says what is wrong with "it". */
export function contentsFromJson({ outputs, resources, tsiac }: ContentsJson): Contents {
  expect(isObject(outputs ?? {}) && Array.isArray(resources ?? []), 'its outputs or resources are malformed');
  const contents = copyContents();
  for (const [name, output] of Object.entries(outputs ?? {})) {
    expect(isObject(output) && 'value' in output && 'type' in output, `its output ${name} lacks a value or type`);
    contents.outputs.set(name, output);
  }
  const modules = new Map<unknown, Target | undefined>();
  for (const resource of resources ?? []) readResource(resource, contents.objects, modules);
  const intents = tsiac?.unanswered ?? [];
  const isWhole = (each: OpenIntent): unknown => isObject(each) && each.record && parseAddress(String(each.address));
  expect(Array.isArray(intents) && intents.every(isWhole), 'its unanswered creates are malformed');
  for (const intent of intents) contents.unanswered.set(intent.token, intent);
  expect(Array.isArray(tsiac?.secretKeys ?? []), 'its secret keys are malformed');
  return {
    ...contents,
    secretKeys: new Set(tsiac?.secretKeys),
    isScreened: tsiac?.screened === true,
    last: lastApplyIn(tsiac?.last),
  };
}

export function sortedObjects(objects: Iterable<StoredObject>): StoredObject[] {
  return [...objects].sort(
    (a, b) => compareAddresses(a.address, b.address) || compareText(a.deposed ?? '', b.deposed ?? ''),
  );
}

export function contentsToJson(contents: Contents): ContentsJson {
  const { objects, outputs, unanswered, secretKeys, isScreened } = contents;
  const resources: ResourceJson[] = [];
  const sorted = sortedObjects(objects.values());
  const blockOf = ({ address }: StoredObject): string => modulePrefix(address.module) + formatName(address);
  const keyed = new Set(sorted.filter(({ provider }) => /\]\.[^[]+\[".*"\]$/.test(provider)).map(blockOf));
  for (const object of sorted) {
    const { address, deposed, provider, record } = object;
    const isKeyed = keyed.size > 0 && keyed.has(blockOf(object));
    const { mode, type, name, key } = address;
    const module = formatModule(address.module) || undefined;
    let last = resources.at(-1);
    if (!last || last.name !== name || last.type !== type || last.mode !== mode || last.module !== module) {
      resources.push((last = { module, mode, type, name, provider: isKeyed ? undefined : provider, instances: [] }));
    }
    last.instances.push({ index_key: key, deposed, ...(isKeyed && { provider }), ...record });
  }
  const open = [...unanswered.values()];
  const keys =
    secretKeys.size > 0
      ? [...sorted.map(({ address }) => address), ...open.map(({ address }) => parseAddress(address)!)].flatMap(keysIn)
      : [];
  const used = [...new Set(keys)].filter((key) => secretKeys.has(key)).sort();
  const tsiac =
    isScreened || open[0] || contents.last
      ? {
          screened: isScreened,
          secretKeys: used.length > 0 ? used : undefined,
          unanswered: open[0] && open,
          last: contents.last,
        }
      : undefined;
  return { outputs: Object.fromEntries(sortedByKey(outputs)), resources, tsiac };
}

/** Throws a ValueError whose message says what is wrong with "it". */
export function parseState(text: string): { identity: Identity; contents: Contents } {
  expect(text !== '', 'it is empty (to start afresh, delete it)');
  // The parser's own message may quote a secret.
  const json: unknown = ifPossible(() => parseJson(text));
  if (json === undefined)
    throw new ValueError(/^<{7} /m.test(text) ? 'it holds the markers of a merge conflict' : 'it is not whole JSON');
  expect(isObject(json), 'it is not a state');
  const { version, lineage, serial } = json;
  expect(typeof version === 'number', 'it is not a state');
  const remedy = version > 4 ? 'upgrade tsiac' : 'apply once with Terraform 0.12 or later to upgrade it';
  expect(version === 4, `it has format ${version}, and tsiac reads format 4; ${remedy}`);
  expect(typeof lineage === 'string' && typeof serial === 'number', 'it has no lineage or serial');
  return { identity: { lineage, serial }, contents: contentsFromJson(json) };
}

/** The contents are printed once, and can then be given any identity, to tell whether they have changed. */
export function statePrinter(contents: Contents): (identity: Identity) => string {
  const body = printJson({ ...contentsToJson(contents), check_results: null } as unknown as Json, 2);
  return ({ serial, lineage }) => {
    const head = JSON.stringify({ version: 4, terraform_version: LANGUAGE_VERSION, serial, lineage }, null, 2);
    return `${head.slice(0, -2)},${body.slice(1)}\n`;
  };
}
