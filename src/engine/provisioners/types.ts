// The three provisioners and what each takes.
import type { Value } from '../../language/values/value';
import { bool, emptyFault, list, map, string, type Planned } from '../../providers/native/fields';
import type { Workdir } from '../../workdir';

/** What one run of a provisioner is given besides its settings. */
export interface Provisioning {
  /** Null for a local provisioner. */
  readonly connection: Value;
  /** The settings hold a secret. A command can turn that into any text at all, so nothing it prints is safe. */
  readonly isWithheld: boolean;
  readonly workdir: Workdir;
  readonly signal: AbortSignal;
  say(line: string, isConfigured?: boolean): void;
}

export const LOCAL_EXEC = {
  command: string().required(),
  interpreter: list(string()).optional(),
  working_dir: string().optional(),
  environment: map(string()).optional(),
  quiet: bool().optional(),
};
export const REMOTE_EXEC = {
  inline: list(string()).optional(),
  script: string().optional().check(emptyFault),
  scripts: list(string())
    .optional()
    .check((paths) => (paths.every(Boolean) ? undefined : 'must hold no null or empty path')),
};
export const FILE = {
  source: string().optional().check(emptyFault),
  content: string().optional(),
  destination: string().required().check(emptyFault),
};

export type LocalExecSettings = Planned<typeof LOCAL_EXEC>;
export type RemoteExecSettings = Planned<typeof REMOTE_EXEC>;
export type FileSettings = Planned<typeof FILE>;
