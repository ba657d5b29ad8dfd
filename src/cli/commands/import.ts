import { importOne } from '../../engine/import-one';
import { moveUnanswered } from '../../engine/plan/moves';
import { Secrets } from '../../engine/secrets/secrets';
import { fail } from '../../language/syntax/diagnostics';
import { didYouMean } from '../../language/syntax/suggest';
import { settle } from '../../engine/plan/recovery';
import { parseAddress, type Address } from '../../state/address';
import { copyContents, type Contents } from '../../state/state';
import type { Invocation } from '../command';
import { prepare } from '../planning';
import { withLockedState } from '../state-access';

export const addressIn = (text: string): Address =>
  parseAddress(text) ?? fail('Invalid address', `"${text}" is not the address of a resource instance.`);

/** The address as the state has it, which differs from the printed one if its key is a secret. */
export function unansweredAt({ unanswered }: Contents, { text }: Address, secrets: Secrets): Address {
  const addresses = [...new Set(Array.from(unanswered.values(), ({ address }) => address))];
  const [found, another] = addresses.filter((each) => each === text || secrets.maskKeys(each) === text);
  if (another) fail('Invalid address', `Several creates are shown as ${text}. Take the key from tsiac state pull.`);
  return addressIn(
    found ?? fail('Nothing to settle', `No create of ${text} is unanswered.${didYouMean(text, addresses)}`),
  );
}

export async function run(invocation: Invocation, isSettling = false): Promise<number> {
  const [text, id] = invocation.operands as [string, string];
  let address = addressIn(text);
  const { project, environment, variables } = await prepare(invocation);
  await withLockedState(project, 'import', async (store) => {
    const contents = copyContents(store.contents);
    moveUnanswered(environment.graph, contents);
    if (isSettling) address = unansweredAt(contents, address, environment.secrets);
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
