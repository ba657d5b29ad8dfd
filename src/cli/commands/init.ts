import { initRoot } from '../../roots/init';
import type { Run } from '../command';

export const run: Run = async ({ root, terminal, flags }) => {
  const hasDownloads = await initRoot(root, flags);
  terminal.say(
    `${terminal.look.paint('green', 'tsiac is ready.')}${hasDownloads ? '' : ' There was nothing to download.'}\n`,
  );
};
