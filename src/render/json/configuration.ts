// The `configuration` part of a plan's JSON, which policy tools read.
import type { BoundBody } from '../../config/bind';
import type { ModuleNode, Repetition } from '../../config/model';
import { resourceAt, type Graph, type ProviderDeclaration } from '../../engine/graph/declarations';
import { literalPath } from '../../engine/graph/referents';
import { evaluate } from '../../language/evaluate/evaluate';
import { constantScope } from '../../language/evaluate/scope';
import { collecting, textOf } from '../../language/syntax/diagnostics';
import { referencesIn } from '../../language/syntax/references';
import type { Expression, Reference } from '../../language/syntax/tree';
import { compareText } from '../../language/values/order';
import { formatKey } from '../../state/address';
import { type Document, knownJson, named } from './values';

/** The reference, and each shorter one down to the object that it names. */
function spellings({ root, steps }: Reference): string[] {
  const parts = [
    root,
    ...literalPath(steps).map((key, at) => (steps[at]!.kind === 'index' ? formatKey(key) : `.${key}`)),
  ];
  const isModuleInstance = root === 'module' && parts[2]?.startsWith('[');
  const shortest = root === 'self' ? 1 : root === 'data' || isModuleInstance ? 3 : 2;
  return parts
    .map((_, cut) => parts.slice(0, parts.length - cut))
    .filter(({ length }) => length >= shortest)
    .map((each) => each.join(''));
}

function expressionJson(expression: Expression | undefined): Document {
  if (!expression) return undefined;
  const references = referencesIn(expression).flatMap(spellings);
  if (references.length > 0) return { references };
  const value = collecting([], () => evaluate(expression, constantScope));
  return value ? { constant_value: knownJson(value) } : {};
}

const writtenText = (expression: Expression): string =>
  expression.kind === 'string' || expression.kind === 'jsonString' ? expression.value : textOf(expression.range);

function bodyJson({ schema, arguments: given, blocks }: BoundBody): Document {
  const nested = [...blocks].flatMap(([name, each]) => {
    const written = each.filter(({ dynamic }) => !dynamic).map(({ body }) => bodyJson(body) ?? {});
    return written[0]
      ? [[name, schema?.attributes.get(name)?.type.kind === 'object' ? written[0] : written] as const]
      : [];
  });
  return named(
    [...Array.from(given, ([name, expression]) => [name, expressionJson(expression)] as const), ...nested],
    (json) => json,
  );
}

function metaJson(repetition: Repetition | undefined, dependsOn: readonly Reference[]): Record<string, Document> {
  const depends_on = dependsOn[0] && dependsOn.map(({ range }) => textOf(range));
  return {
    ...(repetition && { [`${repetition.kind}_expression`]: expressionJson(repetition.expression) }),
    depends_on,
  };
}

function providerJson({ node, source, id, body }: ProviderDeclaration): [key: string, json: Document] {
  const required = [...node.module.requiredProviders].find(([, each]) => each.source === source);
  const name = required?.[0] ?? source.split('/').at(-1)!;
  const alias = /\]\.(.+)$/.exec(id)?.[1];
  const module_address = node.prefix.slice(0, -1) || undefined;
  const key = `${module_address ? `${module_address}:` : ''}${name}${alias ? `.${alias}` : ''}`;
  return [
    key,
    {
      name,
      full_name: source,
      alias,
      version_constraint: required?.[1].version,
      module_address,
      expressions: body && bodyJson(body),
    },
  ];
}

function moduleJson(graph: Graph, node: ModuleNode): Document {
  const { outputs, resources, variables, calls } = node.module;
  const resourcesJson = [...resources]
    .sort(([a, { mode }], [b, other]) => compareText(other.mode, mode) || compareText(a, b))
    .map(([address, { mode, type, name, repetition, dependsOn }]) => {
      const { provider, provisioners, body, type: implementation } = resourceAt(graph, node.prefix + address)!;
      return {
        address,
        mode,
        type,
        name,
        provider_config_key: providerJson(provider)[0],
        provisioners:
          provisioners[0] && provisioners.map((each) => ({ type: each.type, expressions: bodyJson(each.body) })),
        expressions: bodyJson(body),
        schema_version: implementation?.version ?? 0,
        ...metaJson(repetition, dependsOn),
      };
    });
  return {
    outputs: named(outputs, ({ sensitive, value, dependsOn, description }) => ({
      sensitive: sensitive || undefined,
      expression: expressionJson(value),
      description,
      ...metaJson(undefined, dependsOn),
    })),
    resources: resourcesJson[0] && resourcesJson,
    module_calls: named(calls, ({ name, source, version, inputs, repetition, dependsOn }) => ({
      source: writtenText(source),
      expressions: named(inputs, ({ expression }) => expressionJson(expression)),
      module: moduleJson(graph, node.children.get(name)!),
      version_constraint: version && writtenText(version),
      ...metaJson(repetition, dependsOn),
    })),
    variables: named(variables, ({ default: value, description, sensitive }) => ({
      default: value && knownJson(value),
      description,
      sensitive: sensitive || undefined,
    })),
  };
}

export function configurationJson(graph: Graph): Document {
  const providers = [...graph.declarations.values()].filter((declaration) => declaration.kind === 'provider');
  return {
    provider_config: named(providers.map(providerJson), (json) => json),
    root_module: moduleJson(graph, graph.root),
  };
}
