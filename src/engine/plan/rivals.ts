// Refuses two blocks that would undo each other's work, before either has done any.
import { blockForm } from '../../config/bind';
import { error, type Diagnostic } from '../../language/syntax/diagnostics';
import { childAt } from '../../language/values/path';
import { isMapping, isWhollyKnown, mapChildren, stringValue, type Value } from '../../language/values/value';
import { appendAt } from '../../maps';
import { LOOSE, type Claim, type ResourceType, type StandIn } from '../../providers/provider';
import { digestOf } from '../../providers/rules/contents';
import { isUnset, type Attribute } from '../../providers/schema';
import { compareAddresses } from '../../state/address';
import { blockOf, type ResourceDeclaration } from '../graph/declarations';
import { alters, qualified } from '../remote-names';
import { ignores } from './ignore-changes';
import { isPending, type Change, type Realms } from './plan';
import type { Planning } from './planning';
import { rehearse, withReferences } from './rehearsal';
import { differ, wishIn } from './wishes';

interface Owner {
  readonly change: Change;
  readonly declaration: ResourceDeclaration;
  readonly type: ResourceType;
  readonly config: Value;
  /** As planned, but as configured where the plan knows less. */
  readonly value: Value;
}

interface Held extends Claim {
  readonly owner: Owner;
}

type Pair = readonly [Held, Held];

function ownersIn({ walk, ledger }: Pick<Planning, 'walk' | 'ledger'>): Map<string, Owner> {
  const owners = ledger.decisions.flatMap(({ change, config }): Owner[] => {
    if (!config || !change?.after) return [];
    const declaration = blockOf(walk.graph, change.address)!;
    const type = declaration.type as ResourceType;
    const value = mapChildren(change.after, (part, name) => {
      const given = childAt(config, name);
      return isWhollyKnown(part) || !given || given.kind === 'null' ? part : given;
    });
    return [{ change, declaration, type, config, value }];
  });
  owners.sort((a, b) => compareAddresses(a.change.address, b.change.address));
  return new Map(owners.map((owner) => [owner.change.address.text, owner]));
}

/** An object whose name is not known yet goes by its address. */
function standInAmong(owners: ReadonlyMap<string, Owner>, nameOf: (address: string) => string | undefined): StandIn {
  return (unknown, kind) => {
    const { address, attribute } = (unknown.kind === 'unknown' && unknown.sameAs) || {};
    if (address === undefined) return undefined;
    if (kind === undefined) return LOOSE + JSON.stringify([address, attribute]);
    return owners.get(address)?.type.kind === kind ? (nameOf(address) ?? `<${address}>`) : undefined;
  };
}

/** What is in place, and stays so, has converged, whatever the rules say. */
function isAtWork({ owner: { change }, argument, wishes }: Held): boolean {
  if (change.action !== 'update') return isPending(change);
  const names = argument ? [argument] : wishes?.();
  return names?.some((name) => alters(change, name)) ?? false;
}

const isFirm = (names: Claim['members']): boolean => Boolean(names?.every((name) => name && !name.includes(LOOSE)));

function leavesOut({ members: listed }: Held, { members, how }: Held): boolean {
  if (!listed || !members) return how === 'adds';
  if (listed.length === 0) return members.length > 0;
  return isFirm(listed) && isFirm(members) && members.some((name) => !listed.includes(name));
}

type Wishes = Map<string, { readonly attribute: Attribute; readonly given: Value; readonly planned: Value }>;

async function wishesOf(held: Held, rehearsed: ReadonlyMap<string, Value>): Promise<Wishes> {
  const { owner, argument, block, wishes, files } = held;
  const { type, change } = owner;
  if (block && isMapping(block)) {
    const { attributes } = blockForm(type.schema.attributes.get(argument!)!)!.schema;
    return new Map(
      [...block.entries].map(([name, given]) => [name, { attribute: attributes.get(name)!, given, planned: given }]),
    );
  }
  const config = rehearsed.get(change.address.text) ?? owner.config;
  const names = argument ? [argument] : wishes!().filter((name) => !ignores(owner.declaration.resource, name));
  const found: Wishes = new Map();
  for (const name of names) {
    const [attribute, given] = [type.schema.attributes.get(name)!, childAt(config, name)!];
    const digest = files?.get(name) && (await digestOf(files.get(name)!));
    if (digest) found.set(name, { attribute, given: stringValue(digest), planned: stringValue(digest) });
    else if (!files?.has(name)) found.set(name, { attribute, given, planned: childAt(change.after!, name)! });
  }
  return found;
}

function contradict(pair: Pair, ours: Wishes, theirs: Wishes): boolean {
  const isSameShape = pair.every(({ argument }) => !argument);
  // An argument and a type of its own may call one text by two names, and give a block another shape.
  const isOneText = !isSameShape && ours.size === 1 && theirs.size === 1;
  return [...ours].some(([name, a]) => {
    const b = isOneText ? [...theirs.values()][0] : theirs.get(name);
    if (!b || (!isSameShape && [a, b].some(({ attribute }) => attribute.type.kind !== 'string'))) return false;
    // A setting is written whole. Of an object, a block may leave some to another.
    const isLeftOpen = ({ given, attribute }: typeof a): unknown =>
      isUnset(given, attribute) && (attribute.computed || !pair[0].what);
    if (isLeftOpen(a) || isLeftOpen(b)) return false;
    const side = isWhollyKnown(a.planned) && isWhollyKnown(b.planned) ? 'planned' : 'given';
    const attribute = a.attribute.equivalence ? a.attribute : b.attribute;
    return differ(wishIn(a[side], attribute), wishIn(b[side], attribute), side === 'planned');
  });
}

