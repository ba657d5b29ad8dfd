// What each backend's folder provides. contract.test.ts holds every backend to it.
import type { Fields, Planned } from '../providers/native/fields';
import type { Rules } from '../providers/native/validate';
import type { Slot } from '../state/slot';
import type { Env, Workdir } from '../workdir';

/** What a backend or a key provider needs from the layers above it. */
export interface StateHost {
  readonly workdir: Workdir;
  /** One line for the debug log. */
  trace(line: string): void;
  warn(summary: string, detail: string): void;
}

export interface Backend {
  /** `default` is always among them. */
  workspaces(): Promise<string[]>;
  slot(workspace: string): Slot;
  deleteWorkspace(workspace: string): Promise<void>;
}

export interface BackendType<F extends Fields = Fields> {
  readonly fields: F;
  readonly rules?: Rules;
  /** For each setting that has them, the variables that stand in for it. The first that is set counts. */
  readonly environment?: Readonly<Record<string, readonly string[]>>;
  /** The settings that say where the states are, as opposed to how they are reached. */
  readonly locating: readonly string[];
  /** Where such a setting can hold a login too, as a URL can: the setting without it. */
  withoutLogin?(text: string): string;
  /**
   * For people, and the same for two choices only if they hold the same states. `text` gives an unchecked setting, or
   * its variable.
   */
  location(text: (...path: string[]) => string | undefined, env: Env): string;
  /** Makes no call that it can leave to a slot. */
  connect(settings: Planned<F>, host: StateHost): Promise<Backend>;
}

/** An endpoint may hold a login, which is no part of a state's place, and is never shown. */
export const withoutUrlLogins = (text: string): string => text.replace(/:\/\/[^/\s]*@/g, '://');

export const DEFAULT_WORKSPACE = 'default';

export const WRITTEN_BY_ANOTHER = 'something else has changed it since this run read it, and that change was kept.';
