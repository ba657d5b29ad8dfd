// Saving a plan, and getting ready to apply one.
import { inputValue } from '../config/inputs';
import { readModuleFiles } from '../config/module';
import { selectedWorkspace } from '../backends/workspace';
import { parsePlanFile, printPlanFile, type SavedPlan } from '../engine/plan/plan-file';
import { collecting, fail } from '../language/syntax/diagnostics';
import { readStoredText } from '../language/syntax/source';
import { sameValue } from '../language/values/equal';
import { envelopeIn, unseal } from '../state/cipher';
import type { StateStore } from '../state/store';
import { check, type RootContext } from './context';
import type { Prepared } from './planning';
import { encryptionOf, loadEnvironment, loadProject } from './project';

/** Encrypted, if the root asks for that. */
export async function planFileText(context: RootContext, saved: SavedPlan): Promise<string> {
  const [text, seal] = [printPlanFile(saved), await (await encryptionOf(loadProject(context))).plan?.sealer()];
  return seal?.(text) ?? text;
}

/** Whether the file holds the plans of many roots. */
export const isEstatePlan = (text: string): boolean => text.startsWith('{"format":"tsiac plans"');

/** The keys, and whether a plan may do without, come from the working directory: the plan's own copy is inside it. */
export async function openPlanFile(
  context: RootContext,
  path: string,
  text = readStoredText(context.workdir, path),
): Promise<SavedPlan> {
  const mayHaveKeys =
    envelopeIn(text) ||
    context.workdir.env.TF_ENCRYPTION ||
    readModuleFiles(context.workdir, '.', []).some((file) => /\bkey_provider\b/.test(file.text));
  const cipher = mayHaveKeys ? (await encryptionOf(loadProject(context))).plan : undefined;
  return (await unseal(text, path, cipher, (plain) => parsePlanFile(path, plain))).parsed;
}

/** The configuration and variables come from the plan. Ephemeral variables must be given again. */
export async function prepareSaved(context: RootContext, saved: SavedPlan): Promise<Prepared> {
  const { user, workdir, secrets, providers } = context;
  if (saved.workspace !== selectedWorkspace(workdir))
    fail('The plan is for another workspace', `Select "${saved.workspace}" to apply it.`);
  const project = loadProject(context, saved);
  const { root, inputs, diagnostics } = project;
  const environment = await loadEnvironment(project);
  await providers.checkPins(saved.providers);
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
  for (const value of variables.values()) secrets.notice(value);

  check(user, diagnostics);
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
