// Follows static references from an argument, through locals, variables and modules, to what may have changed it.
import { referencesInBlocks, type BoundBody } from '../../config/bind';
import type { Repetition } from '../../config/model';
import { literalKey } from '../../config/static-address';
import type { Scope } from '../../language/evaluate/scope';
import { referencesIn } from '../../language/syntax/references';
import type { Expression, Reference } from '../../language/syntax/tree';
import { sameValue } from '../../language/values/equal';
import { valueAt, type Path } from '../../language/values/path';
import { NULL } from '../../language/values/value';
import { cached } from '../../maps';
import type { InstanceKey } from '../../state/address';
import { literalPath, referentOf, stepsIntoInstance } from '../graph/referents';
import { keyAt, Ledger, referredBy } from '../plan/ledger';
import type { Change } from '../plan/plan';
import type { ModuleInstance } from '../walk/instances';
import type { Site } from '../walk/sites';

/** The first few of each kind, so that a summary stays small however much lies behind it. */
export interface Sources {
  readonly upstream: readonly { readonly address: string; readonly attribute: string | undefined }[];
  readonly variables: readonly string[];
}

const MOST = 3;
const NONE: Sources = { upstream: [], variables: [] };

/** Where an expression stands. `each` is the for_each of its block, and the instance's key. */
interface Standpoint {
  readonly ledger: Ledger;
  readonly instance: ModuleInstance;
  readonly scope: Scope;
  readonly each?: { readonly expression: Expression; readonly key: InstanceKey } | undefined;
}

const eachOf = (repetition: Repetition | undefined, key: InstanceKey): Standpoint['each'] =>
  repetition && { expression: repetition.expression, key };

/** Yields a sub-search and is given its result, so that a long chain of locals needs no stack. */
type Search = Generator<Search, Sources, Sources>;

function finish(search: Search): Sources {
  const stack = [search];
  let result = NONE;
  while (stack.length > 0) {
    const step = stack.at(-1)!.next(result);
    if (step.done) [, result] = [stack.pop(), step.value];
    else stack.push(step.value);
  }
  return result;
}

function* all(searches: Iterable<Search>): Search {
  const upstream = new Map<string, Sources['upstream'][number]>();
  const variables = new Set<string>();
  for (const search of searches) {
    const found = yield search;
    for (const each of found.upstream)
      if (upstream.size < MOST) upstream.set(`${each.address}.${each.attribute}`, each);
    for (const each of found.variables) if (variables.size < MOST) variables.add(each);
  }
  return { upstream: [...upstream.values()], variables: [...variables] };
}

/** Whether the part at the path will differ from what the last apply left. */
function altersPart({ action, address, recorded, before, after }: Change, path: Path): boolean {
  const was = recorded ?? before;
  if (!was || !after) return address.mode === 'managed' || action === 'read';
  return !sameValue(valueAt(was, path) ?? NULL, valueAt(after, path) ?? NULL);
}

const remembered = new WeakMap<ModuleInstance, Map<string, Sources>>();

function* once(instance: ModuleInstance, name: string, path: Path, search: () => Search): Search {
  const known = cached(remembered, instance, () => new Map());
  const key = JSON.stringify([name, path]);
  if (!known.has(key)) known.set(key, yield search());
  return known.get(key)!;
}

