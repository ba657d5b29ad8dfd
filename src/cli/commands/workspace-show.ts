import { selectedWorkspace } from '../../backends/workspace';
import type { Run } from '../command';

export const run: Run = async ({ root, terminal }) => {
  terminal.give(`${selectedWorkspace(root.workdir)}\n`);
};
