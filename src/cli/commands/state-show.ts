import { renderStoredObject } from '../../render/state-text';
import { formatTarget } from '../../state/address';
import type { Run } from '../command';
import { targetIn } from '../planning';
import { openProject } from '../project';
import { inspectState, readState } from '../state-access';
import { refuseMissing } from '../state-edit';

export const run: Run = async (invocation) => {
  const { operands, terminal } = invocation;
  const text = formatTarget(targetIn(operands[0]!));
  const { contents } = await readState(openProject(invocation));
  const found = (await inspectState(contents, terminal)).objects.filter(({ address }) => address.text === text);
  if (found.length === 0) refuseMissing(text, contents);
  terminal.say(found.map((object) => renderStoredObject(object, terminal.look)).join('\n'));
  return 0;
};
