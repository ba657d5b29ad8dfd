import type { SavedPlan } from '../../engine/plan/plan-file';
import { fail } from '../../language/syntax/diagnostics';
import { readStoredText } from '../../language/syntax/source';
import { stateJson } from '../../render/json/state';
import { renderState } from '../../render/state-text';
import { loadProject } from '../../roots/project';
import { isEstatePlan, openPlanFile } from '../../roots/saved-plan';
import { inspectState, parseStateFile, readState } from '../../roots/state';
import { envelopeIn } from '../../state/cipher';
import type { Contents } from '../../state/state';
import type { Invocation, Run } from '../command';
import { savedPlanJson, typesInSaved } from '../saved-plans';
import { chooseView } from '../views/choose';

async function showSavedPlan({ root, terminal, flags }: Invocation, saved: SavedPlan): Promise<void> {
  if (flags.json) return terminal.giveJson(await savedPlanJson(root, saved));
  const typeOf = await typesInSaved(root, saved);
  terminal.view = await chooseView(terminal.streams, flags);
  terminal.view.plan(saved.plan, typeOf, saved.warnings);
}

async function showState({ root, terminal, flags }: Invocation, contents: Contents): Promise<void> {
  if (flags.format ?? flags.concise ?? flags.full)
    fail('Flags for a plan', '-format, -concise and -full show a saved plan. Name its file.');
  const { objects, outputs } = await inspectState(contents, root);
  if (flags.json) return terminal.giveJson(stateJson(objects, outputs));
  terminal.say(renderState(objects, outputs, terminal.look));
}

export const run: Run = async (invocation) => {
  const [{ root }, [path]] = [invocation, invocation.operands];
  if (path === undefined) return showState(invocation, (await readState(loadProject(root))).contents);
  const text = readStoredText(root.workdir, path);
  if (isEstatePlan(text)) return (await import('../all/show')).showEstatePlan(invocation, text);
  const isState = /^\W*"version"/.test(text) || envelopeIn(text)?.lineage;
  if (isState) return showState(invocation, (await parseStateFile(root, path, text)).contents);
  return showSavedPlan(invocation, await openPlanFile(root, path, text));
};
