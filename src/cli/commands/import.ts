import { importOne } from '../../engine/import-one';
import { moveUnanswered } from '../../engine/plan/moves';
import { fail } from '../../language/syntax/diagnostics';
import { didYouMean } from '../../language/syntax/suggest';
import { settle } from '../../engine/plan/recovery';
import { parseAddress, type Address } from '../../state/address';
import { copyContents, type Contents } from '../../state/state';
import type { Invocation } from '../catalogue';
import { prepare } from '../planning';
import { withLockedState } from '../state-access';

export const addressIn = (text: string): Address =>
  parseAddress(text) ?? fail('Invalid address', `"${text}" is not the address of a resource instance.`);

export function requireUnanswered({ unanswered }: Contents, { text }: Address): void {
  const addresses = Array.from(unanswered.values(), ({ address }) => address);
  if (addresses.includes(text)) return;
  fail('Nothing to settle', `No create of ${text} is unanswered.${didYouMean(text, addresses)}`);
}

export async function run(invocation: Invocation, isSettling = false): Promise<number> {
  const [text, id] = invocation.operands as [string, string];
  const address = addressIn(text);
  const { project, environment, variables } = await prepare(invocation);
  await withLockedState(project, 'import', async (store) => {
    const contents = copyContents(store.contents);
    moveUnanswered(environment.graph, contents);
    if (isSettling) requireUnanswered(contents, address);
    else if (contents.objects.has(address.text))
      fail('Already in the state', `The state holds ${address.text}. Remove it first, with tsiac state rm.`);
    settle(contents, address.text, await importOne(environment, contents, variables, address, id));
    await store.replace(contents);
  });
  invocation.terminal.say(
    `\n${invocation.terminal.look.paint('green', 'Import successful!')} The state now holds ${address.text}.\n`,
  );
  return 0;
}
