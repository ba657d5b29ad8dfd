// dynamodb_table: for each state, an item that is its lock, and one with its MD5, which Terraform checks on reading.
import { DeleteItemCommand, DynamoDBClient, GetItemCommand, PutItemCommand } from '@aws-sdk/client-dynamodb';
import { unless } from '../../providers/aws/session/errors';
import type { Send } from '../../providers/aws/session/sender';
import type { Service } from '../../providers/aws/session/service';
import type { LockPlace } from './locks';

const dynamodb: Service = { name: 'dynamodb', notFound: {}, client: (settings) => new DynamoDBClient(settings) };
const CONDITION_FAILED = { ConditionalCheckFailed: true } as const;

export interface TableItems {
  readonly lock: LockPlace;
  readDigest(): Promise<string | undefined>;
  writeDigest(digest: string): Promise<unknown>;
  removeDigest(): Promise<unknown>;
}

/** `path` is the bucket and the key, with a slash between. */
export function tableItems(TableName: string, path: string, send: Send): TableItems {
  const [lock, digest] = [{ LockID: { S: path } }, { LockID: { S: `${path}-md5` } }];
  const read = async (Key: typeof lock, field: string): Promise<string | undefined> => {
    const { Item } = await send(dynamodb, new GetItemCommand({ TableName, Key, ConsistentRead: true }));
    return Item && (Item[field]?.S ?? '');
  };
  return {
    lock: {
      name: path,
      async create(text) {
        const Item = { ...lock, Info: { S: text } };
        const command = new PutItemCommand({ TableName, Item, ConditionExpression: 'attribute_not_exists(LockID)' });
        return (await unless(CONDITION_FAILED, send(dynamodb, command))) !== undefined;
      },
      read: () => read(lock, 'Info').then((text) => (text === undefined ? text : { text, version: text })),
      async remove(text) {
        const command = new DeleteItemCommand({
          TableName,
          Key: lock,
          ConditionExpression: 'Info = :info OR attribute_not_exists(Info)',
          ExpressionAttributeValues: { ':info': { S: text } },
        });
        await unless(CONDITION_FAILED, send(dynamodb, command));
      },
    },
    readDigest: () => read(digest, 'Digest'),
    writeDigest: (S) => send(dynamodb, new PutItemCommand({ TableName, Item: { ...digest, Digest: { S } } })),
    removeDigest: () => send(dynamodb, new DeleteItemCommand({ TableName, Key: digest })),
  };
}
