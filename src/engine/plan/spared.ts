// A targeted destroy of one key takes what uses that instance. This finds what uses only the others.
import { decodeBody } from '../../config/decode';
import { collecting } from '../../language/syntax/diagnostics';
import { toJson } from '../../language/values/json';
import { printJson } from '../../language/values/json-text';
import { childAt } from '../../language/values/path';
import { NULL, unknownAsNull, unmarkDeep } from '../../language/values/value';
import { type Address, contains, type Target } from '../../state/address';
import type { Contents, StoredObject } from '../../state/state';
import { dependenciesOf } from '../graph/declarations';
import { reachable } from '../schedule';
import { evaluateFromState } from '../walk/from-state';
import { expandResource, scopeAt, type Site } from '../walk/sites';
import type { Walk } from '../walk/walk';
import { type Stored, storedDependencies } from './selection';
import { InstanceSet, usedBy } from './uses';

/** Whether an argument was applied with one of these IDs, and an edit or ignore_changes hides that today. */
function stillHolds(site: Site, { record }: StoredObject, ids: readonly string[]): boolean {
  const { body, type } = site.declaration;
  const config = type && collecting([], () => unmarkDeep(unknownAsNull(decodeBody(body, scopeAt(site), false))));
  return [...body.arguments.keys(), ...body.blocks.keys()].some((name) => {
    const was = printJson(record.attributes[name] ?? null);
    const is = printJson(toJson((config && childAt(config, name)) ?? NULL));
    return was !== is && ids.some((id) => was.includes(id) && !is.includes(id));
  });
}

/** Of the objects of the blocks in `along`, the addresses of those that use none of the targets. */
export async function sparedBy(
  environment: Walk,
  before: Contents,
  stored: Stored,
  targets: readonly Target[],
  along: ReadonlySet<string>,
): Promise<Set<string>> {
  const { graph, variables } = environment;
  // What cannot be evaluated spares nothing, and must not stop a destroy.
  const walk = await evaluateFromState(environment, before, variables, ({ id }) => along.has(id));
  const [taken, spared, touched] = [new InstanceSet(), new Set<string>(), new Set(along)];
  const isTarget = (address: Address): boolean => targets.some((target) => contains(target, address));
  const takenIds: string[] = [];
  function take({ address, record: { attributes } }: StoredObject): void {
    taken.add(address);
    if (address.mode !== 'managed') return;
    for (const id of [attributes.id, attributes.arn]) if (id && typeof id === 'string') takenIds.push(id);
  }
  for (const [id, objects] of stored) {
    for (const object of objects.filter((each) => isTarget(each.address))) {
      take(object);
      touched.add(id);
    }
  }
  for (const declaration of graph.declarations.values()) {
    const { id } = declaration;
    if (declaration.kind !== 'resource' || !along.has(id)) continue;
    // Neither a provider nor a dependency that only the state knows of tells of a key.
    const needed = reachable([id], (each) => dependenciesOf(graph, each));
    const isWhole =
      along.has(declaration.provider.id) ||
      [...storedDependencies(stored, id)].some((each) => touched.has(each) && !needed.has(each));
    const groups = isWhole ? undefined : collecting([], () => expandResource(walk, declaration));
    if (!groups || groups.some(({ unknown }) => unknown)) taken.addBlock(id);
    for (const site of groups?.flatMap(({ sites }) => sites) ?? []) {
      const object = before.objects.get(site.address.text);
      const isUser = isTarget(site.address) || usedBy(site).some(taken.isReachedBy);
      if (isUser || (object && stillHolds(site, object, takenIds))) taken.add(site.address);
      else spared.add(site.address.text);
    }
    for (const object of stored.get(id) ?? []) if (!spared.has(object.address.text)) take(object);
  }
  return spared;
}
