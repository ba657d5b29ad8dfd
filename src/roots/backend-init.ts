// What init does about the backend: records its settings, and copies the states if it has moved.
import { rmSync } from 'node:fs';
import { refuseChange, type Setup, setUpBackend, type SetupRequest } from '../backends/setup';
import { connectBackend } from '../backends/choice';
import { fail } from '../language/syntax/diagnostics';
import type { Slot } from '../state/slot';
import { StateStore } from '../state/store';
import type { RootContext, User } from './context';
import { refuseTogether } from './plan-options';
import { checkStateSettings, hostFor, type Project } from './project';
import { slotIn, withLock } from './state';
import { isSameFile } from './state-files';

export interface BackendInit extends SetupRequest {
  readonly migrateState?: boolean;
  readonly forceCopy?: boolean;
}

interface Copy {
  readonly source: StateStore;
  readonly target: StateStore;
}

function withLocks<T>(context: RootContext, [slot, ...rest]: readonly Slot[], work: () => Promise<T>): Promise<T> {
  return slot ? withLock(context, slot, 'migration', () => withLocks(context, rest, work)) : work();
}

const overwrites = ({ source, target }: Copy): boolean =>
  target.contents.objects.size > 0 && target.text !== source.text;

async function approve(user: User, copies: readonly Copy[]): Promise<void> {
  const line = (copy: Copy): string =>
    `  ${copy.source.slot.name} to ${copy.target.slot.name}${overwrites(copy) ? ', in place of a state that holds resources' : ''}\n`;
  const question = `Copy these states to the new backend?\n${copies.map(line).join('')}  Only "yes" copies them.`;
  if (copies.length === 0 || (await user.confirms?.(question))) return;
  fail('Migration cancelled', 'Nothing was copied. Answer "yes", or add -force-copy.');
}

/** A local state that stayed where it was would go stale, and be taken for the real one. */
async function retire(store: StateStore): Promise<void> {
  const { name, journalPath, workdir } = store.slot;
  await store.keepCopy(`${name}.backup`);
  rmSync(workdir.path(name));
  if (store.warnings.length === 0) rmSync(workdir.path(journalPath), { force: true });
}

/** A new name of the server leads to the same state, whose lock this run holds already. */
const isThereAlready = async ({ slot, text }: StateStore, target: Slot): Promise<boolean> =>
  slot.isRemote === true && !slot.workdir.exists(slot.journalPath) && (await StateStore.load(target)).text === text;

async function carryOut(user: User, copy: Copy): Promise<void> {
  const { source, target } = copy;
  const kept = overwrites(copy) && (await target.keepCopy());
  await target.adopt(source.identity, source.contents);
  user.say(`Copied ${source.slot.name} to ${target.slot.name}.${kept ? ` What was there is in ${kept}.` : ''}\n`);
}

/** All states are locked and read before any is written. `record` comes once all are in their new place. */
async function migrate(project: Project, { former, backend, record }: Setup, asks: boolean): Promise<void> {
  const { context } = project;
  const { user } = context;
  checkStateSettings(project);
  const from = await connectBackend(former!, hostFor(project));
  const pairs: [source: Slot, target: Slot][] = [];
  for (const workspace of await from.workspaces()) {
    const source = await slotIn(project, from, workspace);
    const target = { ...backend.slot(workspace), cipher: source.cipher };
    // With a new path or prefix, some workspaces stay where they are.
    if (source.name !== target.name && (target.isRemote || !isSameFile(source, target.name)))
      pairs.push([source, target]);
  }
  const sources = pairs.map(([source]) => source);
  await withLocks(context, sources, async () => {
    const wanted = new Map<Slot, StateStore>();
    for (const [sourceSlot, targetSlot] of pairs) {
      const source = await StateStore.load(sourceSlot);
      user.tell(source.warnings);
      if (source.text === undefined) continue;
      if (await isThereAlready(source, targetSlot)) user.say(`${targetSlot.name} holds its state already.\n`);
      else wanted.set(targetSlot, source);
    }
    await withLocks(context, [...wanted.keys()], async () => {
      const copies: Copy[] = [];
      for (const [slot, source] of wanted) copies.push({ source, target: await StateStore.load(slot) });
      if (asks) await approve(user, copies);
      for (const copy of copies) await carryOut(user, copy);
      record();
      for (const { source } of copies) if (!source.slot.isRemote) await retire(source);
    });
  });
}

export async function initBackend(project: Project, options: BackendInit): Promise<void> {
  const { root, scopeOf } = project;
  const migrates = options.migrateState || options.forceCopy;
  if (migrates && options.reconfigure) {
    refuseTogether('-reconfigure', '-migrate-state or -force-copy');
  }
  const setup = await setUpBackend(root.module.backend, scopeOf(root), hostFor(project), options);
  const { choice, backend, former, record } = setup;
  if (former && !migrates) return refuseChange(former, choice, project.context.workdir);
  if (former) return migrate(project, setup, !options.forceCopy);
  // A wrong bucket or missing right shows now, and before anything is recorded.
  await backend.slot(project.root.workspace).read(true);
  record();
}
