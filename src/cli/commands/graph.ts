import { resourceAt } from '../../engine/graph/declarations';
import { nearestResources } from '../../engine/graph/nearest';
import { fail } from '../../language/syntax/diagnostics';
import { renderDot, renderMermaid } from '../../render/graph';
import { check } from '../../roots/context';
import { loadEnvironment, loadProject } from '../../roots/project';
import { openPlanFile } from '../../roots/saved-plan';
import type { Run } from '../command';

export const run: Run = async ({ root, terminal, flags }) => {
  const { format = 'dot', plan } = flags;
  if (format !== 'dot' && format !== 'mermaid') fail('Invalid -format', 'A graph is drawn as dot or as mermaid.');
  const saved = plan === undefined ? undefined : await openPlanFile(root, plan);
  const project = loadProject(root, saved);
  const { graph } = await loadEnvironment(project);
  check(terminal, project.diagnostics);
  const dependencies = new Map([...nearestResources(graph, () => true)].filter(([id]) => resourceAt(graph, id)));
  terminal.give((format === 'dot' ? renderDot : renderMermaid)(dependencies, saved?.plan));
};
