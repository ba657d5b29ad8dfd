// From a backend's type and settings to the backend. One that we do not have is refused, never taken for an empty state.
import { normalize } from 'node:path';
import { fail, type Diagnostic, type Range } from '../language/syntax/diagnostics';
import type { Block } from '../language/syntax/tree';
import { childAt } from '../language/values/path';
import { string } from '../providers/native/fields';
import type { Backend, StateHost } from '../state/backend';
import { STATE_FILE, WORKSPACE_FOLDER, localBackend } from '../state/local-backend';
import { checkNames, decodeSettings, type Settings } from './backend-settings';
import { ownData } from './data-folder';

export interface BackendChoice {
  readonly type: string;
  readonly settings: Settings;
  readonly range?: Range | undefined;
}

export const DEFAULT_BACKEND: BackendChoice = { type: 'local', settings: new Map() };

/** The settings that say where the states are, as opposed to how they are reached. */
export const LOCATING = ['path', 'workspace_dir', 'bucket', 'key', 'workspace_key_prefix', 'endpoint', 'endpoints'];

const LOCAL_FIELDS = { path: string().optional(), workspace_dir: string().optional() };

export const backendTypeOf = (block: Block | undefined): string =>
  block?.type === 'cloud' ? 'cloud' : (block?.labels[0] ?? 'local');

export const isSupported = (type: string): boolean => type === 'local' || type === 's3';

export function checkSupported({ type, range }: Pick<BackendChoice, 'type' | 'range'>): void {
  if (isSupported(type)) return;
  fail('Unsupported backend', `tsiac does not have the ${type} backend, only local and s3.`, range);
}

/** What can be told without variables, -backend-config or a call. */
export async function checkBackend(block: Block, diagnostics: Diagnostic[]): Promise<void> {
  const type = backendTypeOf(block);
  checkSupported({ type, range: block.header });
  const fields = type === 'local' ? LOCAL_FIELDS : (await import('../state/s3/settings')).S3_FIELDS;
  checkNames(fields, block.body, `The ${type} backend`, diagnostics);
}

/** For people, and the same for two choices only if they hold the same states. */
export function locationOf({ type, settings }: BackendChoice): string {
  const text = (name: string, inner?: string): string | undefined => {
    const whole = settings.get(name)?.value;
    const value = whole && inner ? childAt(whole, inner) : whole;
    return value?.kind === 'string' ? value.value : undefined;
  };
  if (type === 'local') {
    return `${normalize(text('path') || STATE_FILE)} (workspaces in ${normalize(text('workspace_dir') || WORKSPACE_FOLDER)})`;
  }
  if (!isSupported(type)) return `the ${type} backend`;
  const server = text('endpoints', 's3') || text('endpoint');
  return `s3://${text('bucket')}/${text('key')}${server ? ` at ${server}` : ''} (workspaces under "${text('workspace_key_prefix') ?? 'env:'}")`;
}

/** `elsewhere` is a sentence on where else a missing argument can be given. */
export async function connectBackend(choice: BackendChoice, host: StateHost, elsewhere = ''): Promise<Backend> {
  const { type, settings, range } = choice;
  checkSupported(choice);
  const owner = { name: `The ${type} backend`, range, elsewhere };
  if (type === 'local') {
    const { path, workspace_dir: folder } = decodeSettings(LOCAL_FIELDS, {}, settings, owner);
    return localBackend(path || undefined, folder || undefined);
  }
  const { S3_FIELDS, S3_RULES } = await import('../state/s3/settings');
  const decoded = decodeSettings(S3_FIELDS, S3_RULES, settings, owner);
  return (await import('../state/s3/backend')).s3Backend(decoded, ownData('journals'), host);
}
