// The AWS binary copies `default_tags` into `tags_all`, and says nothing of the secrets among them.
import { markedPaths, valueAt, type MarkedPath } from '../../language/values/path';
import { INFERRED, NULL, SENSITIVE, type Value } from '../../language/values/value';

/** The places that a provider block fills with a secret. A default whose value has changed is read back into `tags`. */
export function secretDefaultTags(config: Value): MarkedPath[] {
  return markedPaths(valueAt(config, ['default_tags', 0, 'tags']) ?? NULL, SENSITIVE).flatMap(({ path }) =>
    ['tags', 'tags_all'].map((name) => ({ path: [name, ...path], marks: INFERRED })),
  );
}
