import { loadProject } from '../../roots/project';
import { backendOf } from '../../roots/state';
import type { Run } from '../command';

export const run: Run = async (invocation) => {
  const project = loadProject(invocation.root);
  const names = await (await backendOf(project)).workspaces();
  invocation.terminal.give(
    names.map((name) => `${name === project.surroundings.workspace ? '*' : ' '} ${name}\n`).join(''),
  );
  return 0;
};
