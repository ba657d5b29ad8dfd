import { loadProject } from '../../roots/project';
import { backendOf } from '../../roots/state';
import type { Run } from '../command';

export const run: Run = async ({ root, terminal }) => {
  const project = loadProject(root);
  const names = await (await backendOf(project)).workspaces();
  terminal.give(names.map((name) => `${name === project.root.workspace ? '*' : ' '} ${name}\n`).join(''));
};
