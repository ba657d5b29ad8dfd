import { childAt, formatPath, type MarkedPath, markedPaths, markPaths, type Path } from '../language/values/path';
import { isCollectionType, type Type } from '../language/values/types';
import {
  DECLARED,
  INFERRED,
  SENSITIVE,
  entriesOf,
  holdsSensitive,
  isMapping,
  type Value,
} from '../language/values/value';
import { isArgument, type Schema } from './schema';

const IDENTIFIER = /(^|_)(id|arn|name)s?$/;
export const isIdentifier = (name: string): boolean => IDENTIFIER.test(name);

function declaredBySchema(schema: Schema, value: Value, path: Path, found: MarkedPath[]): void {
  if (!isMapping(value)) return;
  for (const [name, { sensitive, nested }] of schema.markable) {
    if (sensitive) found.push({ path: [...path, name], marks: DECLARED });
    const child = nested && value.entries.get(name);
    if (!nested || !child || sensitive) continue;
    if (child.kind === 'object') declaredBySchema(nested.schema, child, [...path, name], found);
    else {
      for (const [key, element] of entriesOf(child))
        declaredBySchema(nested.schema, element, [...path, name, key], found);
    }
  }
}

function inferredByDerivation(schema: Schema, value: Value): MarkedPath[] {
  const found: MarkedPath[] = [];
  for (const [name, { derivedFrom }] of schema.attributes) {
    for (const sourceName of derivedFrom?.names ?? []) {
      const source = childAt(value, sourceName);
      if (!source || source.kind === 'null' || !holdsSensitive(source)) continue;
      const isByPath = derivedFrom?.byPath && childAt(value, name)?.kind !== 'unknown';
      const paths = isByPath ? markedPaths(source, SENSITIVE).map(({ path }) => path) : [[]];
      for (const path of paths) found.push({ path: [name, ...path], marks: INFERRED });
    }
  }
  return found;
}

/** Results that tell where an object is, or how it is doing. */
const LABEL =
  /(^|_)(ur[il]|endpoint|address|host|hostname|domain|fqdn|dns|ip|cidr|block|region|zone|version|status|state|type|date|time|at|modified|ami)(e?s)?$/;

const holdsText = (type: Type): boolean =>
  isCollectionType(type) ? holdsText(type.element) : type.kind !== 'number' && type.kind !== 'bool';

/** A binary does not tell what it makes a result from, so each that could carry a secret argument counts as one. */
function inferredByDoubt({ attributes }: Schema, value: Value, declared: readonly MarkedPath[]): MarkedPath[] {
  const mayCarry = (name: string): boolean => !isIdentifier(name) && !LABEL.test(name) && !name.startsWith('tags');
  const bySchema = new Set(declared.map(({ path }) => formatPath(path)));
  const isGiven = ({ path }: MarkedPath): boolean => {
    const attribute = attributes.get(String(path[0]));
    return Boolean(attribute && isArgument(attribute)) && mayCarry(String(path[0])) && !bySchema.has(formatPath(path));
  };
  if (!markedPaths(value, SENSITIVE).some(isGiven)) return [];
  return [...attributes]
    .filter(([name, attribute]) => !isArgument(attribute) && holdsText(attribute.type) && mayCarry(name))
    .map(([name]) => ({ path: [name], marks: INFERRED }));
}

/** Adds the marks that the schema declares, and then those that follow from one attribute to another. */
export function markBySchema(schema: Schema, value: Value): Value {
  if (schema.markable.length === 0 && !holdsSensitive(value)) return value;
  const declared: MarkedPath[] = [];
  declaredBySchema(schema, value, [], declared);
  const marked = markPaths(value, declared);
  if (!holdsSensitive(marked)) return marked;
  const doubted = schema.isOpaque ? inferredByDoubt(schema, value, declared) : [];
  return markPaths(marked, [...inferredByDerivation(schema, marked), ...doubted]);
}
