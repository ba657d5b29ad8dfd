// From a backend's type and settings to the backend. One that we do not have is refused, never taken for an empty state.
import { fail, type Diagnostic, type Range } from '../language/syntax/diagnostics';
import type { Block } from '../language/syntax/tree';
import { valueAt } from '../language/values/path';
import { BOOL } from '../language/values/types';
import { stringValue } from '../language/values/value';
import type { Env } from '../workdir';
import { type Backend, type BackendType, type StateHost, withoutUrlLogins } from './backend';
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

/** What comes from the environment is never recorded, so it is added only here. */
function withEnvironment(given: Settings, { fields, environment = {} }: BackendType, env: Env): Settings {
  const settings = new Map(given);
  for (const [name, variables] of Object.entries(environment)) {
    const value = given.get(name)?.value;
    if (value && value.kind !== 'null' && !(value.kind === 'string' && value.value === '')) continue;
    settings.delete(name);
    const variable = variables.find((each) => env[each]);
    if (!variable) continue;
    const text = env[variable]!;
    const isFlag = fields[name]!.attribute.type === BOOL && /^([01tf]|true|false)$/i.test(text);
    settings.set(name, { value: stringValue(isFlag ? String(/^[1t]/i.test(text)) : text), variable });
  }
  return settings;
}

export async function locationOf({ type, settings: given }: BackendChoice, env: Env): Promise<string> {
  const backendType = await BACKENDS.get(type)?.();
  if (!backendType) return `the ${type} backend`;
  const settings = withEnvironment(given, backendType, env);
  const text = (name: string, ...inner: string[]): string | undefined => {
    const whole = settings.get(name)?.value;
    const value = whole && valueAt(whole, inner);
    return value?.kind === 'string' ? value.value : undefined;
  };
  return withoutUrlLogins(backendType.location(text, env));
}

/** `elsewhere` is a sentence on where else a missing argument can be given. */
export async function connectBackend(choice: BackendChoice, host: StateHost, elsewhere = ''): Promise<Backend> {
  const { type, range } = choice;
  const backendType = await loadBackendType(choice);
  const { fields, rules = {}, connect } = backendType;
  const settings = withEnvironment(choice.settings, backendType, host.workdir.env);
  return connect(decodeSettings(fields, rules, settings, { name: `The ${type} backend`, range, elsewhere }), host);
}
