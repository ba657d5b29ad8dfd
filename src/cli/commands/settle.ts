import { takeIn } from '../../roots/import';
import type { Run } from '../command';

export const run: Run = async ({ root, terminal, operands: [address, id] }) => {
  await takeIn(root, 'settle', address!, id);
  const nothing = `The create of ${address} counts as having made nothing. An apply may send it again.\n`;
  terminal.say(id === undefined ? nothing : `The state now holds ${address}.\n`);
};
