// Takes an object into the state by hand, or says what an unanswered create made.
import { importOne } from '../engine/import-one';
import { moveUnanswered } from '../engine/plan/moves';
import type { Secrets } from '../engine/secrets/secrets';
import { fail } from '../language/syntax/diagnostics';
import { didYouMean } from '../language/syntax/suggest';
import { settle } from '../engine/plan/recovery';
import { type Address, parseAddress } from '../state/address';
import type { Contents } from '../state/state';
import type { RootContext } from './context';
import { prepare } from './planning';
import { editState } from './state';

/** The address as the state has it, which differs from the printed one if its key is a secret. */
function unansweredAt({ unanswered }: Contents, { text }: Address, secrets: Secrets): Address {
  const addresses = [...new Set(Array.from(unanswered.values(), ({ address }) => address))];
  const [found, another] = addresses.filter((each) => each === text || secrets.maskKeys(each) === text);
  if (another) fail('Invalid address', `Several creates are shown as ${text}. Take the key from tsiac state pull.`);
  return parseAddress(
    found ?? fail('Nothing to settle', `No create of ${text} is unanswered.${didYouMean(text, addresses)}`),
  )!;
}

export async function takeIn(
  context: RootContext,
  operation: 'import' | 'settle',
  text: string,
  id: string | undefined,
): Promise<void> {
  const given = parseAddress(text) ?? fail('Invalid address', `"${text}" is not the address of a resource instance.`);
  const { project, environment, variables } = await prepare(context);
  await editState(project, operation, async (contents) => {
    moveUnanswered(environment.graph, contents);
    if (operation === 'import' && contents.objects.has(given.text))
      fail('Already in the state', `The state holds ${given.text}. Remove it first, with tsiac state rm.`);
    const address = operation === 'settle' ? unansweredAt(contents, given, context.secrets) : given;
    settle(
      contents,
      address.text,
      id === undefined ? undefined : await importOne(environment, contents, variables, address, id),
    );
    return [address.text];
  });
}
