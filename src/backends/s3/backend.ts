// backend "s3", with Terraform's keys and locks.
import { createHash } from 'node:crypto';
import { ValueError } from '../../language/values/error';
import { SECOND } from '../../language/values/time';
import { backOff } from '../../providers/aws/session/back-off';
import { AwsError } from '../../providers/aws/session/errors';
import { connect } from '../aws-access';
import type { Slot } from '../../state/slot';
import { type Backend, DEFAULT_WORKSPACE, type StateHost } from '../backend';
import { guarded, remoteBackend } from '../remote';
import { isDenied, openBucket, type Bucket, type StoredText } from './bucket';
import { lockFile, lockFileIfPossible } from './lock-file';
import { lockIn } from './locks';
import type { S3Settings } from './settings';
import type { TableItems } from './table';

const digestOf = (text: string): string => createHash('md5').update(text).digest('hex');

/** A reader without the lock may come between a write and its digest. */
const MOST_REREADS = 3;

function adviceOn(thrown: unknown): string | undefined {
  if (!(thrown instanceof AwsError)) return undefined;
  if (isDenied(thrown))
    return 'Check the credentials and their rights. Without s3:ListBucket, S3 also refuses a key that does not exist yet.';
  return thrown.status === 501
    ? 'The store lacks what this call needs. A lock file needs conditional writes: without them, take out use_lockfile.'
    : "Check the backend's settings.";
}

function stateObject(bucket: Bucket, key: string, table: TableItems | undefined): Pick<Slot, 'read' | 'write'> {
  const state = guarded<StoredText>({
    get: () => bucket.get(key),
    put: (text, prior) => bucket.put(key, text, prior).then((etag) => (etag === undefined ? etag : { text, etag })),
  });

  return {
    async read(unchecked) {
      for (let attempt = 0; ; attempt++) {
        const [text, digest] = await Promise.all([state.read(), unchecked ? undefined : table?.readDigest()]);
        if (!digest || (text !== undefined && digest === digestOf(text))) return text;
        if (attempt === MOST_REREADS) {
          throw new ValueError(
            `it does not match its digest in DynamoDB (if it is as it should be, delete the item ${table!.lock.name}-md5)`,
          );
        }
        await backOff(attempt + 2, SECOND, undefined);
      }
    },
    async write(text) {
      // Both tools take a state that has no digest, and refuse one with an old digest, which a kill would leave.
      await table?.removeDigest();
      await state.write(text);
      await Promise.allSettled([table?.writeDigest(digestOf(text))]);
    },
  };
}

export async function s3Backend(settings: S3Settings, host: StateHost): Promise<Backend> {
  const send = await connect(settings, host, {
    s3: settings.endpoint,
    dynamodb: settings.dynamodb_endpoint,
    sts: settings.sts_endpoint,
  });
  const { key: defaultKey, workspace_key_prefix: folder = 'env:', dynamodb_table: tableName } = settings;
  const bucket = openBucket(settings, send, host);
  const tables = tableName ? await import('./table') : undefined;
  // Two servers may each have a bucket of one name.
  const server = settings.endpoints?.s3 || settings.endpoint;
  const prefix = folder && `${folder}/`;
  const keyOf = (workspace: string): string =>
    workspace === DEFAULT_WORKSPACE ? defaultKey : `${prefix}${workspace}/${defaultKey}`;
  const tableOf = (key: string): TableItems | undefined =>
    tables?.tableItems(tableName!, `${settings.bucket}/${key}`, send);

  return remoteBackend(host.workdir, {
    wayBack: 'Restore an earlier version of the object, or a good copy with tsiac state push -force.',
    adviceOn,
    nameOf: (workspace) => `s3://${settings.bucket}/${keyOf(workspace)}${server ? ` at ${server}` : ''}`,
    open(workspace) {
      const key = keyOf(workspace);
      const table = tableOf(key);
      const lock =
        settings.use_lockfile === undefined && !table
          ? lockFileIfPossible(bucket, key, host)
          : lockIn([...(settings.use_lockfile ? [lockFile(bucket, key, host)] : []), ...(table ? [table.lock] : [])]);
      return { ...stateObject(bucket, key, table), ...lock };
    },
    workspaces: async () =>
      (await bucket.keys(prefix)).flatMap((key) => {
        const [name] = key.slice(prefix.length).split('/');
        return keyOf(name!) === key ? name! : [];
      }),
    async remove(workspace) {
      await tableOf(keyOf(workspace))?.removeDigest();
      await bucket.remove(keyOf(workspace));
    },
  });
}
