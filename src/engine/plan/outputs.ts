import { sameValue } from '../../language/values/equal';
import { markPaths, markedPaths } from '../../language/values/path';
import { DECLARED, INFERRED, SENSITIVE, isWhollyKnown, type Value } from '../../language/values/value';
import { declarationOf } from '../../state/address';
import { outputValue } from '../../state/codec';
import { type Change, isPartial, type OutputChange } from './plan';
import type { Decided } from './planning';

/** A null output is not stored. */
export const unlessNull = (value: Value | undefined): Value | undefined => (value?.kind === 'null' ? undefined : value);

function changeOf(name: string, stored: Value | undefined, after: Value | undefined): OutputChange {
  if (!stored || !after) return { name, action: stored ? 'delete' : after ? 'create' : 'no-op', before: stored, after };
  const isSame = sameValue(stored, after) && (stored.marks & DECLARED) === (after.marks & DECLARED);
  const before = markPaths(
    stored,
    markedPaths(after, SENSITIVE).map(({ path }) => ({ path, marks: INFERRED })),
  );
  return { name, action: isSame ? 'no-op' : 'update', before, after };
}

export function planOutputs({ walk, options, selection, before }: Decided, changes: readonly Change[]): OutputChange[] {
  const { graph, root } = walk;

  const destroyed = new Set((options.mode === 'destroy' ? changes : []).map(({ address }) => declarationOf(address)));
  const names = new Set([...graph.root.module.outputs.keys(), ...before.outputs.keys()]);
  return [...names].sort().flatMap((name) => {
    const [id, record] = [`output.${name}`, before.outputs.get(name)];
    const stored = record && outputValue(record);

    if (options.mode === 'destroy') {
      const dependencies = graph.managedDependencies.get(id) ?? [];
      const goes = !isPartial(options) || dependencies.some((each) => destroyed.has(each));
      return stored && goes ? changeOf(name, stored, undefined) : [];
    }
    if (graph.declarations.has(id) ? !selection.walked.has(id) : isPartial(options)) return [];
    const after = unlessNull(root.values.get(id));
    // Without an apply, what is unknown stays so.
    if (options.mode === 'refresh-only' && after && !isWhollyKnown(after)) return [];
    return stored || after ? changeOf(name, stored, after) : [];
  });
}