function* inReference(reference: Reference, path: Path, at: Standpoint, knownKey?: InstanceKey): Search {
  const { ledger, instance, scope, each } = at;
  const outer = { ledger, instance, scope: instance.scope };
  const { module, caller } = instance.node;
  const { kind, name, label, used, output } = referentOf(reference, instance.node);
  const rest = literalPath(reference.steps.slice(used), path).slice(0, 4);
  if (kind === 'resource') {
    const repetition = module.resources.get(name)!.repetition?.kind;
    const hasKey = !repetition || knownKey !== undefined || reference.steps.length > used;
    const part = literalPath(
      stepsIntoInstance(reference, used, repetition),
      hasKey && reference.steps[used]?.kind !== 'splat' ? path : [],
    );
    const referred = referredBy(reference, instance, scope, knownKey);
    const change = ledger.find(referred, JSON.stringify(part), (candidate) => altersPart(candidate, part));
    return change
      ? { upstream: [{ address: change.address.text, attribute: part[0]?.toString() }], variables: [] }
      : NONE;
  }
  if (kind === 'local') {
    return yield once(instance, name, rest, () => inExpression(module.locals.get(label)!.expression, rest, outer));
  }
  if (kind === 'variable') {
    if (!caller) return { upstream: [], variables: [name] };
    const [given, { repetition }] = [caller.call.inputs.get(label)?.expression, caller.call];
    const there = { ...instance.caller!, ledger, each: eachOf(repetition, instance.key) };
    return given ? yield once(instance, name, rest, () => inExpression(given, rest, there)) : NONE;
  }
  if (kind === 'module') {
    const repetition = module.calls.get(label)!.repetition?.kind;
    const key = repetition && keyAt(reference, used, scope);
    const part = output === undefined ? [] : literalPath(stepsIntoInstance(reference, used, repetition).slice(1));
    const inOutputs = (child: ModuleInstance): Search[] =>
      [...child.node.module.outputs.values()]
        .filter((declared) => output === undefined || declared.name === output)
        .map(({ value }) => inExpression(value, part, { ledger, instance: child, scope: child.scope }));
    const chosen = (): readonly ModuleInstance[] => {
      const children = instance.children.get(label) ?? [];
      return key === undefined
        ? children
        : [children[key as number] ?? children.find((child) => child.key === key) ?? []].flat();
    };
    return yield once(instance, name, [key ?? '', output ?? '', ...part], () => all(chosen().flatMap(inOutputs)));
  }
  if (name !== 'each' || !each || rest[0] !== 'value') return NONE;
  const { expression, key } = each;
  const isWholeBlock =
    expression.kind === 'reference' &&
    referentOf(expression, instance.node).kind === 'resource' &&
    expression.steps.length === referentOf(expression, instance.node).used;
  if (isWholeBlock) return yield inReference(expression, rest.slice(1), outer, key);
  return yield inExpression(expression, [key!, ...rest.slice(1)], outer);
}

/** Narrows an object or tuple that is written out to the part that changed, so that its other parts are not blamed. */
function* inExpression(expression: Expression, path: Path, at: Standpoint): Search {
  const [key, ...rest] = path;
  let part: Expression | undefined;
  if (expression.kind === 'group') return yield inExpression(expression.inner, path, at);
  if (expression.kind === 'tuple' && typeof key === 'number') part = expression.items[key];
  if (expression.kind === 'object' && key !== undefined)
    part = expression.items.findLast((item) => literalKey(item.key) === key)?.value;
  if (part) return yield inExpression(part, rest, at);
  return yield all(
    referencesIn(expression).map((reference) => inReference(reference, reference === expression ? path : [], at)),
  );
}

function inBody(body: BoundBody, [name, ...rest]: Path, at: Standpoint): Search {
  const expression = body.arguments.get(String(name));
  if (expression) return inExpression(expression, rest, at);
  const blocks = body.blocks.get(String(name)) ?? [];
  const [index, ...inner] = rest;
  const isOrdered = blocks.length === 1 || body.schema?.attributes.get(String(name))?.type.kind === 'list';
  const block =
    typeof index === 'number' && isOrdered && blocks.every(({ dynamic }) => !dynamic) ? blocks[index] : undefined;
  if (block && inner.length > 0) return inBody(block.body, inner, at);
  return all(referencesInBlocks(blocks).map((reference) => inReference(reference, [], at)));
}

export function sourcesOf(ledger: Ledger, { declaration, instance, member }: Site, scope: Scope, path: Path): Sources {
  const each = eachOf(declaration.resource.repetition, member.key);
  return finish(inBody(declaration.body, path, { ledger, instance, scope, each }));
}
