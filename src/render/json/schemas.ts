// Providers' schemas in Terraform's JSON. What tsiac refuses is left out.
import { typeToJson } from '../../language/values/json-type';
import { compareText } from '../../language/values/order';
import type { DataSource, Provider, ResourceType } from '../../providers/provider';
import type { Attribute, Nested, Schema } from '../../providers/schema';
import type { Document } from './values';

const PLAIN = { description_kind: 'plain' };

function objectFrom<T>(entries: readonly (readonly [string, T])[], describe: (item: T) => Document): Document {
  if (entries.length === 0) return undefined;
  return Object.fromEntries(
    entries.toSorted(([a], [b]) => compareText(a, b)).map(([name, item]) => [name, describe(item)]),
  );
}

const supported = ({ attributes }: Schema): [string, Attribute][] =>
  [...attributes].filter(([, { unsupported }]) => !unsupported);

function attributeJson({ type, nested, required, optional, computed, sensitive, writeOnly }: Attribute): Document {
  const flags = Object.entries({ required, optional, computed, sensitive, write_only: writeOnly });
  const shape = nested
    ? { nested_type: { attributes: objectFrom(supported(nested.schema), attributeJson), nesting_mode: nested.nesting } }
    : { type: typeToJson(type) };
  return { ...shape, ...PLAIN, ...Object.fromEntries(flags.filter(([, isSet]) => isSet)) };
}

function blockTypeJson({ nesting, schema, minItems, maxItems }: Nested): Document {
  const isBounded = maxItems !== Infinity && (nesting === 'list' || nesting === 'set');
  return {
    nesting_mode: nesting,
    block: blockJson(schema),
    min_items: minItems || undefined,
    max_items: isBounded ? maxItems : undefined,
  };
}

function blockJson(schema: Schema): Document {
  const [attributes, blocks]: [[string, Attribute][], [string, Nested][]] = [[], []];
  for (const [name, attribute] of supported(schema)) {
    if (attribute.nested?.isBlock) blocks.push([name, attribute.nested]);
    else attributes.push([name, attribute]);
  }
  return {
    attributes: objectFrom(attributes, attributeJson),
    block_types: objectFrom(blocks, blockTypeJson),
    ...PLAIN,
  };
}

async function typesJson(
  names: readonly string[],
  load: (name: string) => Promise<ResourceType | DataSource | undefined>,
): Promise<Document> {
  const types = await Promise.all(names.map(async (name) => [name, (await load(name))!] as const));
  return objectFrom(types, ({ version, schema }) => ({ version, block: blockJson(schema) }));
}

export async function providerSchemaJson(provider: Provider): Promise<Document> {
  return {
    provider: { version: 0, block: blockJson(provider.schema) },
    resource_schemas: await typesJson(provider.typeNames('managed'), (name) => provider.resourceType(name)),
    data_source_schemas: await typesJson(provider.typeNames('data'), (name) => provider.dataSource(name)),
  };
}
