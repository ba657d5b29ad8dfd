import { isUserProvider } from '../../config/user-providers';
import { sourceIn } from '../../engine/graph/provider-sources';
import { lookUpTypes } from '../../engine/inspect';
import type { SavedPlan } from '../../engine/plan/plan-file';
import { fail } from '../../language/syntax/diagnostics';
import { readStoredText } from '../../language/syntax/source';
import { configurationJson } from '../../render/json/configuration';
import { planJson } from '../../render/json/plan';
import { stateJson } from '../../render/json/state';
import { renderStoredObject } from '../../render/state-text';
import { renderOutputs } from '../../render/value-text';
import { loadEnvironment, loadModules, loadProject } from '../../roots/project';
import { openPlanFile } from '../../roots/saved-plan';
import { inspectState, parseStateFile, readState } from '../../roots/state';
import { envelopeIn } from '../../state/cipher';
import type { Contents } from '../../state/state';
import type { Invocation, Run } from '../command';
import { chooseView } from '../views/choose';

async function showSavedPlan(invocation: Invocation, saved: SavedPlan): Promise<void> {
  const { terminal, flags } = invocation;
  const { plan } = saved;
  const project = loadProject(invocation.root, saved);
  // Only the configuration tells where the code of a user's provider is.
  if (!flags.json && plan.changes.some(({ provider }) => isUserProvider(sourceIn(provider))))
    await loadModules(project);
  const { objects, outputs } = await inspectState(plan.start, invocation.root);
  if (!flags.json) {
    terminal.view = await chooseView(terminal.streams, flags);
    return terminal.view.plan(
      plan,
      await lookUpTypes([...plan.changes, ...plan.drift], invocation.root.providers.supply),
    );
  }
  const { graph } = await loadEnvironment(project);
  const priorState = objects.length + outputs.size > 0 ? stateJson(objects, outputs) : undefined;
  terminal.giveJson(
    planJson(
      plan,
      await lookUpTypes(plan.changes, invocation.root.providers.supply),
      priorState,
      configurationJson(graph),
    ),
  );
}

async function showState(invocation: Invocation, contents: Contents): Promise<void> {
  const { terminal, flags } = invocation;
  if (flags.format ?? flags.concise) fail('Flags for a plan', '-format and -concise show a saved plan. Name its file.');
  const { objects, outputs } = await inspectState(contents, invocation.root);
  if (flags.json) return terminal.giveJson(stateJson(objects, outputs));
  const parts = objects.map((object) => renderStoredObject(object, terminal.look));
  if (outputs.size > 0) parts.push(`Outputs:\n\n${renderOutputs(outputs)}`);
  terminal.say(parts.join('\n') || 'The state is empty.\n');
}

export const run: Run = async (invocation) => {
  const [path] = invocation.operands;
  const text = path === undefined ? undefined : readStoredText(invocation.workdir, path);
  if (path === undefined) await showState(invocation, (await readState(loadProject(invocation.root))).contents);
  else if (/^\W*"version"/.test(text!) || envelopeIn(text!)?.lineage)
    await showState(invocation, (await parseStateFile(invocation.root, path, text!)).contents);
  else await showSavedPlan(invocation, await openPlanFile(invocation.root, path, text!));
  return 0;
};
