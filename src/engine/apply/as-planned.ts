// An apply does what the plan showed, or stops.
import { rangeAt, type BoundBody } from '../../config/bind';
import { fail } from '../../language/syntax/diagnostics';
import { sameValue } from '../../language/values/equal';
import { childAt, formatPath, type Path } from '../../language/values/path';
import {
  entriesOf,
  isMapping,
  isSensitive,
  isSequence,
  isWhollyKnown,
  originOf,
  type Value,
} from '../../language/values/value';

/** The first place where `actual` is not what `planned` showed as known. It names no key inside a secret. */
export function departure(planned: Value, actual: Value | undefined, path: Path = []): Path | undefined {
  if (planned.kind === 'unknown' || (actual && sameValue(planned, actual))) return undefined;
  // The elements of a set have no places, and unknown ones may turn out equal.
  if (planned.kind === 'set' && !isWhollyKnown(planned)) return undefined;
  const sizeOf = (value: Value): number =>
    isMapping(value) ? value.entries.size : isSequence(value) ? value.items.length : NaN;
  if (!actual || sizeOf(planned) !== sizeOf(actual)) return path;
  for (const [key, part] of entriesOf(planned)) {
    const found = departure(part, childAt(actual, key), [...path, key]);
    if (found) return isSensitive(planned) ? path : found;
  }
  return undefined;
}

export function refuseDeparture(path: Path | undefined, body: BoundBody): void {
  if (!path) return;
  const detail = `${formatPath(path)} is no longer what the plan showed, so this was left alone. A file or variable may have changed. Plan again.`;
  fail('The plan is out of date', detail, rangeAt(body, path));
}

export function requireKnown(config: Value, body: BoundBody): Value {
  if (isWhollyKnown(config) || !isMapping(config)) return config;
  const [name, value] = [...config.entries].find(([, each]) => !isWhollyKnown(each))!;
  const source = originOf([value])?.name ?? 'something';
  fail(
    'A value is still unknown',
    `${name} depends on ${source}, which this apply has not made. Apply that first.`,
    rangeAt(body, [name]),
  );
}
