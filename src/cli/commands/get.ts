import type { Run } from '../command';
import { openProject } from '../project';
import { initModules } from './init';

export const run: Run = async (invocation) => {
  await initModules(openProject(invocation), invocation.flags.update ?? false);
  return 0;
};
