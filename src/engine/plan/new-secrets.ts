import { type MarkedPath, markedPaths, valueAt } from '../../language/values/path';
import { DECLARED, SENSITIVE, typeOf, type Value } from '../../language/values/value';
import { isEmpty } from '../../providers/native/equivalence';
import type { Cause, Change } from './plan';

// A value that has become sensitive is a change, or a pipeline that applies only changes would never store its mark.

export function newMarksOf(stored: Value, config: Value): MarkedPath[] {
  return markedPaths(config, SENSITIVE).flatMap(({ path, marks }) => {
    const part = valueAt(stored, path);
    const isNew = part && !isEmpty(part, { type: typeOf(part) }) && !(part.marks & (marks & DECLARED || SENSITIVE));
    return isNew ? { path, marks } : [];
  });
}

/** What is only inferred is no change by itself, since Terraform drops it. It goes along with what is declared. */
export function withNewSecrets(changes: Change[]): Change[] {
  if (!changes.some(({ newMarks }) => newMarks?.some(({ marks }) => marks & DECLARED))) return changes;
  return changes.map((change) => {
    const { action, address, before, after, newMarks, importId } = change;
    if (action !== 'no-op' || address.mode !== 'managed' || !newMarks?.[0] || importId !== undefined) return change;
    const causes = newMarks.slice(0, 3).map(({ path }): Cause => ({ kind: 'sensitive', path }));
    return { ...change, action: 'update', before: before!, after, renewed: [], causes };
  });
}
