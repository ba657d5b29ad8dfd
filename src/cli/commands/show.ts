import { isUserProvider } from '../../config/user-providers';
import { sourceIn } from '../../engine/graph/provider-wiring';
import { lookUpTypes } from '../../engine/inspect';
import type { SavedPlan } from '../../engine/plan/plan-file';
import { fail } from '../../language/syntax/diagnostics';
import { readStoredText } from '../../language/syntax/source';
import { configurationJson } from '../../render/json/configuration';
import { planJson } from '../../render/json/plan';
import { stateJson } from '../../render/json/state';
import { renderStoredObject } from '../../render/state-text';
import { renderOutputs } from '../../render/value-text';
import { envelopeIn } from '../../state/cipher';
import type { Contents } from '../../state/state';
import type { Invocation, Run } from '../command';
import { showPlan } from '../planning';
import { loadEnvironment, loadModules, openProject } from '../project';
import { supplyProvider } from '../provider-supply';
import { openPlanFile } from '../saved-plan';
import { inspectState, parseStateFile, readState } from '../state-access';
import { chooseView } from '../views/choose';

async function showSavedPlan(invocation: Invocation, saved: SavedPlan): Promise<void> {
  const { terminal, flags } = invocation;
  const { plan } = saved;
  const project = openProject(invocation, saved);
  // Only the configuration tells where the code of a user's provider is.
  if (!flags.json && plan.changes.some(({ provider }) => isUserProvider(sourceIn(provider))))
    await loadModules(project);
  const { objects, outputs } = await inspectState(plan.start, terminal);
  if (!flags.json) {
    terminal.view = await chooseView(terminal.streams, flags);
    return showPlan(plan, terminal);
  }
  const { graph } = await loadEnvironment(project);
  const priorState = objects.length + outputs.size > 0 ? stateJson(objects, outputs) : undefined;
  terminal.giveJson(
    planJson(plan, await lookUpTypes(plan.changes, supplyProvider), priorState, configurationJson(graph)),
  );
}

async function showState({ terminal, flags }: Invocation, contents: Contents): Promise<void> {
  if (flags.format ?? flags.concise) fail('Flags for a plan', '-format and -concise show a saved plan. Name its file.');
  const { objects, outputs } = await inspectState(contents, terminal);
  if (flags.json) return terminal.giveJson(stateJson(objects, outputs));
  const parts = objects.map((object) => renderStoredObject(object, terminal.look));
  if (outputs.size > 0) parts.push(`Outputs:\n\n${renderOutputs(outputs)}`);
  terminal.say(parts.join('\n') || 'The state is empty.\n');
}

export const run: Run = async (invocation) => {
  const [path] = invocation.operands;
  const text = path === undefined ? undefined : readStoredText(invocation.workdir, path);
  if (path === undefined) await showState(invocation, (await readState(openProject(invocation))).contents);
  else if (/^\W*"version"/.test(text!) || envelopeIn(text!)?.lineage)
    await showState(invocation, (await parseStateFile(invocation, path, text!)).contents);
  else await showSavedPlan(invocation, await openPlanFile(invocation, path, text!));
  return 0;
};
