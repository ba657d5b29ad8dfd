// A module's provider_meta blocks, which go with each call that is made for its resources.
import { bindBody } from '../../config/bind';
import { decodeBody } from '../../config/decode';
import type { ModuleNode } from '../../config/model';
import { constantScope } from '../../language/evaluate/scope';
import { collecting, error, warning, type Diagnostic } from '../../language/syntax/diagnostics';
import type { Value } from '../../language/values/value';
import { cached } from '../../maps';
import type { ProviderDeclaration } from './declarations';
import { sourceOf } from './provider-sources';
import { providersNeededBy } from './requirements';

/** Gives the value of the module's block for a provider. Each block is decoded once for each schema. */
export function providerMetasOf(
  node: ModuleNode,
  diagnostics: Diagnostic[],
): (declaration: ProviderDeclaration) => Value | undefined {
  const { providerMetas } = node.module;
  const blocks = new Map(Array.from(providerMetas, ([name, block]) => [sourceOf(node, name), block]));
  for (const [source, { labels, header }] of blocks) {
    if (providersNeededBy(node).has(source)) continue;
    const detail = `This module uses no provider "${labels[0]}". Correct the name, or remove the block.`;
    diagnostics.push(warning('Unused provider_meta', detail, header));
  }
  const values = new Map<ProviderDeclaration['provider'], Value | undefined>();
  return ({ source, provider }) => {
    const block = blocks.get(source);
    if (!block || !provider) return undefined;
    return cached(values, provider, () => {
      const { body, header, labels } = block;
      if (provider.metaSchema) {
        const bound = bindBody(body, header, provider.metaSchema, `provider_meta "${labels[0]}"`, diagnostics);
        return collecting(diagnostics, () => decodeBody(bound, constantScope));
      }
      diagnostics.push(error('Unsupported provider_meta', `${source} takes none. Remove the block.`, header));
      return undefined;
    });
  };
}
