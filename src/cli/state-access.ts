import { type Backend, DEFAULT_WORKSPACE } from '../backends/backend';
import { openBackend } from '../backends/open';
import { diagnose } from '../engine/failures';
import { inspectObjects, type InspectedObject } from '../engine/inspect';
import { screenState } from '../engine/secrets/screen';
import { DiagnosticError, error, fail, messageOf } from '../language/syntax/diagnostics';
import { ValueError } from '../language/values/error';
import { millisecondsIn } from '../language/values/time';
import type { Value } from '../language/values/value';
import type { Slot } from '../state/slot';
import { envelopeIn, unseal, type Cipher } from '../state/cipher';
import { outputsOf } from '../state/codec';
import { parseState } from '../state/format';
import { acquireLock } from '../state/lock';
import type { Contents, Identity } from '../state/state';
import { StateStore } from '../state/store';
import type { Invocation } from './command';
import { encryptionOf, hostFor, openProject, type Project } from './project';
import { supplyForReading } from './provider-supply';
import type { Terminal } from './terminal';

export function withCipher(backend: Backend, cipher: Cipher | undefined): Backend {
  return { ...backend, slot: (workspace) => ({ ...backend.slot(workspace), cipher }) };
}

export async function backendOf(project: Project): Promise<Backend> {
  const { root, scopeOf } = project;
  const { state: cipher } = await encryptionOf(project);
  return withCipher(await openBackend(root.module.backend, scopeOf(root), hostFor(project)), cipher);
}

export async function hasWorkspace(backend: Backend, workspace: string): Promise<boolean> {
  return workspace === DEFAULT_WORKSPACE || (await backend.workspaces()).includes(workspace);
}

export async function slotOf(project: Project): Promise<Slot> {
  const { workspace } = project.surroundings;
  const backend = await backendOf(project);
  if (await hasWorkspace(backend, workspace)) return backend.slot(workspace);
  fail(
    'The selected workspace does not exist',
    `The backend has no workspace "${workspace}". Create it with tsiac workspace new, or select another.`,
  );
}

/** A state that the user names. It may be in plain text, whatever the configuration asks of the stored one. */
export async function parseStateFile(
  invocation: Invocation,
  name: string,
  text: string,
): Promise<{ identity: Identity; contents: Contents }> {
  const cipher = envelopeIn(text) && (await encryptionOf(openProject(invocation))).state;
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
  project.invocation.terminal.tell(store.warnings);
  return store;
}

/** Holds the lock until the work has ended, however it ends. */
export async function withLock<T>(
  { terminal, flags }: Invocation,
  slot: Slot,
  operation: string,
  work: () => Promise<T>,
): Promise<T> {
  const timeoutMs = millisecondsIn(flags.lockTimeout ?? '0');
  if (!(timeoutMs >= 0)) fail('Invalid -lock-timeout', 'Write a number and a unit, such as 30s or 5m.');
  if (flags.lock === false) return work();
  const onWait = ({ Who }: { Who: string }): void =>
    terminal.note(`Waiting for the state lock, which ${Who} holds...\n`);
  const id = await acquireLock(slot, { operation, timeoutMs, onWait, signal: terminal.signal });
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
  const { invocation } = project;
  const slot = await slotOf(project);
  return withLock(invocation, slot, operation, async () => {
    const store = await StateStore.load(slot);
    await screenState(store.contents, supplyForReading, invocation.terminal.look.secrets);
    invocation.terminal.tell(store.warnings);
    return work(store);
  });
}

/** The state's values, with their marks. */
export async function inspectState(
  contents: Contents,
  { look }: Terminal,
): Promise<{ objects: InspectedObject[]; outputs: ReadonlyMap<string, Value> }> {
  await screenState(contents, supplyForReading, look.secrets);
  return {
    objects: await inspectObjects([...contents.objects.values()], supplyForReading),
    outputs: outputsOf(contents),
  };
}
