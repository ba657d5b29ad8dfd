// The three provisioners and what each takes. An implementation is loaded when it first runs.
import type { Value } from '../../language/values/value';
import {
  bool,
  emptyFault,
  list,
  map,
  schemaFrom,
  string,
  type Fields,
  type Planned,
} from '../../providers/native/fields';
import { toPlainObject } from '../../providers/native/plain';
import type { Rules } from '../../providers/native/validate';
import type { Schema } from '../../providers/schema';
import { Workdir } from '../../workdir';

/** What one run of a provisioner is given besides its settings. */
export interface Provisioning {
  /** Null for a local provisioner. */
  readonly connection: Value;
  /** The settings hold a secret. A command can turn that into any text at all, so nothing it prints is safe. */
  readonly isWithheld: boolean;
  readonly workdir: Workdir;
  readonly signal: AbortSignal;
  say(line: string): void;
}

interface ProvisionerType {
  readonly schema: Schema;
  readonly rules: Rules;
  readonly isRemote: boolean;
  /** Throws an error with a plain message if it fails. */
  run(config: Value, provisioning: Provisioning): Promise<void>;
}

type Implementation<F extends Fields> = (settings: Planned<F>, provisioning: Provisioning) => Promise<void>;

function provisioner<F extends Fields>(
  fields: F,
  { isRemote, ...rules }: Rules<keyof F & string> & { readonly isRemote: boolean },
  load: () => Promise<Implementation<F>>,
): ProvisionerType {
  const schema = schemaFrom(fields);
  const run: ProvisionerType['run'] = async (config, provisioning) =>
    (await load())(toPlainObject(config, schema) as Planned<F>, provisioning);
  return { schema, rules, isRemote, run };
}

const LOCAL_EXEC = {
  command: string().required(),
  interpreter: list(string()).optional(),
  working_dir: string().optional(),
  environment: map(string()).optional(),
  quiet: bool().optional(),
};
const REMOTE_EXEC = {
  inline: list(string()).optional(),
  script: string().optional().check(emptyFault),
  scripts: list(string())
    .optional()
    .check((paths) => (paths.every(Boolean) ? undefined : 'must hold no null or empty path')),
};
const FILE = {
  source: string().optional().check(emptyFault),
  content: string().optional(),
  destination: string().required().check(emptyFault),
};

export type LocalExecSettings = Planned<typeof LOCAL_EXEC>;
export type RemoteExecSettings = Planned<typeof REMOTE_EXEC>;
export type FileSettings = Planned<typeof FILE>;

export const PROVISIONERS: ReadonlyMap<string, ProvisionerType> = new Map(
  Object.entries({
    'local-exec': provisioner(LOCAL_EXEC, { isRemote: false }, async () => (await import('./local-exec')).localExec),
    'remote-exec': provisioner(
      REMOTE_EXEC,
      { isRemote: true, exactlyOneOf: [['inline', 'script', 'scripts']] },
      async () => (await import('./remote-exec')).remoteExec,
    ),
    file: provisioner(
      FILE,
      { isRemote: true, exactlyOneOf: [['source', 'content']] },
      async () => (await import('./file')).copy,
    ),
  }),
);
