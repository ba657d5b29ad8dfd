import type { Resource } from '../../config/model';
import { childAt, type Path } from '../../language/values/path';
import {
  INFERRED,
  isMapping,
  isSequence,
  mapChildren,
  mapValue,
  mark,
  objectValue,
  typeOf,
  type Value,
} from '../../language/values/value';
import { isArgument, type Schema } from '../../providers/schema';

/** The configuration with the prior value at one path. Nothing means that the key is absent. */
function withPriorAt(config: Value | undefined, prior: Value | undefined, [key, ...rest]: Path): Value | undefined {
  // Terraform drops the marks of what it ignores, so here they only hide.
  if (key === undefined) return prior && mark(prior, config?.marks ? INFERRED : 0);
  const priorPart = prior && childAt(prior, key);
  const inPrior = priorPart && mark(priorPart, prior.marks);
  if (config && isSequence(config)) {
    return mapChildren(config, (child, index) =>
      index === key ? (withPriorAt(child, inPrior, rest) ?? child) : child,
    );
  }
  // A key of a map may come and go, and so may the map around it.
  const shape = config?.kind === 'null' && prior?.kind === 'map' ? prior : config;
  if (!shape || !isMapping(shape)) return config;
  const entries = new Map(shape === config ? shape.entries : []);
  const part = withPriorAt(entries.get(String(key)), inPrior, rest);
  if (part) entries.set(String(key), part);
  else if (shape !== config) return config;
  else if (shape.kind === 'map' || (prior && isMapping(prior))) entries.delete(String(key));
  const type = typeOf(shape);
  if (entries.size === 0 && prior?.kind === 'null' && shape.kind === 'map') return prior;
  return mark(type.kind === 'map' ? mapValue(type.element, entries) : objectValue(entries), config!.marks);
}

/** Puts the prior value, with its marks, wherever changes are ignored. */
export function ignoreChanges(config: Value, prior: Value, ignored: Resource['ignoreChanges'], schema: Schema): Value {
  if (ignored.length === 0) return config;
  const paths =
    ignored === 'all' ? [...schema.type.attributes.keys()].map((name) => [name]) : ignored.map(({ path }) => path);
  return paths.reduce((result, path) => {
    const attribute = schema.attributes.get(String(path[0]))!;
    // What is computed and not configured keeps its value anyway, and must stay free to follow other arguments.
    const isLeftToProvider = attribute.computed && childAt(result, path[0]!)!.kind === 'null';
    return !isArgument(attribute) || isLeftToProvider ? result : withPriorAt(result, prior, path)!;
  }, config);
}

/** Whether `ignore_changes` names the argument, or a part of it. */
export const ignores = ({ ignoreChanges: ignored }: Resource, argument: string | undefined): boolean =>
  ignored === 'all' || ignored.some(({ path }) => path[0] === argument);
