// What only the state has to learn is a change too, or a pipeline that applies only changes would never store it.
import { markedPaths, valueAt } from '../../language/values/path';
import { DECLARED, SENSITIVE, typeOf, type Value } from '../../language/values/value';
import { isEmpty } from '../../providers/native/equivalence';
import type { Cause, Change } from './plan';

export interface News {
  readonly cause: Cause;
  /** An inferred mark is no change by itself, since Terraform drops it. It goes along with other news. */
  readonly isChange: boolean;
}

export function newMarks(stored: Value, config: Value): News[] {
  return markedPaths(config, SENSITIVE).flatMap(({ path, marks }) => {
    const part = valueAt(stored, path);
    const isNew = part && !isEmpty(part, { type: typeOf(part) }) && !(part.marks & (marks & DECLARED || SENSITIVE));
    return isNew ? { cause: { kind: 'sensitive', path }, isChange: (marks & DECLARED) !== 0 } : [];
  });
}

/** This comes after all decisions, so that such an update triggers nothing and defers no read. */
export function asUpdate(change: Change, news: readonly News[]): Change {
  const { action, address, before, after, importId } = change;
  if (action !== 'no-op' || address.mode !== 'managed' || importId !== undefined) return change;
  return {
    ...change,
    action: 'update',
    before: before!,
    after,
    renewed: [],
    causes: news.slice(0, 3).map(({ cause }) => cause),
  };
}
