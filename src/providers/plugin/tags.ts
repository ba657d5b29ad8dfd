// The AWS binary copies `tags` and `default_tags` into `tags_all`, and says nothing of the secrets among them.
import { markedPaths, valueAt, type MarkedPath } from '../../language/values/path';
import { INFERRED, NULL, SENSITIVE, type Value } from '../../language/values/value';
import { schemaOf, type Schema } from '../schema';

export function withMirroredTags(schema: Schema): Schema {
  const all = schema.attributes.get('tags_all');
  if (!all || !schema.attributes.has('tags')) return schema;
  const mirror = { ...all, derivedFrom: { names: ['tags'], byPath: true } };
  return { ...schema, ...schemaOf([...schema.attributes, ['tags_all', mirror]]) };
}

/** The places that a provider block fills with a secret. A default whose value has changed is read back into `tags`. */
export function secretDefaultTags(config: Value): MarkedPath[] {
  return markedPaths(valueAt(config, ['default_tags', 0, 'tags']) ?? NULL, SENSITIVE).flatMap(({ path }) =>
    ['tags', 'tags_all'].map((name) => ({ path: [name, ...path], marks: INFERRED })),
  );
}
