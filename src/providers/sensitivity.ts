import { childAt, markPaths, markedPaths, type MarkedPath, type Path } from '../language/values/path';
import {
  DECLARED,
  INFERRED,
  SENSITIVE,
  entriesOf,
  holdsSensitive,
  isMapping,
  type Value,
} from '../language/values/value';
import type { Schema } from './schema';

/** A shorter secret is not masked in free text: it would match ordinary words, and give itself away by what it masked. */
export const SHORTEST_MASKED = 6;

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
      const paths = derivedFrom?.byPath ? markedPaths(source, SENSITIVE).map(({ path }) => path) : [[]];
      for (const path of paths) found.push({ path: [name, ...path], marks: INFERRED });
    }
  }
  return found;
}

/** Adds the marks that the schema declares, and then those that follow from one attribute to another. */
export function markBySchema(schema: Schema, value: Value): Value {
  if (schema.markable.length === 0 && !holdsSensitive(value)) return value;
  const declared: MarkedPath[] = [];
  declaredBySchema(schema, value, [], declared);
  const marked = markPaths(value, declared);
  return holdsSensitive(marked) ? markPaths(marked, inferredByDerivation(schema, marked)) : marked;
}
