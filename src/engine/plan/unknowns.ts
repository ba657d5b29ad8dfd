import { childAt, formatPath, type Path } from '../../language/values/path';
import { isWhollyKnown, mapChildren, originOf, type Value } from '../../language/values/value';

/** Names each new unknown in a planned object after its attribute. It is fresh if the object is, or what it is given. */
export function nameUnknowns(planned: Value, address: string, isNew: boolean, config: Value): Value {
  if (isWhollyKnown(planned)) return planned;
  const fresh = isNew || (originOf([config])?.fresh ?? false);
  const name = (value: Value, path: Path): Value => {
    if (isWhollyKnown(value)) return value;
    if (value.kind !== 'unknown') return mapChildren(value, (child, key) => name(child, [...path, key]));
    if (value.origin) return value;
    const origin = { name: `${address}.${formatPath(path)}`, fresh };
    const given = path.length === 1 ? childAt(config, path[0]!) : undefined;
    const sameAs = given?.kind === 'unknown' ? given.sameAs : { address, attribute: formatPath(path) };
    // Modules ask whether an ID is null, to decide a count.
    return path.join() === 'id' ? { ...value, origin, sameAs, cannotBe: 'null' } : { ...value, origin, sameAs };
  };
  return name(planned, []);
}
