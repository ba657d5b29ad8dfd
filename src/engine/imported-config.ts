// Finds the smallest configuration that describes an imported object.
import { sameValue } from '../language/values/equal';
import { childAt } from '../language/values/path';
import { isPrimitiveType, STRING } from '../language/values/types';
import { isMapping, mapChildren, nullValue, objectValue, unmarkDeep, type Value } from '../language/values/value';
import { isEmpty } from '../providers/native/equivalence';
import type { Call, Claim, Problem, RemoteObject, ResourceType } from '../providers/provider';
import { blocksIn, isArgument, isUnset, unsetValue, type Attribute, type Schema } from '../providers/schema';

const canBeWritten = (attribute: Attribute): boolean =>
  isArgument(attribute) && !attribute.unsupported && !attribute.writeOnly;

const isDeprecated = ({ deprecated, nested }: Attribute): boolean => Boolean(deprecated ?? nested?.schema.deprecated);

const mapBlocks = (value: Value, change: (block: Value) => Value): Value =>
  value.kind === 'object' ? change(value) : mapChildren(value, change);

/** Whether an argument is written even where it is 0, false or "". */
type KeepsZero = (attribute: Attribute) => boolean;

const withBlocksTrimmed = (value: Value, { nested }: Attribute, keepsZero?: KeepsZero): Value =>
  nested ? mapBlocks(value, (block) => trimmed(block, nested.schema, keepsZero)) : value;

function saysNothing(value: Value, attribute: Attribute): boolean {
  const { nested, computed } = attribute;
  if (value.kind === 'null') return true;
  if (attribute.default) return sameValue(value, attribute.default);
  if (!nested) return isEmpty(value, attribute);
  const isBlank = (block: Value): boolean =>
    isMapping(block) && [...block.entries].every(([name, each]) => isUnset(each, nested.schema.attributes.get(name)!));
  return Boolean(computed) && blocksIn(value).every(isBlank);
}

/** An argument that the service works out from others, or a set of blocks that other resources add to. */
function isResult(attribute: Attribute): boolean {
  const { computed, type, nested, derivedFrom, deprecated, changesWith = 'fixed', default: usual } = attribute;
  const isShared = type.kind === 'set' && (deprecated || type.element.kind === 'object');
  return Boolean(computed && (isShared || derivedFrom || (changesWith !== 'fixed' && !nested && !usual)));
}

const claimsOf = (type: ResourceType, value: Value): readonly Claim[] =>
  type.claims?.(value, value, () => undefined) ?? [];

/** The names of the settings that this object is a member of, as a rule is of its group's. */
export const settingsAddedTo = (type: ResourceType, value: Value): string[] =>
  claimsOf(type, value).flatMap(({ how, name }) => (how === 'adds' ? name : []));

/** A list that is left out is not watched, so it is written even if it is empty, unless other blocks keep it up. */
function withLists(config: Value, marked: Value, type: ResourceType, addedTo: ReadonlySet<string>): Value {
  const lists = claimsOf(type, marked).filter(({ how }) => how === 'lists');
  return mapChildren(config, (value, name) => {
    const [list, attribute] = [
      lists.find(({ argument }) => argument === name),
      type.schema.attributes.get(name as string)!,
    ];
    if (!list || !attribute.computed || !canBeWritten(attribute)) return value;
    const isOthers = attribute.deprecated || addedTo.has(list.name);
    return isOthers ? unsetValue(attribute) : withBlocksTrimmed(childAt(marked, name)!, attribute);
  });
}

/** Without results, defaults and empty values. */
function trimmed(block: Value, schema: Schema, keepsZero?: KeepsZero): Value {
  return mapChildren(block, (value, name) => {
    const attribute = schema.attributes.get(name as string)!;
    if (!canBeWritten(attribute) || isResult(attribute)) return unsetValue(attribute);
    const written = withBlocksTrimmed(value, attribute, keepsZero);
    if (attribute.required || !saysNothing(written, attribute)) return written;
    const isZero = value.kind !== 'null' && isPrimitiveType(attribute.type);
    return isZero && keepsZero?.(attribute) ? written : unsetValue(attribute);
  });
}

/** An older binary stores an empty text for what an element does not set, and may refuse that in a configuration. */
const withoutBlanks = (value: Value): Value =>
  mapChildren(value, (part) =>
    value.kind === 'object' && part.kind === 'string' && !part.value ? nullValue(STRING) : withoutBlanks(part),
  );

export interface ImportedConfig {
  /** With the marks of the object. */
  readonly config: Value;
  /** What the user must add, because the service does not tell. */
  readonly problems: readonly Problem[];
  /** The deprecated arguments that have a value, and are left out. */
  readonly outdated: readonly string[];
}

