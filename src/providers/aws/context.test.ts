import { ListAliasesCommand } from '@aws-sdk/client-kms';
import { Aws } from './context';
import { kms } from './kms/service';

test.each([
  ['NextMarker', 'Marker'],
  ['Marker', 'Marker'],
  ['NextToken', 'NextToken'],
  ['nextToken', 'nextToken'],
])('a listing that gives %s is asked for its next page with %s, and all else as before', async (given, asked) => {
  const pages = [{ Aliases: ['a'], [given]: 'second' }, { [given]: 'third' }, { Aliases: ['b', 'c'] }];
  const sent: any[] = [];
  const session = { region: 'eu-west-1', send: async (_: unknown, command: unknown) => pages[sent.push(command) - 1] };
  const aws = new Aws({ session, occasion: { kind: 'read', values: {} } } as any, kms);
  expect(await aws.list(new ListAliasesCommand({ Limit: 2 }), 'Aliases')).toEqual(['a', 'b', 'c']);
  expect(sent.map(({ input }) => input)).toEqual(
    [undefined, 'second', 'third'].map((at) => ({ Limit: 2, [asked]: at })),
  );
  expect(sent[2]).toBeInstanceOf(ListAliasesCommand);
});
