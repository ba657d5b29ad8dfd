import { hasChanges } from '../../engine/plan/plan';
import { planOptionsOf, refuseTogether } from '../../roots/plan-options';
import type { Run } from '../command';

export const run: Run = async ({ root, terminal, flags }) => {
  const options = planOptionsOf(flags);
  if (flags.generateConfigOut !== undefined) {
    if (options.mode !== 'normal') refuseTogether('-generate-config-out', '-destroy or -refresh-only');
    const { generateConfig } = await import('../../roots/generate-config');
    const { renderGeneratedConfig } = await import('../../render/generated-config');
    root = await generateConfig(root, flags.generateConfigOut, renderGeneratedConfig);
  }
  const { plan, toSave } = await root.plan(options, terminal.view.plan);
  if (flags.out !== undefined) {
    await (await import('../../roots/saved-plan')).writePlanFile(root, flags.out, await toSave());
    const word = /^[\w./][\w./-]*$/.test(flags.out)
      ? flags.out
      : (await import('shlex')).quote(flags.out.replace(/^-/, './-'));
    terminal.say(`\nSaved the plan. To make exactly these changes, run:\n    tsiac apply ${word}\n`);
  }
  return flags.detailedExitcode && hasChanges(plan) ? 2 : 0;
};
