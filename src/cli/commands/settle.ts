import { moveUnanswered } from '../../engine/plan/moves';
import { settle } from '../../engine/plan/recovery';
import { copyContents } from '../../state/state';
import type { Run } from '../command';
import { prepare } from '../planning';
import { withLockedState } from '../state-access';
import { addressIn, run as runImport, unansweredAt } from './import';

export const run: Run = async (invocation) => {
  const [text, id] = invocation.operands;
  if (id !== undefined) return runImport(invocation, true);
  const address = addressIn(text!);
  const { project, environment } = await prepare(invocation);
  await withLockedState(project, 'settle', async (store) => {
    const contents = copyContents(store.contents);
    moveUnanswered(environment.graph, contents);
    settle(contents, unansweredAt(contents, address, environment.secrets).text, undefined);
    await store.replace(contents);
  });
  invocation.terminal.say(`The create of ${address.text} counts as having made nothing. An apply may send it again.\n`);
  return 0;
};
