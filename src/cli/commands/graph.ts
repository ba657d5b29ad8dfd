import { dependenciesOf, type Graph, resourceAt } from '../../engine/graph/declarations';
import { nearestResources } from '../../engine/graph/nearest';
import { asWarnings } from '../../engine/walk/conditions';
import { fail } from '../../language/syntax/diagnostics';
import { appendAt } from '../../maps';
import { renderDot, renderMermaid } from '../../render/graph';
import { check } from '../../roots/context';
import { loadEnvironment, loadProject } from '../../roots/project';
import { openPlanFile } from '../../roots/saved-plan';
import type { Run } from '../command';
import type { Flags } from '../flags';

const TYPES = ['plan', 'plan-refresh-only', 'plan-destroy', 'apply'];

export function drawingOf({ format = 'dot' }: Flags): typeof renderDot {
  if (format !== 'dot' && format !== 'mermaid') fail('Invalid -format', 'A graph is drawn as dot or as mermaid.');
  return format === 'dot' ? renderDot : renderMermaid;
}

/** To be deleted, a block waits for those that use it. */
function destroyOrder(graph: Graph): Map<string, string[]> {
  const managed = [...graph.declarations.keys()].filter((id) => resourceAt(graph, id)?.resource.mode === 'managed');
  const users = new Map(managed.map((id): [string, string[]] => [id, []]));
  for (const id of managed.sort()) graph.managedDependencies.get(id)?.forEach((used) => appendAt(users, used, id));
  return users;
}

function arrowsOf(graph: Graph, { type, drawCycles }: Flags, hasCycle: boolean): Map<string, readonly string[]> {
  if (type === 'plan-destroy' && !hasCycle) return destroyOrder(graph);
  if (type ?? drawCycles)
    return new Map(Array.from(graph.declarations.keys(), (id) => [id, dependenciesOf(graph, id).toSorted()]));
  return new Map([...nearestResources(graph, () => true)].filter(([id]) => resourceAt(graph, id)));
}

export const run: Run = async ({ root, terminal, flags }) => {
  const [{ type, drawCycles }, draw] = [flags, drawingOf(flags)];
  if (type !== undefined && !TYPES.includes(type)) fail('Invalid -type', `It must be one of ${TYPES.join(', ')}.`);
  const saved = typeof flags.plan === 'string' ? await openPlanFile(root, flags.plan) : undefined;
  const project = loadProject(root, saved);
  const { graph } = await loadEnvironment(project);
  const cycles = drawCycles ? project.diagnostics.filter(({ summary }) => summary === 'Cycle') : [];
  check(
    terminal,
    project.diagnostics.flatMap((each) => (cycles.includes(each) ? asWarnings([each]) : each)),
  );
  terminal.give(draw(arrowsOf(graph, flags, cycles.length > 0), saved?.plan));
};
