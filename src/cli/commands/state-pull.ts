import { loadProject } from '../../roots/project';
import { readState } from '../../roots/state';
import type { Run } from '../command';

export const run: Run = async ({ root, terminal }) => {
  terminal.give((await readState(loadProject(root))).text ?? '');
};
