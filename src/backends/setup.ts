// Merges the backend block with -backend-config, and compares the result with what this folder last used.
import { constantScope, type Scope } from '../language/evaluate/scope';
import { fail, sourceFile } from '../language/syntax/diagnostics';
import { parseBody } from '../language/syntax/parse';
import { readSource } from '../language/syntax/source';
import type { Block } from '../language/syntax/tree';
import { isPrimitiveType } from '../language/values/types';
import { stringValue } from '../language/values/value';
import type { Fields } from '../providers/native/fields';
import type { Slot } from '../state/slot';
import type { Workdir } from '../workdir';
import type { Backend, StateHost } from './backend';
import { localBackend } from './local/backend';
import { readRecord, rowOf, writeRecord } from './record';
import { settingsIn, type Settings } from './settings';
import {
  type BackendChoice,
  backendTypeOf,
  connectBackend,
  DEFAULT_BACKEND,
  loadBackendType,
  locationOf,
} from './choice';
import { BACKENDS } from './table';

/** One -backend-config: a file of settings, or `name=value`. Neither is ever quoted, as both may hold credentials. */
export function overridesIn(workdir: Workdir, text: string, fields: Fields = {}): Settings {
  const [, name, value] = /^\s*([\w-]+)\s*=(.*)$/s.exec(text) ?? [];
  // A text may look like an expression, as a key in JSON does, so the argument's type decides.
  const type = fields[name ?? '']?.attribute?.type;
  const isExpression = type && !isPrimitiveType(type) && /^\s*[[{]/.test(value!);
  if (name !== undefined && !isExpression) return new Map([[name, { value: stringValue(value!) }]]);
  const file = name === undefined ? readSource(workdir, text, false) : sourceFile('-backend-config', text, false);
  return settingsIn(parseBody(file), constantScope);
}

/** An encrypted state counts as one that does. */
const holdsResources = async (slot: Slot): Promise<boolean> =>
  /"(instances|encrypted_data)"/.test((await slot.read()) ?? '');

/** Whether a backend that was never used here lacks a state that the default one holds, with resources in it. */
async function leavesLocalState(workdir: Workdir, backend: Backend): Promise<boolean> {
  const local = localBackend(workdir);
  for (const workspace of await local.workspaces()) {
    const slot = local.slot(workspace);
    const holdsAny = (await holdsResources(slot)) || workdir.exists(slot.journalPath);
    if (holdsAny && !(await holdsResources(backend.slot(workspace)))) return true;
  }
  return false;
}

export interface Setup {
  readonly choice: BackendChoice;
  readonly backend: Backend;
  /** Where the state has been until now, if that is somewhere else. */
  readonly former: BackendChoice | undefined;
  readonly isRecorded: boolean;
  record(): void;
}

export interface SetupRequest {
  /** If given, they take the place of those that were recorded. */
  readonly backendConfig?: readonly string[] | undefined;
  /** Go by nothing that this folder has used before. */
  readonly reconfigure?: boolean | undefined;
}

export async function setUpBackend(
  block: Block | undefined,
  scope: Scope,
  host: StateHost,
  request: SetupRequest,
): Promise<Setup> {
  const { backendConfig, reconfigure } = request;
  const { workdir } = host;
  const [type, range] = [backendTypeOf(block), block?.header];
  const backendType = await loadBackendType({ type, range });
  if (!block && backendConfig) {
    fail('No backend to configure', '-backend-config needs a backend block, which may be empty: backend "s3" {}');
  }
  const written: Settings = block ? settingsIn(block.body, scope) : new Map();
  const row = rowOf(written, backendType);
  const recorded = reconfigure ? undefined : readRecord(workdir, written, row);
  const kept: Settings = block && recorded?.type === type ? recorded.overrides : new Map();
  // An empty -backend-config only drops those that were recorded.
  const overrides = backendConfig
    ? new Map(backendConfig.filter(Boolean).flatMap((text) => [...overridesIn(workdir, text, backendType.fields)]))
    : kept;
  const choice = { type, range, settings: new Map([...written, ...overrides]) };
  const backend = await connectBackend(choice, host, 'Set it here, or with tsiac init -backend-config.');
  const before = recorded ?? DEFAULT_BACKEND;
  const differs = !reconfigure && (await locationOf(before, workdir.env)) !== (await locationOf(choice, workdir.env));
  return {
    choice,
    backend,
    former: differs && (recorded || (await leavesLocalState(workdir, backend))) ? before : undefined,
    isRecorded: recorded !== undefined,
    record: () => writeRecord(workdir, { type, block: row, overrides: rowOf(overrides, backendType) }),
  };
}

export async function refuseChange(former: BackendChoice, choice: BackendChoice, { env }: Workdir): Promise<never> {
  fail(
    'The backend has changed',
    `The state has been in ${await locationOf(former, env)}, and the configuration now names ${await locationOf(choice, env)}.\n` +
      `To copy it there, run ${BACKENDS.has(former.type) ? 'tsiac' : 'terraform'} init -migrate-state. ` +
      'To use what is there already, run tsiac init -reconfigure.',
    choice.range,
  );
}

export async function openUnchanged(block: Block | undefined, scope: Scope, host: StateHost): Promise<Backend> {
  const { choice, backend, former, isRecorded, record } = await setUpBackend(block, scope, host, {});
  if (former) return refuseChange(former, choice, host.workdir);
  if (isRecorded || !block) return backend;
  // The first state that is found or written settles where this folder keeps it, so a mistyped key binds nobody.
  let isSettled = false;
  const settle = (): void => {
    if (!isSettled) record();
    isSettled = true;
  };
  return {
    ...backend,
    slot(workspace) {
      const slot = backend.slot(workspace);
      return {
        ...slot,
        async read(unchecked) {
          const text = await slot.read(unchecked);
          if (text !== undefined) settle();
          return text;
        },
        write: async (text, backup) => (settle(), slot.write(text, backup)),
      };
    },
  };
}
