// An implementation is loaded when it first runs.
import type { Value } from '../../language/values/value';
import { type Fields, type Planned, schemaFrom } from '../../providers/native/fields';
import { toPlainObject } from '../../providers/native/plain';
import type { Rules } from '../../providers/native/validate';
import type { Schema } from '../../providers/schema';
import { FILE, LOCAL_EXEC, type Provisioning, REMOTE_EXEC } from './types';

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
