// Which backend holds the state.
import type { Scope } from '../language/evaluate/scope';
import type { Block } from '../language/syntax/tree';
import type { Backend, StateHost } from './backend';
import { localBackend } from './local/backend';
import { recordPath } from './data-folder';

/** Refuses a backend that is not where this folder last kept its state. */
export async function openBackend(block: Block | undefined, scope: Scope, host: StateHost): Promise<Backend> {
  if (!block && !recordPath(host.workdir)) return localBackend(host.workdir);
  return (await import('./setup')).openUnchanged(block, scope, host);
}