function rivalry([first, second]: Pair): string {
  const words = ({ owner, argument }: Held): string =>
    (argument ? `the ${argument} of ` : '') + owner.change.address.text;
  const [a, b, inline] = [words(first), words(second), first.argument ?? second.argument];
  if (first.how === 'lists')
    return `${a} is all of ${first.what}, so it would take away what ${b} adds. Put that into ${first.argument} too, in place of its block, or take ${first.argument} out and give each a block of its own.`;
  const both = first.owner === second.owner ? `Two blocks in ${a}` : `${a} and ${b}`;
  if (!first.what)
    return `${both} name one remote object, and want it different, so each would undo the other. Give one of them another name, or merge them.`;
  const remedy = inline ? `Take ${inline} out, or the other block.` : 'Merge them into one block.';
  return `${both} each set ${first.what}, and differently, so each would undo the other. ${remedy}`;
}

function refusal(pair: Pair): Diagnostic {
  const summary = `Two blocks own one ${pair[0].what ? 'setting' : 'object'}`;
  return error(summary, rivalry(pair).replace(/^the /, 'The '), pair[1].owner.declaration.range);
}

/** By remote name, who lays claim to it. `unclear` gets each block whose parent is an unknown of no known source. */
function claimsAmong(owners: ReadonlyMap<string, Owner>, realms: Realms, unclear?: Set<string>): Map<string, Held[]> {
  const names = new Map<string, string | undefined>();
  const standIn = standInAmong(owners, (address) => {
    const { type, value } = owners.get(address)!;
    // The first entry ends the recursion, where an object's name is its own unknown ID.
    if (!names.has(address)) names.set(address, undefined).set(address, type.remoteName(value, standIn));
    return names.get(address);
  });
  const claims = new Map<string, Held[]>();
  for (const owner of owners.values()) {
    const { type, value, config, declaration, change } = owner;
    const noting: StandIn = (unknown, kind) => {
      if (kind && kind !== type.kind && unknown.kind === 'unknown' && !unknown.sameAs) unclear?.add(declaration.id);
      return standIn(unknown, kind);
    };
    for (const claim of type.claims!(value, config, noting)) {
      if (claim.how !== 'adds' && ignores(owner.declaration.resource, claim.argument)) continue;
      appendAt(claims, qualified(realms, change.provider, claim.name), { ...claim, owner });
    }
  }
  return claims;
}

/** Two nested blocks of one argument can be rivals too. */
const isLive = ([a, b]: Pair): boolean =>
  (a.owner !== b.owner || Boolean(a.block && b.block)) && (isAtWork(a) || isAtWork(b));

/** Each with the first and with its neighbour, so that the number of pairs stays linear. */
function writersAmong(held: readonly Held[]): Pair[] {
  const writers = held.filter(({ how }) => how === 'writes');
  return writers
    .slice(1)
    .flatMap((each, index) => [...new Set([writers[0]!, writers[index]!])].map((other): Pair => [other, each]))
    .filter(isLive);
}

function leftOutAmong(held: readonly Held[]): Pair | undefined {
  const lists = held.filter(({ how }) => how === 'lists').slice(0, 2);
  const pairs = lists.flatMap((list) => held.filter(({ how }) => how !== 'writes').map((other): Pair => [list, other]));
  return pairs.find((pair) => isLive(pair) && leavesOut(...pair));
}

export async function checkRivals(
  planning: Pick<Planning, 'walk' | 'ledger'>,
  changes: ReadonlyMap<string, Change>,
  realms: Realms,
): Promise<void> {
  const { walk } = planning;
  const [owners, unclear] = [ownersIn(planning), new Set<string>()];
  let claims = claimsAmong(owners, realms, unclear);
  if (unclear.size > 0) {
    for (const [address, config] of await rehearse(walk, changes, unclear)) {
      const owner = owners.get(address);
      if (owner) owners.set(address, { ...owner, value: withReferences(owner.value, config) });
    }
    claims = claimsAmong(owners, realms);
  }
  const shared = [...claims.values()].filter((held) => held.length > 1);
  for (const pair of shared.map(leftOutAmong)) if (pair) walk.diagnostics.push(refusal(pair));

  const writers = shared.map(writersAmong);
  const unsure = writers.flat(2).filter(({ owner }) => !isWhollyKnown(owner.config));
  const rehearsed = await rehearse(walk, changes, new Set(unsure.map(({ owner }) => owner.declaration.id)));
  for (const pairs of writers) {
    for (const pair of pairs) {
      const [ours, theirs] = await Promise.all(pair.map((each) => wishesOf(each, rehearsed)));
      if (!contradict(pair, ours!, theirs!)) continue;
      walk.diagnostics.push(refusal(pair));
      break;
    }
  }
}
