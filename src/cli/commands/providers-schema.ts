import { modulesUnder } from '../../config/model';
import { providersNeededBy } from '../../engine/graph/requirements';
import { fail, warning } from '../../language/syntax/diagnostics';
import { providerSchemaJson } from '../../render/json/schemas';
import type { Document } from '../../render/json/values';
import { loadTree } from '../../roots/project';
import type { Run } from '../command';

export const run: Run = async ({ root, terminal, flags }) => {
  if (!flags.json) fail('Missing -json', 'The schemas are printed only as JSON. Add -json.');
  const project = await loadTree(root);
  const sources = new Set(modulesUnder(project.root).flatMap((node) => [...providersNeededBy(node).keys()]));
  const schemas: Record<string, Document> = {};
  for (const source of [...sources].sort()) {
    // With the binary installed, all of its types and arguments can be used.
    const provider = (await root.providers.supply(source, true)) ?? (await root.providers.supply(source));
    if (provider) schemas[source] = await providerSchemaJson(provider);
    else terminal.tell([warning('No schema', `tsiac does not have ${source}, so it is left out.`)]);
  }
  terminal.giveJson({ format_version: '1.0', provider_schemas: sources.size > 0 ? schemas : undefined });
};
