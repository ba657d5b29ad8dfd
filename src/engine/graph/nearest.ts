import { dependenciesOf, resourceAt, type Graph, type ResourceDeclaration } from './declarations';

type Ordered = Pick<Graph, 'declarations' | 'edges'>;

/** For each ID, the resources of one sort that it depends on, directly or through declarations of any other. */
export function nearestResources(
  graph: Ordered,
  counts: (resource: ResourceDeclaration) => boolean,
): Map<string, readonly string[]> {
  const nearest = new Map<string, readonly string[]>();
  const through = (id: string): readonly string[] => {
    const declaration = resourceAt(graph, id);
    return declaration && counts(declaration) ? [id] : (nearest.get(id) ?? []);
  };
  for (const id of graph.declarations.keys()) {
    const lists = dependenciesOf(graph, id)
      .map(through)
      .filter((list) => list.length > 0);
    nearest.set(id, lists.length === 1 ? lists[0]! : [...new Set(lists.flat())].sort());
  }
  return nearest;
}
