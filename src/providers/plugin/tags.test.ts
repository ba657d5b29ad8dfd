import { markPaths, markedPaths } from '../../language/values/path';
import { STRING, mapOf } from '../../language/values/types';
import { DECLARED, mapValue, mark, objectValue, stringValue, tupleValue } from '../../language/values/value';
import { schemaOf } from '../schema';
import { markBySchema } from '../sensitivity';
import { withRules } from '../rules';
import { secretDefaultTags } from './tags';

const tags = (names: string[], secret = '') =>
  mapValue(
    STRING,
    names.map((name) => [name, mark(stringValue('x'), name === secret ? DECLARED : 0)]),
  );

test("a secret among a resource's tags or its provider's defaults is hidden wherever it is copied, and no other tag is", async () => {
  const plain = schemaOf(['tags', 'tags_all'].map((name) => [name, { type: mapOf(STRING) }]));
  const binary: any = { resourceType: async () => ({ schema: plain }) };
  const { schema } = (await withRules(binary, 'example.com/hashicorp/aws', undefined as any).resourceType('aws_any'))!;
  const defaults = objectValue([['tags', tags(['shared', 'team'], 'shared')]]);
  const value = objectValue([
    ['tags', tags(['own', 'plain', 'shared'], 'own')],
    ['tags_all', tags(['own', 'plain', 'shared', 'team'])],
  ]);
  const marked = markPaths(value, secretDefaultTags(objectValue([['default_tags', tupleValue([defaults])]])));
  expect(markedPaths(markBySchema(schema, marked)).map(({ path }) => path.join('.'))).toEqual([
    'tags.own',
    'tags.shared',
    'tags_all.own',
    'tags_all.shared',
  ]);
});
