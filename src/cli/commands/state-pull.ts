import type { Run } from '../command';
import { openProject } from '../project';
import { readState } from '../state-access';

export const run: Run = async (invocation) => {
  invocation.terminal.give((await readState(openProject(invocation))).text ?? '');
  return 0;
};
