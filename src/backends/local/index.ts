import { normalize } from 'node:path';
import { string } from '../../providers/native/fields';
import type { BackendType } from '../backend';
import { STATE_FILE, WORKSPACE_FOLDER, localBackend } from './backend';

const fields = { path: string().optional(), workspace_dir: string().optional() };

export const local: BackendType<typeof fields> = {
  fields,
  locating: ['path', 'workspace_dir'],
  location: (text) =>
    `${normalize(text('path') || STATE_FILE)} (workspaces in ${normalize(text('workspace_dir') || WORKSPACE_FOLDER)})`,
  connect: async ({ path, workspace_dir: folder }, { workdir }) =>
    localBackend(workdir, path || undefined, folder || undefined),
};
