import { compareNumbers, sameNumber } from './number';
import { hasDynamic, sameType } from './types';
import { childrenOf, isMapping, isSequence, isWhollyKnown, typeOf, type Value } from './value';

/**
 * Whether two values are certainly the same, in content and type. Marks do not count, any null equals any other,
 * and an unknown equals nothing.
 */
export function sameValue(a: Value, b: Value): boolean {
  if (a === b) return isWhollyKnown(a);
  if (a.kind === 'null') return b.kind === 'null';
  if (a.kind === 'string' || a.kind === 'bool') return b.kind === a.kind && a.value === b.value;
  if (a.kind === 'number') return b.kind === 'number' && sameNumber(a.value, b.value);
  if (isSequence(a)) {
    if (b.kind !== a.kind || a.items.length !== b.items.length) return false;
    if (a.items.length === 0) return sameType(typeOf(a), typeOf(b));
    return a.items.every((item, index) => sameValue(item, b.items[index]!));
  }
  if (isMapping(a)) {
    if (b.kind !== a.kind || a.entries.size !== b.entries.size) return false;
    if (a.entries.size === 0) return sameType(typeOf(a), typeOf(b));
    let isSame = true;
    a.entries.forEach((child, key) => (isSame &&= b.entries.has(key) && sameValue(child, b.entries.get(key)!)));
    return isSame;
  }
  return false;
}

function rulesOut(unknown: Value, other: Value): boolean {
  if (unknown.kind !== 'unknown' || !unknown.cannotBe) return false;
  return other.kind === 'null' || (unknown.cannotBe === 'null or empty' && other.kind === 'string' && !other.value);
}

/** The answer of `==`, which is undefined when it depends on an unknown. */
export function equality(a: Value, b: Value): boolean | undefined {
  if (a.kind === 'unknown' || b.kind === 'unknown') {
    if (rulesOut(a, b) || rulesOut(b, a)) return false;
    if (a.kind === b.kind || a.kind === 'null' || b.kind === 'null') return undefined;
    return hasDynamic(typeOf(a)) || hasDynamic(typeOf(b)) || sameType(typeOf(a), typeOf(b)) ? undefined : false;
  }
  if (a.kind === 'null' || b.kind === 'null') return a.kind === b.kind;
  if (a.kind === 'number' && b.kind === 'number') return compareNumbers(a.value, b.value) === 0;
  if (isWhollyKnown(a) && isWhollyKnown(b)) return sameValue(a, b) && sameType(typeOf(a), typeOf(b));
  if (a.kind !== b.kind) return false;
  if (a.kind === 'set') return undefined;
  if (isMapping(a) && isMapping(b) && [...a.entries.keys()].some((key) => !b.entries.has(key))) return false;
  const [ours, theirs] = [[...childrenOf(a)], [...childrenOf(b)]];
  const differ = ours.length !== theirs.length || ours.some((child, at) => equality(child, theirs[at]!) === false);
  return differ ? false : undefined;
}
