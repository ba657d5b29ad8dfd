import type { Run } from '../command';
import { setTainted } from '../state-edit';

export const run: Run = (invocation) => setTainted(invocation, true);
