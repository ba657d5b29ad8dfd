// Causes, as the words that follow "because".
import { posix } from 'node:path';
import type { Cause, Change, Plan, Revision } from '../engine/plan/plan';
import { formatPath } from '../language/values/path';
import { formatKey } from '../state/address';
import { harmless } from './look';

const REMOVALS = {
  block: 'its block is no longer in the configuration',
  module: 'its module instance is no longer in the configuration',
  count: 'count no longer reaches its index',
  for_each: 'for_each no longer has its key',
  enabled: 'it is no longer enabled',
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

const FILE_EDITS = {
  contents: 'has other contents',
  endings: 'has other line endings, and no other change',
  added: 'is new',
  fewer: 'has lost a file',
};

export function editText(edit: Revision): string {
  const inRoot = (path: string): string => (edit.root && !posix.isAbsolute(path) ? posix.join(edit.root, path) : path);
  if (edit.kind === 'line') return `${inRoot(edit.place)} was edited`;
  if (edit.kind === 'file') return harmless(`${inRoot(edit.path)} ${FILE_EDITS[edit.how]}`);
  const { kind, name, before, after, root } = edit;
  const own = kind === 'output' ? `the output ${name}` : name.replace(/^registry\.terraform\.io\//, 'provider ');
  const subject = root ? `${own} of ${root}` : own;
  return harmless(before === undefined ? `${subject} changed` : `${subject} went from ${before} to ${after}`);
}

export const editsIn = (cause: Cause): readonly Revision[] => ('edits' in cause && cause.edits) || [];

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
    const edits = editsIn(cause).map(editText).join(', and ');
    if (!edits) return bareStep(cause, change);
    if (cause.kind === 'edit' || cause.kind === 'file') return `its ${formatPath(cause.path)} changed: ${edits}`;
    return cause.kind === 'answer'
      ? edits
      : `${cause.kind === 'added' ? 'it is new' : bareStep(cause, change)}: ${edits}`;
  }

  function bareStep(cause: Cause, change: Change): string {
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
        return cause.reconfigured
          ? 'its provider has other settings, and does not find it (it may still exist where the old ones led)'
          : 'it was deleted outside tsiac';
      case 'unfinished':
        return 'the last apply did not finish this';
      case 'left out':
        return 'the last apply, with -target or -exclude, left this out';
      case 'answer':
        return 'what it reads has changed';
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
        // The record of the last apply shows no edit, so none is claimed.
        if (cause.edits) return `its ${part} is not what the configuration asks for (${cause.place})`;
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
        if (changeAt(cause.address)?.foreseen) return `it waits for the root that ${cause.address} reads`;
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
