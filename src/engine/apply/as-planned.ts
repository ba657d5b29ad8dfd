// An apply does what the plan showed, or stops.
import { rangeAt, type BoundBody } from '../../config/bind';
import { fail } from '../../language/syntax/diagnostics';
import { formatPath, type Path } from '../../language/values/path';
import { isMapping, isWhollyKnown, originOf, type Value } from '../../language/values/value';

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
