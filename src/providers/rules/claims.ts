// What a block lays claim to, by its row: the engine compares these to find two owners of one thing.
import { childAt } from '../../language/values/path';
import { childrenOf, isMapping, mapChildren, objectValue, tupleValue, type Value } from '../../language/values/value';
import type { Claim } from '../provider';
import { isArgument, isUnset, type Schema } from '../schema';
import {
  attributeOf,
  holderIn,
  namingAttributes,
  parentsIn,
  phraseOf,
  placesIn,
  spellMembers,
  spellOwnName,
  spellSetting,
  type Speller,
} from './names';
import type { Members, Name, Rule } from './vocabulary';

/** Arguments that steer the provider, and are no setting of the object. */
const STEERING =
  /^(id|timeouts|(allow_)?overwrite.*|(force|skip|keep|wait|retain|drop|delete)_.*|.*_on_(destroy|delete)|.*_permission)$/;

function ownClaims(type: string, rule: Rule, schema: Schema, config: Value, speller: Speller): Claim[] {
  const { owns, addsTo, files = {} } = rule;
  const [name, [holder]] = [spellOwnName(type, rule, speller), parentsIn(rule)];
  const claims: Claim[] = [];
  const setting = owns ?? (addsTo && phraseOf(addsTo.setting, speller));
  const what = setting && holder && `the ${setting} of one ${holder.kind}`;
  const wishes = (): string[] => {
    const naming = [speller.scope?.argument, ...namingAttributes(type, rule), ...(rule.steering ?? [])];
    return [...schema.attributes].flatMap(([each, attribute]) =>
      isArgument(attribute) && !naming.includes(each) && !STEERING.test(each) ? each : [],
    );
  };
  const paths = Object.keys(files).map((argument) => {
    const given = childAt(config, argument)!;
    return [argument, given.kind === 'string' ? speller.locate(given.value) : undefined] as const;
  });
  if (name) claims.push({ how: 'writes', name, what: owns && what, wishes, files: new Map(paths) });
  const whole = holder && addsTo && spellSetting(holder, addsTo.setting, speller);
  if (!whole) return claims;
  // No list can hold a name that the provider is yet to make up.
  const isNamed = addsTo.key.flatMap(placesIn).some((place) => {
    const attribute = attributeOf(place);
    return childAt(config, attribute)!.kind !== 'null' || childAt(speller.value, attribute)!.kind === 'string';
  });
  claims.push({ how: 'adds', name: whole, what, members: isNamed ? [name] : undefined });
  return claims;
}

function listClaims(holder: Name, argument: string, list: Members, speller: Speller): Claim[] {
  const [name, given] = [spellSetting(holder, list.setting, speller), childAt(speller.value, argument)!];
  if (!name || given.kind === 'unknown') return [];
  const what = `the ${phraseOf(list.setting, speller)} of one ${holder.kind}`;
  const members = list.key[0] && spellMembers(holder, list, speller);
  // A listed block, such as an inline policy, also says how its member should be.
  const blocks = [...childrenOf(given)].filter(isMapping).flatMap((block): Claim[] => {
    const alone = mapChildren(objectValue(isMapping(speller.value) ? speller.value.entries : []), (part, key) =>
      key === argument ? tupleValue([block]) : part,
    );
    const [member] = spellMembers(holder, list, { ...speller, value: alone });
    return member ? [{ how: 'writes', name: member, what: undefined, argument, block }] : [];
  });
  return [{ how: 'lists', name, what, argument, members: members || undefined }, ...blocks];
}

export function claimsOf(type: string, rule: Rule, schema: Schema, config: Value, speller: Speller): Claim[] {
  const holder = holderIn(type, rule);
  const inline = Object.entries(rule.inline ?? {}).flatMap(([argument, setting]): Claim[] => {
    const given = childAt(config, argument)!;
    if (!holder || isUnset(given, schema.attributes.get(argument)!) || (given.kind === 'string' && !given.value))
      return [];
    if (typeof setting !== 'string') return listClaims(holder, argument, setting, speller);
    const name = spellSetting(holder, setting, speller);
    return name ? [{ how: 'writes', name, what: `the ${setting} of one ${holder.kind}`, argument }] : [];
  });
  return [...ownClaims(type, rule, schema, config, speller), ...inline];
}
