// Getting ready to apply a saved plan.
import { inputValue } from '../config/inputs';
import { readModuleFiles } from '../config/module';
import { selectedWorkspace } from '../backends/workspace';
import { parsePlanFile, type SavedPlan } from '../engine/plan/plan-file';
import { collecting, fail } from '../language/syntax/diagnostics';
import { readStoredText } from '../language/syntax/source';
import { sameValue } from '../language/values/equal';
import { envelopeIn, unseal } from '../state/cipher';
import type { StateStore } from '../state/store';
import type { Invocation } from './command';
import type { Prepared } from './planning';
import { encryptionOf, loadEnvironment, openProject } from './project';
import { checkPins } from './provider-supply';

const FIXED_BY_THE_PLAN = {
  destroy: '-destroy',
  refreshOnly: '-refresh-only',
  refresh: '-refresh',
  replace: '-replace',
  target: '-target',
  exclude: '-exclude',
};

/** The keys, and whether a plan may do without, come from the working directory: the plan's own copy is inside it. */
export async function openPlanFile(invocation: Invocation, path: string, text: string): Promise<SavedPlan> {
  const mayHaveKeys =
    envelopeIn(text) ||
    invocation.workdir.env.TF_ENCRYPTION ||
    readModuleFiles(invocation.workdir, '.', []).some((file) => /\bkey_provider\b/.test(file.text));
  const cipher = mayHaveKeys ? (await encryptionOf(openProject(invocation))).plan : undefined;
  const { parsed: saved } = await unseal(text, path, cipher, (plain) => parsePlanFile(path, plain));
  const { secrets } = invocation.terminal.look;
  for (const value of saved.plan.variables.values()) secrets.notice(value);
  for (const key of saved.plan.secretKeys) secrets.keys.add(key);
  return saved;
}

/** The configuration and variables come from the plan. Ephemeral variables must be given again. */
export async function prepareSaved(invocation: Invocation, path: string): Promise<Prepared> {
  const { terminal, flags, workdir } = invocation;
  const [, fixed] = Object.entries(FIXED_BY_THE_PLAN).find(([field]) => field in flags) ?? [];
  if (fixed) fail('A saved plan cannot be changed', `Give ${fixed} to the plan command.`);
  const saved = await openPlanFile(invocation, path, readStoredText(workdir, path));
  if (saved.workspace !== selectedWorkspace(workdir))
    fail('The plan is for another workspace', `Select "${saved.workspace}" to apply it.`);
  const project = openProject(invocation, saved);
  const { root, inputs, diagnostics } = project;
  const environment = await loadEnvironment(project);
  await checkPins(saved.providers);
  const variables = new Map(saved.plan.variables);
  for (const variable of root.module.variables.values()) {
    const { name, range } = variable;
    const input = inputs.get(name);
    collecting(diagnostics, () => {
      if (!input && saved.ephemeral.includes(name)) {
        fail(
          'No value for an ephemeral variable',
          `A plan does not keep var.${name}. Set it again, with -var or as TF_VAR_${name}.`,
          range,
        );
      }
      if (variable.ephemeral) variables.set(name, inputValue(variable, input));
      else if (input?.isFromFlag && !sameValue(inputValue(variable, input), variables.get(name)!)) {
        fail(
          'A saved plan cannot be changed',
          `The plan was made with another value for var.${name}. Plan again.`,
          range,
        );
      }
    });
  }
  for (const value of variables.values()) terminal.look.secrets.notice(value);

  terminal.check(diagnostics);
  return { project, environment, variables };
}

export function checkFresh({ plan: { base }, state }: SavedPlan, { identity, slot, folded }: StateStore): void {
  if (state.name !== slot.name) {
    fail('The saved plan is for another backend', `It was made from ${state.name}, and not ${slot.name}. Plan again.`);
  }
  if (base.lineage && base.lineage !== identity.lineage) {
    fail(
      'The saved plan is for another state',
      `${slot.name} is not the state that the plan was made from. Plan again.`,
    );
  }
  if (base.lineage !== identity.lineage || base.serial !== identity.serial || state.folded !== folded) {
    fail(
      'The saved plan is stale',
      `${slot.name} has changed since the plan was made, perhaps by this very plan. Plan again.`,
    );
  }
}
