// Providers' schemas in Terraform's JSON. What tsiac refuses is left out.
import { typeToJson } from '../../language/values/json-type';
import { sortedByKey } from '../../language/values/order';
import {
  typeIn,
  type DataSource,
  type FunctionParameter,
  type IdentityType,
  type Mode,
  type Provider,
  type ProviderFunction,
  type ResourceType,
} from '../../providers/provider';
import type { Attribute, Documented, Nested, Schema } from '../../providers/schema';
import { type Document, named } from './values';

const documentationJson = (item: Documented): Record<string, Document> => ({
  description: item.description,
  description_kind: item.isMarkdown ? 'markdown' : 'plain',
  deprecated: item.deprecated,
  deprecation_message: item.deprecationMessage,
});

const objectFrom = <T>(entries: Iterable<readonly [string, T]>, describe: (item: T) => Document): Document =>
  named(sortedByKey(entries), describe);

const supported = ({ attributes }: Schema): [string, Attribute][] =>
  [...attributes].filter(([, { unsupported }]) => !unsupported);

function attributeJson(attribute: Attribute): Document {
  const { type, nested, required, optional, computed, sensitive, writeOnly } = attribute;
  const flags = Object.entries({ required, optional, computed, sensitive, write_only: writeOnly });
  const shape = nested
    ? { nested_type: { attributes: objectFrom(supported(nested.schema), attributeJson), nesting_mode: nested.nesting } }
    : { type: typeToJson(type) };
  return { ...shape, ...documentationJson(attribute), ...Object.fromEntries(flags.filter(([, isSet]) => isSet)) };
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
    ...documentationJson(schema),
  };
}

function identityJson({ version, schema }: IdentityType): Document {
  const attributes = objectFrom(schema.attributes, ({ type, description, required, optional }) => ({
    type: typeToJson(type),
    description,
    required_for_import: required,
    optional_for_import: optional,
  }));
  return { version, attributes };
}

function parameterJson({ name, description, takesNull, type }: FunctionParameter): Document {
  return { name, description, is_nullable: takesNull, type: typeToJson(type) };
}

function functionJson(declared: ProviderFunction): Document {
  const { description, summary, deprecationMessage, returns, parameters, rest } = declared;
  return {
    description,
    summary,
    deprecation_message: deprecationMessage,
    return_type: typeToJson(returns),
    parameters: parameters[0] && parameters.map(parameterJson),
    variadic_parameter: rest && parameterJson(rest),
  };
}

export async function providerSchemaJson(provider: Provider): Promise<Document> {
  const typesOf = (mode: Mode): Promise<(readonly [string, ResourceType | DataSource])[]> =>
    Promise.all(provider.typeNames(mode).map(async (name) => [name, (await typeIn(provider, mode, name))!] as const));
  const typeJson = ({ version, schema }: ResourceType | DataSource): Document => ({
    version,
    block: blockJson(schema),
  });
  const managed = await typesOf('managed');
  const identities = managed.flatMap(([name, type]) =>
    'identity' in type && type.identity ? [[name, type.identity] as const] : [],
  );
  return {
    provider: { version: 0, block: blockJson(provider.schema) },
    resource_schemas: objectFrom(managed, typeJson),
    data_source_schemas: objectFrom(await typesOf('data'), typeJson),
    ephemeral_resource_schemas: objectFrom(await typesOf('ephemeral'), typeJson),
    functions: objectFrom((await provider.functions?.()) ?? [], functionJson),
    resource_identity_schemas: objectFrom(identities, identityJson),
  };
}
