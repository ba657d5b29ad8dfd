import { resourceAt } from '../../engine/graph/declarations';
import { nearestResources } from '../../engine/graph/nearest';
import { fail } from '../../language/syntax/diagnostics';
import { readStoredText } from '../../language/syntax/source';
import { renderDot, renderMermaid } from '../../render/graph';
import type { Run } from '../command';
import { loadEnvironment, openProject } from '../project';
import { openPlanFile } from '../saved-plan';

export const run: Run = async (invocation) => {
  const { terminal, flags } = invocation;
  const { format = 'dot', plan } = flags;
  if (format !== 'dot' && format !== 'mermaid') fail('Invalid -format', 'A graph is drawn as dot or as mermaid.');
  const saved =
    plan === undefined ? undefined : await openPlanFile(invocation, plan, readStoredText(invocation.workdir, plan));
  const project = openProject(invocation, saved);
  const { graph } = await loadEnvironment(project);
  terminal.check(project.diagnostics);
  const dependencies = new Map([...nearestResources(graph, () => true)].filter(([id]) => resourceAt(graph, id)));
  terminal.give((format === 'dot' ? renderDot : renderMermaid)(dependencies, saved?.plan));
  return 0;
};
