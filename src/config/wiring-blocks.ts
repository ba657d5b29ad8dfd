// The module and provider blocks.
import { error, fail, warning, type Diagnostic } from '../language/syntax/diagnostics';
import type { Block, Expression } from '../language/syntax/tree';
import { BlockReader } from './block-reader';
import { formatProviderName, type ModuleCall, type ProviderBlock, type ProviderName } from './model';
import { readRepetition } from './resource-block';
import { providerNameOf } from './static-address';

function readPassedProviders(expression: Expression): Map<string, ProviderName> {
  if (expression.kind !== 'object')
    fail('Invalid providers', 'Write providers = { aws = aws.west }.', expression.range);
  return new Map(
    expression.items.map(({ key, value }) => [formatProviderName(providerNameOf(key)), providerNameOf(value)]),
  );
}

export function readModuleCall(block: Block, diagnostics: Diagnostic[]): ModuleCall {
  const shape = { arguments: ['source', 'version', 'count', 'for_each', 'depends_on', 'providers'], isOpen: true };
  const reader = new BlockReader(block, shape, diagnostics);
  const { attributes, blocks } = reader.rest.content();
  for (const { type, header } of blocks) {
    diagnostics.push(error('Unsupported block', `A module takes only arguments. Write ${type} = { ... }`, header));
  }
  return {
    name: block.labels[0]!,
    range: block.header,
    source: reader.required('source'),
    version: reader.expression('version'),
    inputs: new Map(attributes.map((attribute) => [attribute.name, attribute])),
    repetition: readRepetition(reader),
    dependsOn: reader.references('depends_on'),
    providers: reader.read('providers', readPassedProviders) ?? new Map(),
  };
}

export function readProviderBlock(block: Block, diagnostics: Diagnostic[]): ProviderBlock {
  const reader = new BlockReader(block, { arguments: ['alias', 'version'], isOpen: true }, diagnostics);
  const version = reader.attribute('version');
  if (version) {
    const detail = 'A version in a provider block does not choose the provider. Move it to required_providers.';
    diagnostics.push(warning('Deprecated argument', detail, version.nameRange));
  }
  return { name: block.labels[0]!, alias: reader.text('alias'), range: block.header, body: reader.rest };
}
