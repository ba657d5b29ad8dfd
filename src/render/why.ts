// The whole chain behind a change, and what was judged to be no change.
import { isPending, type Cause, type Change, type Plan } from '../engine/plan/plan';
import { formatPath } from '../language/values/path';
import { objectKey } from '../state/state';
import { addressIn, explainer } from './causes';
import type { Look } from './look';
import { fateOf } from './plan-text';

/** Past this depth the chain goes on without moving further right. */
const DEEPEST_INDENT = 12;

function equivalenceLines({ equivalences = [], action }: Change): string[] {
  const judged = new Set(equivalences.map(({ path, rule }) => `    ${formatPath(path)}: ${rule}\n`));
  if (judged.size > 0) return ['  These differ in text, and were judged equivalent:\n', ...judged];
  return action === 'no-op' ? ['  No difference had to be judged equivalent.\n'] : [];
}

export function renderWhy(plan: Plan, subjects: readonly Change[], { paint }: Look): string {
  const explain = explainer(plan);
  const one = (subject: Change): string => {
    const lines = [`${paint('bold', objectKey(subject))} ${fateOf(subject)}\n`];
    const stack: { cause: Cause; change: Change; depth: number }[] = [];
    const seen = new Set<Change>();
    const visit = (change: Change | undefined, depth: number): void => {
      if (!change || seen.has(change)) return;
      seen.add(change);
      stack.push(...change.causes.map((cause) => ({ cause, change, depth })).reverse());
    };
    if (isPending(subject)) visit(subject, 1);
    for (let top = stack.pop(); top; top = stack.pop()) {
      const { cause, change, depth } = top;
      const words = explain.step(cause, change);
      const place = 'place' in cause && cause.place && !words.includes(cause.place) ? ` (${cause.place})` : '';
      lines.push(`${'  '.repeat(Math.min(depth, DEEPEST_INDENT))}because ${words}${place}\n`);
      visit(explain.changeAt(addressIn(cause) ?? ''), depth + 1);
    }
    return [...lines, ...equivalenceLines(subject)].join('');
  };
  return subjects.map(one).join('\n');
}
