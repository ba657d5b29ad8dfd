import { hasChanges } from '../../engine/plan/plan';
import { printPlanFile } from '../../engine/plan/plan-file';
import { onDisk } from '../../language/syntax/source';
import { writePrivateFile } from '../../state/private-file';
import type { Run } from '../command';
import { planOptionsOf, planWith, prepare, showPlan } from '../planning';
import { encryptionOf, sourcesToSave } from '../project';
import { providerPins } from '../provider-supply';
import { withLockedState } from '../state-access';

export const run: Run = async (invocation) => {
  const { terminal, flags } = invocation;
  const options = planOptionsOf(flags);
  if (flags.generateConfigOut !== undefined)
    invocation = await (await import('../generate-config')).generateConfig(invocation, flags.generateConfigOut);
  const prepared = await prepare(invocation);
  const { project } = prepared;
  const { plan, state } = await withLockedState(project, 'plan', async (store) => ({
    plan: await planWith(prepared, store, options, showPlan),
    state: { name: store.slot.name, folded: store.folded },
  }));
  if (flags.out !== undefined) {
    const variables = [...project.root.module.variables.values()];
    const ephemeral = variables
      .filter((each) => each.ephemeral && project.inputs.has(each.name))
      .map(({ name }) => name);
    const text = printPlanFile({
      plan,
      state,
      ephemeral,
      sources: sourcesToSave(project),
      providers: await providerPins(),
      workspace: project.surroundings.workspace,
    });
    const seal = await (await encryptionOf(project)).plan?.sealer();
    onDisk(invocation.workdir, flags.out, 'written', (path) => writePrivateFile(path, seal?.(text) ?? text));
    const word = /^[\w./][\w./-]*$/.test(flags.out)
      ? flags.out
      : (await import('shlex')).quote(flags.out.replace(/^-/, './-'));
    terminal.say(`\nSaved the plan. To make exactly these changes, run:\n    tsiac apply ${word}\n`);
  }
  return flags.detailedExitcode && hasChanges(plan) ? 2 : 0;
};
