import { fail } from '../../language/syntax/diagnostics';
import type { CommandSpec, Run } from '../command';
import { choicesByCommand, COMPLETION_SCRIPTS } from '../completion-scripts';

export const completing =
  (commands: readonly CommandSpec[]): Run =>
  async ({ terminal, operands }) => {
    const script =
      COMPLETION_SCRIPTS.get(operands[0]!) ??
      fail('Unsupported shell', `There is no completion for "${operands[0]}". Name bash, zsh or fish.`);
    terminal.give(script(choicesByCommand(commands)));
  };
