import { sourceIn } from '../../engine/graph/provider-sources';
import type { InspectedObject } from '../../engine/inspect';
import type { Value } from '../../language/values/value';
import { cached } from '../../maps';
import { formatModule, type Address, type ModuleStep } from '../../state/address';
import { LANGUAGE_VERSION, type ObjectRecord } from '../../state/state';
import { type Document, knownJson, named, outputJson, sensitiveFlags } from './values';

export function identityJson({ text, mode, type, name, key }: Address, provider: string): Record<string, Document> {
  return { address: text, mode, type, name, index: key, provider_name: sourceIn(provider) };
}

export function resourceJson(
  address: Address,
  provider: string,
  version: number,
  value: Value,
  record: ObjectRecord | undefined,
): Record<string, Document> {
  return {
    ...identityJson(address, provider),
    schema_version: version,
    values: knownJson(value),
    sensitive_values: sensitiveFlags(value),
    identity_schema_version: record?.identity && record.identity_schema_version,
    identity: record?.identity,
  };
}

type ModuleJson = { resources?: Document[]; address?: string | undefined; child_modules?: ModuleJson[] };

/** Nests resources under their module instances. */
export function valuesJson(
  resources: readonly (readonly [Address, Document])[],
  outputs: Iterable<readonly [string, Value]>,
): Document {
  const modules = new Map<string, ModuleJson>([['', {}]]);
  function moduleAt(path: readonly ModuleStep[]): ModuleJson {
    const address = formatModule(path);
    return cached(modules, address, () => {
      const module = { address };
      (moduleAt(path.slice(0, -1)).child_modules ??= []).push(module);
      return module;
    });
  }
  for (const [address, json] of resources) (moduleAt(address.module).resources ??= []).push(json);
  return { outputs: named(outputs, outputJson), root_module: modules.get('') };
}

export function stateJson(objects: readonly InspectedObject[], outputs: ReadonlyMap<string, Value>): Document {
  if (objects.length + outputs.size === 0) return { format_version: '1.0' };
  const resources = objects.map(({ address, provider, record, value, deposed }) => {
    const standing = {
      depends_on: record.dependencies,
      tainted: record.status === 'tainted' || undefined,
      deposed_key: deposed,
    };
    const json = resourceJson(address, provider, record.schema_version, value, record);
    return [address, { ...json, ...standing }] as const;
  });
  return { format_version: '1.0', terraform_version: LANGUAGE_VERSION, values: valuesJson(resources, outputs) };
}