/** The type itself is the judge: each doubtful argument is validated and planned both ways. */
export async function configFor(
  type: ResourceType,
  prior: RemoteObject,
  marked: Value,
  call: Call,
  addedTo: ReadonlySet<string>,
): Promise<ImportedConfig> {
  const { schema } = type;
  const attributes = [...schema.type.attributes.keys()].map((name) => [name, schema.attributes.get(name)!] as const);
  const problemsOf = async (config: Value): Promise<Problem[]> =>
    (await type.validate(config)).filter(({ isWarning }) => !isWarning);
  const plan = (config: Value, from: RemoteObject | undefined): Promise<Value | undefined> =>
    type.plan({ prior: from, config: unmarkDeep(config), renewed: [] }, call).then(
      ({ planned }) => planned.value,
      // A provider may refuse a trial, which then counts as changing everything.
      () => undefined,
    );
  const holds = (planned: Value | undefined, name: string): boolean =>
    planned !== undefined && sameValue(childAt(planned, name)!, childAt(prior.value, name)!);
  async function faultsOf(config: Value): Promise<number> {
    const planned = await plan(config, prior);
    const changed = attributes.filter(([name]) => !holds(planned, name)).length;
    return (await problemsOf(config)).length * (attributes.length + 1) + changed;
  }

  let config = withLists(trimmed(marked, schema), marked, type, addedTo);
  let faults = await faultsOf(config);
  const having = (name: string, value: Value): Value =>
    objectValue(attributes.map(([each]) => [each, each === name ? value : childAt(config, each)!]));
  async function tryOut(trial: Value, isNoLoss: () => Promise<boolean> | boolean): Promise<void> {
    const found = await faultsOf(trial);
    if (found < faults || (found === faults && (await isNoLoss()))) [config, faults] = [trial, found];
  }

  /** A binary does not tell its defaults, so a zero in a block may be a choice. All go back in, and those stay that help. */
  async function restoreZeros(name: string, attribute: Attribute): Promise<void> {
    const costOf = async (trial: Value): Promise<number> =>
      (await faultsOf(trial)) + (await type.validate(trial)).length;
    const keeping = (keepsZero: KeepsZero): Value =>
      having(name, withBlocksTrimmed(childAt(marked, name)!, attribute, keepsZero));
    const kept = new Set<Attribute>();
    let best = keeping((each) => Boolean(kept.add(each)));
    let least = await costOf(best);
    for (const zero of [...kept]) {
      kept.delete(zero);
      const trial = keeping((each) => kept.has(each));
      const cost = await costOf(trial);
      if (cost <= least) [best, least] = [trial, cost];
      else kept.add(zero);
    }
    if (least < (await costOf(config))) [config, faults] = [best, await faultsOf(best)];
  }

  const [first, remarks] = [await plan(config, prior), await type.validate(config)];
  for (const [name, attribute] of attributes) {
    const isAmiss = !holds(first, name) || remarks.some(({ path }) => path?.[0] === name);
    if (isAmiss && attribute.nested && canBeWritten(attribute) && !isResult(attribute))
      await restoreZeros(name, attribute);
  }
  for (const [name] of attributes) {
    const value = childAt(config, name)!;
    if (faults > 0 && !sameValue(value, withoutBlanks(value)))
      await tryOut(having(name, withoutBlanks(value)), () => false);
  }
  // A conflict within a block must not cost the whole block.
  for (const [name, { nested }] of attributes) {
    const inner = [...(nested?.schema.attributes ?? [])].filter(([, { required }]) => !required);
    for (const [key, attribute] of inner.sort(([, a], [, b]) => Number(isDeprecated(b)) - Number(isDeprecated(a)))) {
      const value = childAt(config, name)!;
      const less = mapBlocks(value, (block) =>
        mapChildren(block, (part, at) => (at === key ? unsetValue(attribute) : part)),
      );
      if (faults > 0 && !sameValue(value, less)) await tryOut(having(name, less), () => false);
    }
  }
  const outdated: string[] = [];
  // Of two arguments that conflict, the one to go is the secret, or else the one that is blamed.
  const blamed = new Set((await problemsOf(config)).map(({ path }) => path?.[0]));
  const rank = ([name, { sensitive }]: readonly [string, Attribute]): number =>
    sensitive ? 0 : blamed.has(name) ? 1 : 2;
  for (const [name, attribute] of attributes.toSorted((a, b) => rank(a) - rank(b))) {
    if (attribute.required || isUnset(childAt(config, name)!, attribute)) continue;
    const trial = having(name, unsetValue(attribute));
    await tryOut(
      trial,
      async () => name === 'id' || isDeprecated(attribute) || holds(await plan(trial, undefined), name),
    );
    if (config === trial && isDeprecated(attribute)) outdated.push(name);
  }
  async function putBack(isEmptyValue: boolean): Promise<void> {
    for (const [name, attribute] of attributes) {
      const value = childAt(marked, name)!;
      const isLeftOut = canBeWritten(attribute) && isUnset(childAt(config, name)!, attribute);
      if (faults > 0 && isLeftOut && isEmpty(value, attribute) === isEmptyValue)
        await tryOut(having(name, withBlocksTrimmed(value, attribute)), () => false);
    }
  }
  await putBack(false);
  // An empty value may satisfy a rule, such as that a function names its code. The user still has to hear of it.
  const problems = await problemsOf(config);
  await putBack(true);
  return { config, problems, outdated };
}
