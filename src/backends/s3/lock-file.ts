// The lock that is an object beside the state, as with Terraform's use_lockfile.
import { AwsError } from '../../providers/aws/session/errors';
import type { StateHost } from '../backend';
import { isDenied, isUnsupported, type Bucket } from './bucket';
import { lockIn, type Lock, type LockPlace } from './locks';

function unlessDenied(thrown: unknown): undefined {
  if (!isDenied(thrown)) throw thrown;
}

/** `beforeCreate` runs once no lock is seen. */
export function lockFile(
  bucket: Bucket,
  stateKey: string,
  host: StateHost,
  beforeCreate?: () => Promise<void>,
): LockPlace {
  const key = `${stateKey}.tflock`;
  return {
    name: key,
    async create(text) {
      // A store that ignores the condition would write over another's lock. S3 may deny the read of a missing key.
      if (await bucket.get(key).catch(unlessDenied)) return false;
      await beforeCreate?.();
      if (!(await bucket.create(key, text))) return false;
      if (await bucket.create(key, text)) {
        const detail = `The store ignores conditional writes, so ${key} cannot part two runs that start at the same moment.`;
        host.warn('The state lock is weak', detail);
      }
      return true;
    },
    read: () => bucket.get(key).then((found) => found && { text: found.text, version: found.etag }),
    remove: (etag) => bucket.remove(key, etag),
  };
}

/** For a block that says nothing of locks. Terraform takes none then, so its store and its role may allow none. */
export function lockFileIfPossible(bucket: Bucket, stateKey: string, host: StateHost): Lock {
  // A lock that cannot be deleted would keep out every later run. Some stores ignore a delete's condition, so the right
  // is tried on a spare key, and on the lock's own only for a role whose rights name each key.
  async function checkRightToDelete(): Promise<void> {
    try {
      await bucket.remove(`${stateKey}.tsiac-probe.tflock`);
    } catch (thrown) {
      unlessDenied(thrown);
      await bucket.remove(`${stateKey}.tflock`, `"${'0'.repeat(32)}"`);
    }
  }
  const lock = lockIn([lockFile(bucket, stateKey, host, checkRightToDelete)]);
  const withoutLock = new Set<string>();
  return {
    async tryLock(info) {
      try {
        return await lock.tryLock(info);
      } catch (thrown) {
        if (!(thrown instanceof AwsError && (isDenied(thrown) || isUnsupported(thrown)))) throw thrown;
        const remedy = isDenied(thrown)
          ? `Allow s3:GetObject, s3:PutObject and s3:DeleteObject on ${stateKey}.tflock`
          : 'Use a store with conditional writes, or dynamodb_table';
        host.warn(
          'The state is not locked',
          `For the lock on ${info.Path}, ${thrown.call} failed with ${thrown.code}, so this run goes on without one. ` +
            `${remedy}, or set use_lockfile = false.`,
        );
        // An attempt that got no answer may have arrived all the same.
        await Promise.allSettled([lock.unlock(info.ID)]);
        withoutLock.add(info.ID);
        return undefined;
      }
    },
    unlock: async (id) => withoutLock.delete(id) || lock.unlock(id),
  };
}
