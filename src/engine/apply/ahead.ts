// Starts a write as soon as the instances that it uses are done, while others of their blocks are still at work.
//
// Values are published block by block, so this looks ahead: it evaluates what is left in a walk of its own, in which
// all that is not done is unknown. It does so only when the apply has a call to spare, so a quick apply never pays for it.
import { decodeBody } from '../../config/decode';
import { IMPURE } from '../../language/evaluate/calls';
import { collecting } from '../../language/syntax/diagnostics';
import { callsIn } from '../../language/syntax/references';
import { calleeOf } from '../../language/syntax/static';
import type { Expression } from '../../language/syntax/tree';
import { isWhollyKnown, type Value } from '../../language/values/value';
import { addressOf } from '../../state/address';
import { type Declaration, dependenciesOf, type ResourceDeclaration } from '../graph/declarations';
import { awaitedBy, InstanceSet, usedBy } from '../plan/uses';
import { expandResource, publishEach, scopeAt, type Site } from '../walk/sites';
import { evaluateDeclaration, nameOfValue } from '../walk/values';
import { instancesOf, startWalk, type Walk } from '../walk/walk';

/** What the apply knows. */
export interface Apply {
  readonly walk: Walk;
  /** Of a declaration: whether the apply has evaluated all of it. Nothing if it never will, as it is left out. */
  isFinished(id: string): boolean | undefined;
  /** `ready` is a write that has not begun, and that waits for nothing but what it uses. */
  progressOf(site: Site): 'done' | 'ready' | 'not yet';
  /** Of an instance that is done. It throws if a condition fails. */
  valueOf(site: Site): Promise<Value | undefined>;
  begin(site: Site): void;
}

/** Whether it may come out otherwise from the same values, as with `uuid()` or `file()`. */
function isImpure(declaration: Declaration): boolean {
  const written: (Expression | undefined)[] = [];
  if (declaration.kind === 'local') written.push(declaration.expression);
  if (declaration.kind === 'output') written.push(declaration.output.value);
  if (declaration.kind === 'variable') {
    const call = declaration.node.caller?.call;
    written.push(call?.inputs.get(declaration.variable.name)?.expression, call?.repetition?.expression);
  }
  const callees = written.flatMap((each) => (each ? callsIn(each).map(calleeOf) : []));
  // A template may call any function.
  return callees.some((name) => IMPURE.test(name) || name === 'templatestring');
}

/**
 * An impure value is evaluated once for both walks. One that still waits is not kept, as it may have read a file that is
 * yet to be written. What uses it waits too.
 */
function evaluateShared(apply: Apply, walk: Walk, declaration: Declaration, open: InstanceSet): boolean {
  const [name, { pinned }] = [isImpure(declaration) && nameOfValue(declaration), apply.walk];
  const pin = (from: Walk): void => {
    if (!name) return;
    for (const instance of instancesOf(from, declaration.node)) {
      const [place, value] = [instance.prefix + name, instance.values.get(name)];
      if (!value || pinned.has(place) || !isWhollyKnown(value)) continue;
      if (from === apply.walk || !awaitedBy(instance, name).some(open.isReachedBy)) pinned.set(place, value);
    }
  };
  if (apply.isFinished(declaration.id)) pin(apply.walk);
  const hasSucceeded = evaluateDeclaration(walk, declaration);
  pin(walk);
  return hasSucceeded;
}

function copyBlock(apply: Apply, walk: Walk, { node, name }: ResourceDeclaration): void {
  const published = new Map(instancesOf(apply.walk, node).map(({ prefix, values }) => [prefix, values.get(name)]));
  for (const { prefix, values } of instancesOf(walk, node))
    if (published.get(prefix)) values.set(name, published.get(prefix)!);
}

async function advanceBlock(
  apply: Apply,
  walk: Walk,
  declaration: ResourceDeclaration,
  open: InstanceSet,
): Promise<boolean> {
  const { id, resource, provider } = declaration;
  const mayGoAhead = resource.mode !== 'ephemeral' && apply.isFinished(provider.id);
  const groups = mayGoAhead ? collecting([], () => expandResource(walk, declaration)) : undefined;
  if (!groups) return false;
  if (groups.some(({ unknown }) => unknown)) open.addBlock(id);
  const mustWait = (site: Site): boolean => usedBy(site, true).some(open.isReachedBy);
  // A block with no instance still carries an order.
  for (const { instance } of groups.filter(({ sites }) => !sites[0])) {
    const address = addressOf(instance.path, resource, undefined);
    if (mustWait({ declaration, instance, member: address, address })) open.addEmpty(address);
  }
  const valueOf = async (site: Site): Promise<Value | undefined> => {
    const progress = apply.progressOf(site);
    const isFree = progress !== 'not yet' && !mustWait(site);
    const config =
      isFree && progress === 'ready' && collecting([], () => decodeBody(declaration.body, scopeAt(site), false));
    if (config && isWhollyKnown(config)) apply.begin(site);
    const value = isFree && progress === 'done' ? await apply.valueOf(site).catch(() => undefined) : undefined;
    if (!value) open.add(site.address);
    return value;
  };
  await publishEach(walk, declaration, valueOf, groups);
  return true;
}

/** One look. Faults are left for the apply to meet in its own time. */
export async function lookAhead(apply: Apply): Promise<void> {
  const { graph, moment, variables, pinned } = apply.walk;
  const walk = { ...startWalk(apply.walk, moment, variables), pinned };
  const [open, failed] = [new InstanceSet(), new Set<string>()];
  for (const declaration of graph.declarations.values()) {
    const { id, kind } = declaration;
    const isFinished = apply.isFinished(id);
    if (isFinished === undefined || kind === 'provider' || kind === 'check') continue;
    let hasSucceeded = !dependenciesOf(graph, id).some((each) => failed.has(each));
    if (kind !== 'resource') hasSucceeded &&= evaluateShared(apply, walk, declaration, open);
    else if (isFinished) copyBlock(apply, walk, declaration);
    else hasSucceeded &&= await advanceBlock(apply, walk, declaration, open);
    if (!hasSucceeded) failed.add(id);
    const hasUnknownKeys =
      kind === 'call' &&
      instancesOf(walk, declaration.node).some(({ children }) => !children.has(declaration.call.name));
    if (hasUnknownKeys) failed.add(id);
    if (kind === 'call' && !isFinished && instancesOf(walk, declaration.child).length === 0) open.addBlock(id);
  }
}
