// Differences between an object and its configuration, as digests: to know one that comes back, and one that is accepted.
import { newHash } from '../digest';
import { sameValue } from '../language/values/equal';
import { toJson } from '../language/values/json';
import { printJson } from '../language/values/json-text';
import { childAt } from '../language/values/path';
import { deepMarks, isWhollyKnown, mapChildren, NULL, type Value } from '../language/values/value';
import type { Schema } from '../providers/schema';
import type { Outside, Pairs } from '../state/state';

function digestOf(name: string, prior: Value, config: Value): string | undefined {
  const pair = [childAt(prior, name) ?? NULL, childAt(config, name) ?? NULL];
  return pair.every(isWhollyKnown)
    ? newHash()
        .update(printJson([name, ...pair.map(toJson)]))
        .digest('base64url')
        .slice(0, 22)
    : undefined;
}

/**
 * Each argument that a change would alter. What the provider computes in its wake is no difference. A secret counts only
 * if it changed outside, so that no digest is left of one that was rotated.
 */
export function differencesOf(
  { attributes, type }: Schema,
  prior: Value,
  config: Value,
  planned: Value,
  outside: Outside | undefined,
): Pairs | undefined {
  const pairs = [...type.attributes.keys()].flatMap((name) => {
    const { computed, writeOnly } = attributes.get(name)!;
    const isRotated = deepMarks(childAt(prior, name)!) && !outside?.[name];
    const isAsked = !writeOnly && !isRotated && !(computed && childAt(config, name)!.kind === 'null');
    const digest =
      isAsked && !sameValue(childAt(prior, name)!, childAt(planned, name)!) && digestOf(name, prior, config);
    return digest ? [[name, digest] as const] : [];
  });
  return pairs[0] && Object.fromEntries(pairs);
}

/** Those of the pairs that stand today, and that the planned value would alter, if one is given. */
export function standingPairs(
  pairs: Pairs | undefined,
  prior: Value,
  config: Value,
  planned?: Value,
): Pairs | undefined {
  const stands = ([name, digest]: [string, string]): boolean =>
    digestOf(name, prior, config) === digest && !(planned && sameValue(childAt(prior, name)!, childAt(planned, name)!));
  const found = pairs && Object.entries(pairs).filter(stands);
  return found?.[0] && Object.fromEntries(found);
}

export function withAccepted(config: Value, prior: Value, names: readonly string[] = []): Value {
  return names[0]
    ? mapChildren(config, (part, name) => (names.includes(String(name)) ? childAt(prior, name)! : part))
    : config;
}
