// Updates that many objects share, which are shown once. Nothing that creates, destroys or forgets is among them.
import type { TypeLookup } from '../engine/inspect';
import type { Change } from '../engine/plan/plan';
import { appendAt } from '../maps';
import { renderBody } from './block-diff';
import type { Explainer } from './causes';
import type { Look } from './look';
import { notesOn } from './plan-summary';

export interface Page {
  readonly look: Look;
  readonly typeOf: TypeLookup;
  readonly explain: Explainer;
}

const FEWEST_SHARING = 3;

export interface Entry {
  readonly changes: readonly Change[];
  /** Absent for a change that stands alone. `notes` are those that all have. */
  readonly shared?: { readonly diff: string; readonly notes: readonly string[] };
}

/** In the order given, with each shared change at the place of its first object. */
export function entriesIn({ look, typeOf, explain }: Page, changes: readonly Change[], isFull: boolean): Entry[] {
  const byBody = new Map<string, Change[]>();
  for (const change of isFull ? [] : changes) {
    if (change.action !== 'update') continue;
    const layout = { look, owner: change.address.text, hasSigns: true, replacePaths: [], isShared: true };
    appendAt(byBody, renderBody(layout, typeOf(change)?.schema, [change.before, change.after]), change);
  }
  const entries = new Map<Change, Entry>();
  for (const [body, group] of byBody) {
    if (!body || group.length < FEWEST_SHARING) continue;
    const lists = group.map((change) => notesOn(change, explain));
    const notes = lists.reduce((common, list) => common.filter((note) => list.includes(note)));
    const diff = `${look.paint('yellow', '  ~')} each of them {\n${body}    }\n`;
    const entry = { changes: group, shared: { diff, notes } };
    for (const change of group) entries.set(change, entry);
  }
  return [...new Set(changes.map((change) => entries.get(change) ?? { changes: [change] }))];
}

export const ownNotes = ({ explain }: Page, change: Change, { shared }: Entry): string[] =>
  notesOn(change, explain).filter((note) => !shared?.notes.includes(note));
