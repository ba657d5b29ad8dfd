import { selectedWorkspace } from '../../backends/workspace';
import type { Run } from '../catalogue';

export const run: Run = async ({ terminal }) => {
  terminal.give(`${selectedWorkspace()}\n`);
  return 0;
};
