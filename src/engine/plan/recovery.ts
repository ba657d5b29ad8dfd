// Creates that an earlier run sent, and never saw answered.
import { isDeepStrictEqual } from 'node:util';
import { fail, warning, type Diagnostic } from '../../language/syntax/diagnostics';
import { sameValue } from '../../language/values/equal';
import type { Json } from '../../language/values/json-text';
import { childAt } from '../../language/values/path';
import type { Value } from '../../language/values/value';
import type { Adoption } from '../../providers/provider';
import type { Attribute } from '../../providers/schema';
import { parseAddress, type Address } from '../../state/address';
import { recordOf, standingOf, withStoredMarks } from '../../state/codec';
import { objectKey, putAside, type Contents, type OpenIntent, type StoredObject } from '../../state/state';
import { evaluateFromState } from '../walk/from-state';
import { keeperOf, restore } from '../walk/stored';
import { callTo, type Environment, type Walk } from '../walk/walk';
import { moveUnanswered } from './moves';

async function look(walk: Walk, intent: OpenIntent): Promise<Adoption<StoredObject>> {
  const planned = { address: parseAddress(intent.address)!, provider: intent.provider, record: intent.record! };
  const { provider, type } = await keeperOf(walk, planned);
  if (!type.livesOutside) return 'absent';
  const call = await callTo(walk, provider, { address: intent.address });
  const { object } = await restore(walk, planned, type);
  // Whoever wrote the state since may have left it out on purpose, so only its absence settles this.
  if (intent.wasAnswered) return (await type.refresh(object, call)) ? undefined : 'absent';
  const found = await type.adopt(object, intent, call);
  if (typeof found !== 'object') return found;
  const current = (await type.refresh(found, call))?.current;
  if (!current) return 'absent';
  // The first request of a create holds all that is required, so what differs there was made by someone else.
  const differs = ([name, { required, nested }]: [string, Attribute]): boolean => {
    const [sent, is] = [childAt(object.value, name)!, childAt(current.value, name)!];
    return Boolean(required && !nested) && sent.kind !== 'null' && !sameValue(sent, is);
  };
  if ([...type.schema.attributes].some(differs)) return undefined;
  const value = withStoredMarks(current.value, planned.record, type.schema);
  return { ...planned, record: recordOf({ ...current, value }, type, standingOf(planned.record)) };
}

const whatWasSent = ({ address, time }: OpenIntent): string =>
  `A run asked to create ${address} at ${new Date(time).toISOString()}, and the state has no answer.`;

function remedyFor({ address }: OpenIntent): string {
  const { quote } = require('shlex') as typeof import('shlex');
  return `Look for the object. Then run this, with the object's ID at the end if it exists:\n  tsiac settle ${quote(address)}`;
}

function warningFor(intent: OpenIntent, found: Adoption<StoredObject>): Diagnostic {
  const [{ address }, sent] = [intent, whatWasSent(intent)];
  if (!found)
    return warning(`${address} may exist outside the state`, `${sent} An apply stops there. ${remedyFor(intent)}`);
  return found === 'absent'
    ? warning(`The create of ${address} was cut short`, `${sent} It left nothing that a second create would double.`)
    : warning(`${address} was adopted`, `${sent} The object exists and is provably that one, so the state takes it.`);
}

/** Ends the doubt about an address. The object that was found takes the place of one that it was to replace. */
export function settle({ objects, unanswered }: Contents, address: string, found: StoredObject | undefined): void {
  for (const intent of unanswered.values()) if (intent.address === address) unanswered.delete(intent.token);
  const old = objects.get(address);
  const nameOf = ({ record: { attributes } }: StoredObject): Json => attributes.id ?? attributes;
  if (!found || (old && isDeepStrictEqual(nameOf(old), nameOf(found)))) return;
  const aside = old && putAside(old);
  if (aside) objects.set(objectKey(aside), aside);
  objects.set(address, found);
}

/** Settles, in `contents`, each create whose outcome the provider can prove. Gives a warning for each. */
export async function recoverCreates(
  environment: Environment,
  contents: Contents,
  variables: ReadonlyMap<string, Value>,
): Promise<Diagnostic[]> {
  for (const { address, isEarly, token } of contents.unanswered.values())
    if (contents.objects.has(address) && !isEarly) contents.unanswered.delete(token);
  if (contents.unanswered.size === 0) return [];
  moveUnanswered(environment.graph, contents);
  const walk = await evaluateFromState(environment, contents, variables, ({ kind }) => kind === 'provider');
  const intents = [...contents.unanswered.values()];
  const outcomes = await Promise.all(intents.map((intent) => look(walk, intent).catch(() => undefined)));
  outcomes.forEach((found, at) => {
    if (found) settle(contents, intents[at]!.address, found === 'absent' ? undefined : found);
  });
  return [...walk.diagnostics, ...intents.map((intent, at) => warningFor(intent, outcomes[at]))];
}

/** A second create could make a second object, which no state would know. */
export function refuseSecondCreate({ unanswered }: Contents, { text }: Address): void {
  const intent = [...unanswered.values()].find(({ address }) => address === text);
  if (intent) fail(`${text} may exist already`, `${whatWasSent(intent)} So it was left alone. ${remedyFor(intent)}`);
}
