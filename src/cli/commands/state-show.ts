import { renderStoredObject } from '../../render/state-text';
import { targetIn } from '../../roots/plan-options';
import { loadProject } from '../../roots/project';
import { inspectState, readState } from '../../roots/state';
import { formatTarget } from '../../state/address';
import type { Run } from '../command';
import { refuseMissing } from '../state-edit';

export const run: Run = async ({ root, terminal, operands }) => {
  const text = formatTarget(targetIn(operands[0]!));
  const { contents } = await readState(loadProject(root));
  const found = (await inspectState(contents, root)).objects.filter(({ address }) => address.text === text);
  if (found.length === 0) refuseMissing(text, contents);
  terminal.say(found.map((object) => renderStoredObject(object, terminal.look)).join('\n'));
};
