// What a plan goes back to, and how much hangs on each of those.
import { type Cause, type Change, isPending, type Plan } from '../engine/plan/plan';
import { components } from '../engine/schedule';
import { appendAt } from '../maps';
import { declarationOf } from '../state/address';
import { objectKey } from '../state/state';
import { addressIn, editsIn, editText, type Explainer } from './causes';
import { counted } from './look';

/** A change with more roots than this counts for the first ones only, so that the work stays linear. */
const MOST_ROOTS = 8;
const MOST_LINES = 10;

function rootsIn(cause: Cause, change: Change): string[] {
  const edits = editsIn(cause).map(editText);
  if (edits[0]) return edits;
  const [key, id] = [objectKey(change), declarationOf(change.address)];
  switch (cause.kind) {
    case 'drift':
      return [`${key} was changed outside tsiac`];
    case 'lost':
      return [
        cause.reconfigured ? `the settings of ${cause.reconfigured} changed` : `${key} was deleted outside tsiac`,
      ];
    case 'answer':
      return [`${key} reads something else`];
    case 'tainted':
      return [`${key} is tainted`];
    case 'requested':
      return [`-replace asks for ${key}`];
    case 'unfinished':
      return ['the last apply did not finish'];
    case 'left out':
      return ['the last apply took only a part'];
    case 'unknown':
      return [`${cause.origin} is known only at apply`];
    case 'removed':
      return cause.what === 'block' ? [`${id} was taken out`] : [];
    default:
      return [];
  }
}

/** By root cause, the changes that go back to it. */
export function changesByRoot({ changes }: Plan, { changeAt }: Explainer): Map<string, Change[]> {
  const upstreamOf = ({ causes }: Change): Change[] =>
    causes.flatMap((cause) => changeAt(addressIn(cause) ?? '') ?? []);
  const pending = changes.filter((change) => isPending(change) && change.address.mode === 'managed');
  const roots = new Map<Change, string[]>();
  // Each group comes after those that it needs.
  for (const group of components(
    pending.filter(({ causes }) => causes[1] || causes[0]?.kind !== 'added' || causes[0].edits),
    upstreamOf,
  )) {
    const found = group.flatMap((change) => [
      ...change.causes.flatMap((cause) => rootsIn(cause, change)),
      ...upstreamOf(change).flatMap((each) => roots.get(each) ?? []),
    ]);
    for (const change of group) roots.set(change, [...new Set(found)].slice(0, MOST_ROOTS));
  }
  const byRoot = new Map<string, Change[]>();
  for (const change of pending) for (const root of roots.get(change) ?? []) appendAt(byRoot, root, change);
  return byRoot;
}

/** Those that destroy most come first. */
export function rootCauseLines(plan: Plan, explain: Explainer): string[] {
  const rows = Array.from(changesByRoot(plan, explain), ([root, changes]) => {
    const [replaced, destroyed] = ['replace', 'delete'].map(
      (wanted) => changes.filter(({ action }) => action === wanted).length,
    ) as [number, number];
    const some = (count: number, noun: string): string[] =>
      count === 0
        ? []
        : changes.length === 1
          ? [`a ${noun}`]
          : [`${count} of them ${count === 1 ? `a ${noun}` : `${noun}s`}`];
    const words = [counted(changes.length, 'change'), ...some(replaced, 'replacement'), ...some(destroyed, 'deletion')];
    return { line: `${root}: ${words.join(', ')}`, grave: replaced + destroyed, size: changes.length };
  }).sort((a, b) => b.grave - a.grave || b.size - a.size);
  const more = rows.length > MOST_LINES ? [`and ${counted(rows.length - MOST_LINES, 'more cause')}`] : [];
  return [...rows.slice(0, MOST_LINES).map(({ line }) => line), ...more];
}
