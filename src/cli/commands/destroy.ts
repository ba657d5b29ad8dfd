import type { Run } from '../command';
import { run as apply } from './apply';

export const run: Run = (invocation) => apply({ ...invocation, flags: { ...invocation.flags, destroy: true } });
