import { connectBackend } from '../backends/choice';
import { checkWorkspaceName } from '../backends/workspace';
import { screenState } from '../engine/secrets/screen';
import { isMapping, type Value } from '../language/values/value';
import { StateStore } from '../state/store';
import { hostFor, type Project } from './project';
import { supplyForReading } from './provider-supply';
import { encryptionOf, outputsOf } from './state-access';

/** For terraform_remote_state. Gives nothing if there is no such state. */
export async function readRemoteOutputs(
  project: Project,
  type: string,
  config: Value,
  workspace: string,
): Promise<ReadonlyMap<string, Value> | undefined> {
  const settings = new Map(Array.from(isMapping(config) ? config.entries : [], ([name, value]) => [name, { value }]));
  const backend = await connectBackend({ type, settings }, hostFor(project));
  const { remoteState: cipher } = await encryptionOf(project);
  const { identity, contents } = await StateStore.load({ ...backend.slot(checkWorkspaceName(workspace)), cipher });
  await screenState(contents, supplyForReading, project.invocation.terminal.look.secrets);
  return identity.lineage ? outputsOf(contents) : undefined;
}
