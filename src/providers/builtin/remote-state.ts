import {
  holdsSensitive,
  INFERRED,
  isMapping,
  mark,
  objectValue,
  unmarkDeep,
  type Value,
} from '../../language/values/value';
import { dataSource } from '../native/data-source';
import { dynamic, string } from '../native/fields';
import { ProviderError, type ProviderHost } from '../provider';

const settings = dynamic()
  .optional()
  .check((value) => (isMapping(value) ? undefined : 'must be an object or a map'));

export const REMOTE_STATE = 'terraform_remote_state';

export function outputsSeen(stored: ReadonlyMap<string, Value>, defaults: Value | undefined): Value {
  const outputs = new Map(defaults && isMapping(defaults) ? defaults.entries : []);
  // Terraform reads a sensitive output as a plain one, so a declared mark would refuse what it accepts.
  for (const [name, value] of stored)
    outputs.set(name, holdsSensitive(value) ? mark(unmarkDeep(value), INFERRED) : value);
  return objectValue(outputs);
}

/** There Terraform makes an empty state as it reads, so roots count on `defaults` or `try` until the other is applied. */
const mayBeAbsent = (backend: string, workspace: string): boolean =>
  ['gcs', 'azurerm', ...(workspace === 'default' ? [] : ['pg', 's3'])].includes(backend);

export const remoteState = dataSource({
  schema: {
    backend: string().required(),
    config: settings,
    workspace: string().optional(),
    defaults: settings,
    outputs: dynamic().computed().mirrors('defaults'),
  },
  async read({ backend, config = objectValue([]), workspace = 'default', defaults }, host: ProviderHost) {
    const stored = await host.readOutputs(backend, config, workspace);
    if (!stored) {
      const detail = `The ${backend} backend holds no state for the workspace "${workspace}". Check config, or apply that configuration first.`;
      if (!mayBeAbsent(backend, workspace)) throw new ProviderError('Remote state not found', detail, ['config']);
      host.warn('Remote state not found', `${detail} Until then it has no outputs.`);
    }
    return { outputs: outputsSeen(stored ?? new Map(), defaults) };
  },
});
