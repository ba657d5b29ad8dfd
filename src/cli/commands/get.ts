import { initModules } from '../../roots/init';
import { loadProject } from '../../roots/project';
import type { Run } from '../command';

export const run: Run = async ({ root, flags }) => {
  await initModules(loadProject(root), { upgrade: flags.update ?? false });
};
