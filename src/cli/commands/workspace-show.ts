import { selectedWorkspace } from '../../backends/workspace';
import type { Run } from '../command';

export const run: Run = async ({ terminal, workdir }) => {
  terminal.give(`${selectedWorkspace(workdir)}\n`);
  return 0;
};
