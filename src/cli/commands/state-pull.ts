import { loadProject } from '../../roots/project';
import { readState } from '../../roots/state';
import type { Run } from '../command';

export const run: Run = async (invocation) => {
  invocation.terminal.give((await readState(loadProject(invocation.root))).text ?? '');
  return 0;
};
