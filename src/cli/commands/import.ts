import { takeIn } from '../../roots/import';
import type { Run } from '../command';

export const run: Run = async ({ root, terminal, operands: [address, id] }) => {
  await takeIn(root, 'import', address!, id);
  terminal.say(`\n${terminal.look.paint('green', 'Import successful!')} The state now holds ${address}.\n`);
};
