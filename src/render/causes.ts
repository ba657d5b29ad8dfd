// Causes, as the words that follow "because".
import type { Cause, Change, Plan } from '../engine/plan/plan';
import { formatPath } from '../language/values/path';
import { formatKey } from '../state/address';

const REMOVALS = {
  block: 'its block is no longer in the configuration',
  module: 'its module instance is no longer in the configuration',
  count: 'count no longer reaches its index',
  for_each: 'for_each no longer has its key',
  repetition: 'its block has changed between count, for_each and neither',
};

const VERBS: Readonly<Record<Change['action'], string>> = {
  create: 'is created',
  update: 'is updated',
  replace: 'is replaced',
  delete: 'is destroyed',
  forget: 'is forgotten',
  read: 'is read during apply',
  'no-op': 'has changed',
};

export const addressIn = (cause: Cause | undefined): string | undefined =>
  cause && 'address' in cause ? cause.address : undefined;

export interface Explainer {
  changeAt(address: string): Change | undefined;
  /** One step: what lies directly behind a change. */
  step(cause: Cause, change: Change): string;
  /** That step, and the root cause behind it. */
  inFull(cause: Cause, change: Change): string;
}

export function explainer({ changes }: Pick<Plan, 'changes'>): Explainer {
  let byAddress: Map<string, Change> | undefined;
  const changeAt = (address: string | undefined): Change | undefined =>
    (byAddress ??= new Map(
      changes.filter(({ deposed }) => !deposed).map((change) => [change.address.text, change]),
    )).get(address ?? '');
  const happening = (address: string): string => `${address} ${VERBS[changeAt(address)?.action ?? 'no-op']}`;

  function step(cause: Cause, change: Change): string {
    const part = 'path' in cause ? formatPath(cause.path) : '';
    switch (cause.kind) {
      case 'added':
        return `it is not in the state yet (${cause.place})`;
      case 'removed':
        return REMOVALS[cause.what].replace(
          /(index|key)$/,
          `$1 ${formatKey(change.address.key).replaceAll('$', '$$$$')}`,
        );
      case 'lost':
        return 'it was deleted outside tsiac';
      case 'tainted':
        return 'it is tainted';
      case 'requested':
        return '-replace asks for it';
      case 'destroy':
        return 'this is a destroy plan';
      case 'deposed':
        return 'it is left over from a replacement';
      case 'edit':
        if (!cause.place) return `its ${part} is not set in the configuration`;
        return `its ${part} changed (${cause.variables.join(', ') || cause.place})`;
      case 'drift':
        return `its ${part} was changed outside tsiac`;
      case 'file':
        return `the file that its ${part} names has new contents`;
      case 'sensitive':
        return `its ${part} is now sensitive, which only the state has to record`;
      case 'protected':
        return 'its prevent_destroy is now set, which only the state has to record';
      case 'provider':
        return `the provider changes its ${part}`;
      case 'unknown':
        return `its ${part} uses ${cause.origin}, which is known only at apply`;
      case 'upstream':
        return `its ${part} uses ${cause.address}${cause.attribute ? `.${cause.attribute}` : ''}, and ${happening(cause.address)}`;
      case 'trigger':
        return `replace_triggered_by names ${cause.address}${cause.attribute ? `.${cause.attribute}` : ''}, and ${happening(cause.address)}`;
      case 'parent':
        return `it lives in ${cause.address}, which is replaced`;
      case 'waits':
        return changeAt(cause.address)
          ? `it waits until ${happening(cause.address)}`
          : `it waits for the settings of ${cause.address}`;
    }
  }

  const roots = new Map<Change, Change>();
  /** Remembers each answer, so that a long chain is followed once. */
  function rootOf(start: Change): Change {
    const trail = new Set<Change>();
    let last = start;
    for (
      let next: Change | undefined = start;
      next && !trail.has(next);
      next = roots.has(next) ? undefined : changeAt(addressIn(next.causes[0]))
    ) {
      trail.add(next);
      last = roots.get(next) ?? next;
    }
    for (const each of trail) roots.set(each, last);
    return last;
  }

  function inFull(cause: Cause, change: Change): string {
    const upstream = changeAt(addressIn(cause));
    const root = upstream && rootOf(upstream);
    const [reason] = root?.causes ?? [];
    if (!root || !reason || (root === upstream && reason.kind === 'added')) return step(cause, change);
    const between = root === upstream ? '' : `; that goes back to ${root.address.text}`;
    return `${step(cause, change)}${between}, because ${step(reason, root)}`;
  }

  return { changeAt, step, inFull };
}
