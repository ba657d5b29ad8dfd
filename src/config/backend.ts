// Which backend holds the state.
import type { Scope } from '../language/evaluate/scope';
import type { Block } from '../language/syntax/tree';
import type { Backend, StateHost } from '../state/backend';
import { localBackend } from '../state/local-backend';
import { laterRecord } from './data-folder';

export const OWN_RECORD = 'backend.json';

export const recordPath = (): string | undefined => laterRecord(OWN_RECORD, 'terraform.tfstate');

/** Refuses a backend that is not where this folder last kept its state. */
export async function openBackend(block: Block | undefined, scope: Scope, host: StateHost): Promise<Backend> {
  if (!block && !recordPath()) return localBackend();
  return (await import('./backend-setup')).openUnchanged(block, scope, host);
}
