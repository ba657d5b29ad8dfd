// Holds a provider's answers to the contract, so that a fault of its own cannot make a plan untrue.
import { sameValue } from '../language/values/equal';
import { childAt, type Path } from '../language/values/path';
import {
  entriesOf,
  isMapping,
  isSensitive,
  isSequence,
  isWhollyKnown,
  NULL,
  type Sequence,
  type Value,
} from '../language/values/value';
import { type DataSource, type Provider, ProviderError, type ResourceType, wrapping } from './provider';
import { isArgument, type Attribute, type Schema } from './schema';

const countOf = (value: Value): number =>
  isMapping(value) ? value.entries.size : isSequence(value) ? value.items.length : NaN;

/** The elements of a set have no places, and unknown ones may turn out equal. */
function mayBecome({ items }: Sequence, actual: Value | undefined): boolean {
  if (actual?.kind !== 'set' || actual.items.length > items.length) return false;
  const fits = (planned: Value, other: Value): boolean => !departure(planned, other, true);
  return (
    items.every((each) => actual.items.some((other) => fits(each, other))) &&
    actual.items.every((other) => items.some((each) => fits(each, other)))
  );
}

/** The first place where `actual` is not what `planned` showed as known. It names no key inside a secret. */
export function departure(
  planned: Value,
  actual: Value | undefined,
  pairsSets = false,
  path: Path = [],
): Path | undefined {
  if (planned.kind === 'unknown' || (actual && sameValue(planned, actual))) return undefined;
  if (planned.kind === 'set' && !isWhollyKnown(planned))
    return !pairsSets || mayBecome(planned, actual) ? undefined : path;
  if (!actual || countOf(planned) !== countOf(actual)) return path;
  for (const [key, part] of entriesOf(planned)) {
    const found = departure(part, childAt(actual, key), pairsSets, [...path, key]);
    if (found) return isSensitive(planned) ? path : found;
  }
  return undefined;
}

/** A plan keeps what is configured, or else the prior value, and fills in only what is computed. */
function isValid(attribute: Attribute, prior: Value, config: Value, planned: Value): boolean {
  const { nested, computed = false, writeOnly } = attribute;
  if (writeOnly) return planned.kind === 'null';
  if (config.kind === 'null' || !isArgument(attribute)) return computed || planned.kind === 'null';
  if (!nested?.isBlock && prior.kind !== 'null' && sameValue(prior, planned)) return true;
  if (!nested || config.kind === 'unknown') return !departure(config, planned) && !departure(planned, config);
  const { schema, nesting, isBlock } = nested;
  if (nesting === 'single' || nesting === 'group') return isValidObject(schema, prior, config, planned);
  if (nesting === 'set')
    return planned.kind === 'set' && (isBlock || !isWhollyKnown(config) || countOf(config) === countOf(planned));
  return (
    countOf(config) === countOf(planned) &&
    [...entriesOf(config)].every(([key, each]) => isValidObject(schema, partOf(prior, key), each, partOf(planned, key)))
  );
}

const partOf = (value: Value, key: string | number): Value => childAt(value, key) ?? NULL;

const invalidIn = ({ attributes }: Schema, prior: Value, config: Value, planned: Value): string | undefined =>
  [...attributes].find(
    ([name, attribute]) => !isValid(attribute, partOf(prior, name), partOf(config, name), partOf(planned, name)),
  )?.[0];

const isValidObject = (schema: Schema, prior: Value, config: Value, planned: Value): boolean =>
  config.kind === planned.kind && (config.kind !== 'object' || !invalidIn(schema, prior, config, planned));

/** It names an attribute and nothing within it, since even a key may be a secret. */
function blame(what: string, name?: string | number): never {
  const detail = `${what}. This is a fault of the provider.`;
  throw new ProviderError('The provider gave an invalid answer', detail, name === undefined ? undefined : [name]);
}

function requireKnown(value: Value, action: string): void {
  if (value.kind === 'object' && isWhollyKnown(value)) return;
  const name = [...entriesOf(value)].find(([, part]) => !isWhollyKnown(part))?.[0];
  blame(name ? `Its ${action} left ${name} unknown` : `Its ${action} gave no object`, name);
}

const checkedType = (type: ResourceType): ResourceType => ({
  ...type,
  async refresh(prior, call) {
    const answer = await type.refresh(prior, call);
    if (answer) requireKnown(answer.current.value, 'read');
    return answer;
  },
  async plan(request, call) {
    const answer = await type.plan(request, call);
    const { value, isInexact } = answer.planned;
    const name = !isInexact && invalidIn(type.schema, request.prior?.value ?? NULL, request.config, value);
    return name ? blame(`What it planned for ${name} does not follow from the configuration`, name) : answer;
  },
  async apply(request, call) {
    const { planned, save } = request;
    const result = await type.apply(request, call);
    if (!planned) return result && blame('Its delete gave an object, so that may still exist');
    try {
      requireKnown(result!.value, 'apply');
      const path = !result!.isInexact && departure(planned.value, result!.value, true);
      return path ? blame(`Its apply gave ${path[0]} another value than it had planned`, path[0]) : result;
    } catch (thrown) {
      await save(result!);
      throw thrown;
    }
  },
});

const checkedSource = (source: DataSource): DataSource => ({
  ...source,
  async read(config, stored, call) {
    const result = await source.read(config, stored, call);
    requireKnown(result.value, 'read');
    return result;
  },
});

/** An object that fails a check after its apply is saved all the same. */
export const checked = (provider: Provider): Provider => ({
  ...provider,
  resourceType: wrapping(provider.resourceType, checkedType),
  dataSource: wrapping(provider.dataSource, checkedSource),
  ephemeralResource: wrapping(provider.ephemeralResource, checkedSource),
});
