import { hasChanges, type Plan } from '../../engine/plan/plan';
import { onDisk } from '../../language/syntax/source';
import { detachedWarnings } from '../../render/diagnostics';
import { counted } from '../../render/look';
import { movedBlocks } from '../../render/offered-moves';
import { generatedFile } from '../../roots/generated-file';
import { planOptionsOf, refuseTogether } from '../../roots/plan-options';
import { writePrivateFile } from '../../state/private-file';
import type { Invocation, Run } from '../command';

/** Checks the request at once, and gives what writes the blocks of the plan. */
function movesWriter({ root, terminal, flags }: Invocation, path: string): (plan: Plan) => void {
  // A plan that is saved in the same run would still destroy what the blocks keep.
  if (flags.out !== undefined || flags.destroy || flags.refreshOnly)
    refuseTogether('-generate-moved-out', '-out, -destroy or -refresh-only');
  const write = generatedFile(root.workdir, '-generate-moved-out', path);
  return ({ offeredMoves: moves }) => {
    if (!moves[0]) return terminal.note(`\nThe plan offers no moved block, so ${path} is not written.\n`);
    write(movedBlocks(moves));
    terminal.note(`\nWrote ${counted(moves.length, 'moved block')} to ${path}. Check the file, and plan again.\n`);
  };
}

export async function savePlan({ root, terminal }: Invocation, path: string, text: string): Promise<void> {
  onDisk(root.workdir, path, 'written', (file) => writePrivateFile(file, text));
  const word = /^[\w./][\w./-]*$/.test(path) ? path : (await import('shlex')).quote(path.replace(/^-/, './-'));
  terminal.say(`\nSaved the plan. To make exactly these changes, run:\n    tsiac apply ${word}\n`);
}

export const run: Run = async (invocation) => {
  const { terminal, flags } = invocation;
  let { root } = invocation;
  const options = planOptionsOf(flags);
  const writeMoves = flags.generateMovedOut === undefined ? undefined : movesWriter(invocation, flags.generateMovedOut);
  if (flags.generateConfigOut !== undefined) {
    if (options.mode !== 'normal') refuseTogether('-generate-config-out', '-destroy or -refresh-only');
    const { generateConfig } = await import('../../roots/generate-config');
    const { renderGeneratedConfig } = await import('../../render/generated-config');
    root = await generateConfig(root, flags.generateConfigOut, renderGeneratedConfig);
  }
  const { plan, toSave } = await root.plan(options, terminal.view.plan);
  writeMoves?.(plan);
  if (flags.out !== undefined) {
    const saved = await toSave(detachedWarnings(terminal.told, root.secrets));
    await savePlan(invocation, flags.out, await (await import('../../roots/saved-plan')).planFileText(root, saved));
  }
  return flags.detailedExitcode && hasChanges(plan) ? 2 : 0;
};
