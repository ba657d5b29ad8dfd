import { type Backend, DEFAULT_WORKSPACE } from '../backends/backend';
import { recordPath } from '../backends/data-folder';
import { localBackend } from '../backends/local/backend';
import { diagnose } from '../engine/failures';
import { inspectObjects, type InspectedObject } from '../engine/inspect';
import { screenState } from '../engine/secrets/screen';
import { DiagnosticError, error, fail, messageOf } from '../language/syntax/diagnostics';
import { ValueError } from '../language/values/error';
import { millisecondsIn } from '../language/values/time';
import type { Value } from '../language/values/value';
import type { Slot } from '../state/slot';
import { envelopeIn, unseal } from '../state/cipher';
import { outputsOf } from '../state/codec';
import { parseState } from '../state/format';
import { acquireLock } from '../state/lock';
import { type Contents, copyContents, type Identity } from '../state/state';
import { StateStore } from '../state/store';
import type { RootContext } from './context';
import { checkStateSettings, encryptionOf, hostFor, loadProject, type Project } from './project';

/** A key may depend on `terraform.workspace`, so a state has the cipher of its own workspace, whichever is selected. */
export async function slotIn(project: Project, backend: Backend, workspace: string): Promise<Slot> {
  const { root } = project;
  const own = workspace === root.workspace ? project : { ...project, root: { ...root, workspace } };
  return { ...backend.slot(workspace), cipher: (await encryptionOf(own)).state };
}

/** Refuses a backend that is not where this folder last kept its state. Take its slots with `slotIn`. */
export async function backendOf(project: Project): Promise<Backend> {
  const { root, scopeOf } = project;
  checkStateSettings(project);
  const host = hostFor(project);
  if (!root.module.backend && !recordPath(host.workdir)) return localBackend(host.workdir);
  const { openUnchanged } = await import('../backends/setup');
  return openUnchanged(root.module.backend, scopeOf(root), host);
}

export async function hasWorkspace(backend: Backend, workspace: string): Promise<boolean> {
  return workspace === DEFAULT_WORKSPACE || (await backend.workspaces()).includes(workspace);
}

export async function slotOf(project: Project): Promise<Slot> {
  const { state, stateOut, backup } = project.context.options;
  if (!state && !stateOut && !backup) return selectedSlot(project);
  return (await import('./state-files')).slotByFlags(project, () => selectedSlot(project));
}

/** Terraform's init takes a new name on the same terms. Beside other workspaces, it is likely a slip for one of them. */
async function mayBeNew({ root, context }: Project, backend: Backend): Promise<boolean> {
  // Under -all, a root that lacks the workspace would be made a second time.
  if (!context.workdir.env.TF_WORKSPACE || context.shared) return false;
  return !root.module.backend || (await backend.workspaces()).length === 1;
}

async function selectedSlot(project: Project): Promise<Slot> {
  const { workspace } = project.root;
  const backend = await backendOf(project);
  if ((await hasWorkspace(backend, workspace)) || (await mayBeNew(project, backend)))
    return slotIn(project, backend, workspace);
  fail(
    'The selected workspace does not exist',
    `The backend has no workspace "${workspace}". Create it with tsiac workspace new, or select another.`,
  );
}

/** A state that the user names. It may be in plain text, whatever the configuration asks of the stored one. */
export async function parseStateFile(
  context: RootContext,
  name: string,
  text: string,
): Promise<{ identity: Identity; contents: Contents }> {
  const cipher = envelopeIn(text) && (await encryptionOf(loadProject(context))).state;
  try {
    return (await unseal(text, name, cipher, parseState)).parsed;
  } catch (thrown) {
    if (!(thrown instanceof ValueError)) throw thrown;
    fail('Cannot read the state', `${name} cannot be used: ${thrown.message}.`);
  }
}

/** For commands that only look. The journal is folded in memory. */
export async function readState(project: Project): Promise<StateStore> {
  const store = await StateStore.load(await slotOf(project));
  project.context.user.tell(store.warnings);
  return store;
}

/** Holds the lock until the work has ended, however it ends. */
export async function withLock<T>(
  { user, options, shared }: RootContext,
  slot: Slot,
  operation: string,
  work: () => Promise<T>,
): Promise<T> {
  const timeoutMs = millisecondsIn(options.lockTimeout ?? '0');
  if (!(timeoutMs >= 0)) fail('Invalid -lock-timeout', 'Write a number and a unit, such as 30s or 5m.');
  if (options.lock === false) return work();
  const onWait = ({ Who }: { Who: string }): void => user.note(`Waiting for the state lock, which ${Who} holds...\n`);
  const id = await acquireLock(slot, {
    operation: shared ? `${operation} -all` : operation,
    id: shared?.lockId,
    timeoutMs,
    onWait,
    signal: user.signal,
  });
  const [outcome] = await Promise.allSettled([work()]);
  try {
    await slot.unlock(id);
  } catch (thrown) {
    const detail = `${slot.name} may still be locked: ${slot.workdir.shown(messageOf(thrown))}\nOnce the cause is mended, run: tsiac force-unlock ${id}`;
    const earlier = outcome.status === 'rejected' ? diagnose(outcome.reason) : [];
    throw new DiagnosticError([...earlier, error('Cannot unlock the state', detail)]);
  }
  if (outcome.status === 'rejected') throw outcome.reason;
  return outcome.value;
}

/** The lock is taken before the state is read. */
export async function withLockedState<T>(
  project: Project,
  operation: string,
  work: (store: StateStore) => Promise<T>,
): Promise<T> {
  const slot = await slotOf(project);
  return withLock(project.context, slot, operation, async () => work(await loadLocked(project.context, slot)));
}

export async function loadLocked(context: RootContext, slot: Slot): Promise<StateStore> {
  const store = await StateStore.load(slot);
  await screenState(store.contents, context.providers.forReading, context.secrets);
  context.user.tell(store.warnings);
  return store;
}

/** The state's values, with their marks. */
export async function inspectState(
  contents: Contents,
  context: RootContext,
): Promise<{ objects: InspectedObject[]; outputs: ReadonlyMap<string, Value> }> {
  await screenState(contents, context.providers.forReading, context.secrets);
  return {
    objects: await inspectObjects([...contents.objects.values()], context.providers.forReading),
    outputs: outputsOf(contents),
  };
}

/** `edit` changes a copy, and gives a line for each change. With none, nothing is stored. */
export function editState(
  project: Project,
  operation: string,
  edit: (contents: Contents) => string[] | Promise<string[]>,
  isDryRun = false,
): Promise<string[]> {
  return withLockedState(project, operation, async (store) => {
    const contents = copyContents(store.contents);
    const lines = await edit(contents);
    if (lines.length > 0 && !isDryRun) await store.replace(contents);
    return lines;
  });
}
