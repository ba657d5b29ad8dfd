import type { Run } from '../command';
import { openProject } from '../project';
import { backendOf } from '../state-access';

export const run: Run = async (invocation) => {
  const project = openProject(invocation);
  const names = await (await backendOf(project)).workspaces();
  invocation.terminal.give(
    names.map((name) => `${name === project.surroundings.workspace ? '*' : ' '} ${name}\n`).join(''),
  );
  return 0;
};
