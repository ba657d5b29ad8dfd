import type { Run } from '../command';
import { enterWorkspace } from './workspace-select';

export const run: Run = (invocation) => enterWorkspace(invocation, 'new');
