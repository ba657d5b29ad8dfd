import type { StateHost } from '../backends/backend';
import { connectBackend } from '../backends/choice';
import type { Encryption } from '../backends/encryption';
import { checkWorkspaceName } from '../backends/workspace';
import { screenState } from '../engine/secrets/screen';
import { isMapping, type Value } from '../language/values/value';
import { outputsOf } from '../state/codec';
import { StateStore } from '../state/store';
import type { RootContext } from './context';

/** For terraform_remote_state. Gives nothing if there is no such state. */
export async function readRemoteOutputs(
  host: StateHost,
  { remoteState: cipher }: Encryption,
  context: RootContext,
  type: string,
  config: Value,
  workspace: string,
): Promise<ReadonlyMap<string, Value> | undefined> {
  const settings = new Map(Array.from(isMapping(config) ? config.entries : [], ([name, value]) => [name, { value }]));
  const backend = await connectBackend({ type, settings }, host);
  const { identity, contents } = await StateStore.load({ ...backend.slot(checkWorkspaceName(workspace)), cipher });
  await screenState(contents, context.providers.forReading, context.secrets);
  return identity.lineage ? outputsOf(contents) : undefined;
}
