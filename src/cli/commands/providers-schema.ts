import { modulesUnder } from '../../config/model';
import { providersNeededBy } from '../../engine/graph/requirements';
import { fail, warning } from '../../language/syntax/diagnostics';
import { providerSchemaJson } from '../../render/json/schemas';
import type { Document } from '../../render/json/values';
import type { Run } from '../command';
import { supplyProvider } from '../provider-supply';
import { loadModules, openProject } from '../project';

export const run: Run = async (invocation) => {
  const { terminal, flags } = invocation;
  if (!flags.json) fail('Missing -json', 'The schemas are printed only as JSON. Add -json.');
  const project = openProject(invocation);
  await loadModules(project);
  terminal.check(project.diagnostics);
  const sources = new Set(modulesUnder(project.root).flatMap((node) => [...providersNeededBy(node).keys()]));
  const schemas: Record<string, Document> = {};
  for (const source of [...sources].sort()) {
    // With the binary installed, all of its types and arguments can be used.
    const provider = (await supplyProvider(source, true)) ?? (await supplyProvider(source));
    if (provider) schemas[source] = await providerSchemaJson(provider);
    else terminal.tell([warning('No schema', `tsiac does not have ${source}, so it is left out.`)]);
  }
  terminal.giveJson({ format_version: '1.0', provider_schemas: sources.size > 0 ? schemas : undefined });
  return 0;
};
