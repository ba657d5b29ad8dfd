import { sameValue } from '../../language/values/equal';
import type { JsonObject } from '../../language/values/json-text';
import { childAt, type Path } from '../../language/values/path';
import {
  childrenOf,
  elementTypeOf,
  isMapping,
  isSequence,
  isWhollyKnown,
  mapChildren,
  mapValue,
  type Value,
} from '../../language/values/value';
import type { JudgedEquivalent } from '../provider';
import { blocksIn, type Attribute, type PlainObject, type Schema } from '../schema';
import { toPlainObject } from './plain';

/** One comparison of a resource's new value with its prior one. */
export interface Comparison {
  /** As in Terraform's older provider kit, where "", false, 0, [] and {} cannot be told from null. */
  readonly emptyIsAbsent: boolean;
  readonly resource: () => PlainObject;
  /** Takes each difference that a schema's rule judged to be none. */
  readonly judged: JudgedEquivalent[];
}

/** A rule sees the type's notes beside its attributes, for what it needs and no attribute holds. */
export function comparisonFor(schema: Schema, prior: Value, emptyIsAbsent: boolean, memo?: JsonObject): Comparison {
  let plain: PlainObject | undefined;
  return { emptyIsAbsent, resource: () => (plain ??= { ...memo, ...toPlainObject(prior, schema) }), judged: [] };
}

/** A null in a map means that the key is not set. */
function withoutNulls(value: Value): Value {
  if (value.kind !== 'map') return value;
  const present = [...value.entries].filter(([, child]) => child.kind !== 'null');
  return mapValue(elementTypeOf(value), present);
}

export function isEmpty(value: Value, attribute: Attribute): boolean {
  if (value.kind === 'null') return true;
  if (value.kind === 'unknown') return false;
  if (!isSequence(value) && !isMapping(value)) return value.value === '' || value.value === false || value.value === 0;
  const { nested } = attribute;
  if (!nested) return [...childrenOf(withoutNulls(value))].length === 0;
  const isEmptyBlock = (block: Value): boolean =>
    isMapping(block) &&
    [...block.entries].every(([name, child]) => {
      const inner = nested.schema.attributes.get(name)!;
      return (inner.computed && !inner.optional) || isEmpty(child, inner);
    });
  return blocksIn(value).every(isEmptyBlock);
}

/** `next`, with the prior value put back wherever the two mean the same. */
export function keepEquivalent(attribute: Attribute, prior: Value, next: Value, path: Path, how: Comparison): Value {
  if (sameValue(prior, next)) return prior;
  // A result that was never read, as just after an import, takes what the provider found.
  if (attribute.computed && prior.kind === 'null') return next;
  if (how.emptyIsAbsent && isEmpty(prior, attribute) && isEmpty(next, attribute)) return prior;
  if (how.emptyIsAbsent && next.kind === 'map' && sameValue(withoutNulls(prior), withoutNulls(next))) return prior;
  if (prior.kind === 'null' || next.kind === 'null') return next;
  const { equivalence, nested } = attribute;
  if (equivalence && isWhollyKnown(next) && equivalence.holds(prior, next, how.resource)) {
    how.judged.push({ path, rule: equivalence.rule });
    return prior;
  }
  if (!nested) return next;
  if (next.kind === 'object') return keepEquivalentObject(nested.schema, prior, next, path, how);
  return mapChildren(next, (element, key) => {
    if (next.kind === 'set') {
      const matches = (candidate: Value): boolean =>
        sameValue(candidate, keepEquivalentObject(nested.schema, candidate, element, path, { ...how, judged: [] }));
      const match = [...childrenOf(prior)].find(matches);
      return match ? keepEquivalentObject(nested.schema, match, element, path, how) : element;
    }
    const before = childAt(prior, key);
    return before ? keepEquivalentObject(nested.schema, before, element, [...path, key], how) : element;
  });
}

export function keepEquivalentObject(schema: Schema, prior: Value, next: Value, path: Path, how: Comparison): Value {
  return mapChildren(next, (child, name) => {
    const before = childAt(prior, name);
    return before ? keepEquivalent(schema.attributes.get(name as string)!, before, child, [...path, name], how) : child;
  });
}
