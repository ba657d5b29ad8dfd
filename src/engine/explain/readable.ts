// Which values of variables the state shows anyway, so that the record may hold them.
import { referencesInBlocks } from '../../config/bind';
import { referencesIn } from '../../language/syntax/references';
import type { Reference } from '../../language/syntax/tree';
import { childAt } from '../../language/values/path';
import { childrenOf, deepMarks, isMapping, type Value } from '../../language/values/value';
import { appendAt, cached } from '../../maps';
import { declarationOf } from '../../state/address';
import { type Graph, resourceAt } from '../graph/declarations';
import { idsBehind } from '../graph/referents';
import type { Change } from '../plan/plan';
import { reachable } from '../schedule';
import { textIn } from '../secrets/secrets';
import { repetitionId } from './pieces';

/** All the text that stands in the open in the values. */
function openText(values: readonly Value[]): string {
  const [texts, pending] = [new Set<string>(), [...values]];
  for (let value = pending.pop(); value; value = pending.pop()) {
    if (value.marks) continue;
    texts.add(value.kind === 'bool' ? String(value.value) : textIn(value));
    if (isMapping(value)) value.entries.forEach((_, key) => texts.add(key));
    for (const child of childrenOf(value)) pending.push(child);
  }
  return [...texts].join('\0');
}

/** What one argument of a block, or all that one provider serves, comes to. */
interface Outcome {
  readonly values: readonly Value[];
  readonly isSecret: boolean;
  text?: string;
}

/** By ID, the arguments that refer to it. */
function outcomesIn(graph: Graph, changes: readonly Change[]): Map<string, Outcome[]> {
  const [byBlock, byProvider] = [new Map<string, Value[]>(), new Map<string, Value[]>()];
  for (const { address, provider, after } of changes) {
    if (after) appendAt(byBlock, declarationOf(address), after);
    if (after) appendAt(byProvider, provider, after);
  }
  const outcomes = new Map(
    Array.from(byProvider, ([id, values]): [string, Outcome[]] => [id, [{ values, isSecret: false }]]),
  );
  for (const [id, objects] of byBlock) {
    const { body, node } = resourceAt(graph, id)!;
    const given = [
      ...Array.from(body.arguments, ([name, expression]) => [name, referencesIn(expression)] as const),
      ...Array.from(body.blocks, ([name, blocks]) => [name, referencesInBlocks(blocks)] as const),
    ];
    for (const [name, references] of given.filter(([, found]) => found[0])) {
      const values = objects.flatMap((object) => childAt(object, name) ?? []);
      const outcome = { values, isSecret: values.some(deepMarks) };
      // What an instance takes from `each` comes from its block's for_each.
      const idsOf = (each: Reference): string[] => (each.root === 'each' ? [repetitionId(id)] : idsBehind(each, node));
      for (const used of new Set(references.flatMap(idsOf))) appendAt(outcomes, used, outcome);
    }
  }
  return outcomes;
}

/**
 * A text must stand in an argument that is made from the variable, since a password may happen to equal some name. A
 * number or bool may stand anywhere. `uses` gives, by ID, the IDs that it refers to.
 */
export function readability(
  graph: Graph,
  changes: readonly Change[],
  uses: ReadonlyMap<string, readonly string[]>,
): (id: string, part: Value, texts: readonly string[]) => boolean {
  const users = new Map<string, string[]>();
  for (const [id, used] of uses) if (!resourceAt(graph, id)) for (const each of used) appendAt(users, each, id);
  const [outcomes, reached] = [outcomesIn(graph, changes), new Map<string, Outcome[]>()];
  const anywhere: Outcome = { values: changes.flatMap(({ after }) => after ?? []), isSecret: false };
  return (id, part, texts) => {
    const own = cached(reached, id, () =>
      [...reachable([id], (each) => users.get(each) ?? [])].flatMap((each) => outcomes.get(each) ?? []),
    );
    const places = part.kind === 'number' || part.kind === 'bool' ? [anywhere] : own;
    const stands = (text: string): boolean =>
      places.some((each) => (each.text ??= openText(each.values)).includes(text));
    return !own.some(({ isSecret }) => isSecret) && texts.every(stands);
  };
}
