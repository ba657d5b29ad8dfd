import { accept } from '../../roots/accept';
import type { Run } from '../command';

export const run: Run = async ({ root, terminal, flags, operands }) => {
  terminal.say(`${(await accept(root, operands[0]!, flags.undo ?? false)).join('\n')}\n`);
};
