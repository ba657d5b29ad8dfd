// From a backend's type and settings to the backend. One that we do not have is refused, never taken for an empty state.
import { fail, type Diagnostic, type Range } from '../language/syntax/diagnostics';
import type { Block } from '../language/syntax/tree';
import { valueAt } from '../language/values/path';
import type { Backend, BackendType, StateHost } from './backend';
import { checkNames, decodeSettings, type Settings } from './settings';
import { BACKENDS } from './table';

export interface BackendChoice {
  readonly type: string;
  readonly settings: Settings;
  readonly range?: Range | undefined;
}

export const DEFAULT_BACKEND: BackendChoice = { type: 'local', settings: new Map() };

export const backendTypeOf = (block: Block | undefined): string =>
  block?.type === 'cloud' ? 'cloud' : (block?.labels[0] ?? 'local');

export function loadBackendType({ type, range }: Omit<BackendChoice, 'settings'>): Promise<BackendType> {
  const load = BACKENDS.get(type);
  if (load) return load();
  const known = new Intl.ListFormat('en-GB').format(BACKENDS.keys());
  fail('Unsupported backend', `tsiac does not have the ${type} backend, only ${known}.`, range);
}

/** What can be told without variables, -backend-config or a call. */
export async function checkBackend(block: Block, diagnostics: Diagnostic[]): Promise<void> {
  const type = backendTypeOf(block);
  const { fields } = await loadBackendType({ type, range: block.header });
  checkNames(fields, block.body, `The ${type} backend`, diagnostics);
}

export async function locationOf({ type, settings }: BackendChoice): Promise<string> {
  const text = (name: string, ...inner: string[]): string | undefined => {
    const whole = settings.get(name)?.value;
    const value = whole && valueAt(whole, inner);
    return value?.kind === 'string' ? value.value : undefined;
  };
  return (await BACKENDS.get(type)?.())?.location(text) ?? `the ${type} backend`;
}

/** `elsewhere` is a sentence on where else a missing argument can be given. */
export async function connectBackend(choice: BackendChoice, host: StateHost, elsewhere = ''): Promise<Backend> {
  const { type, settings, range } = choice;
  const { fields, rules = {}, connect } = await loadBackendType(choice);
  return connect(decodeSettings(fields, rules, settings, { name: `The ${type} backend`, range, elsewhere }), host);
}
