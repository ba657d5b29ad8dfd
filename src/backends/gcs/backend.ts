// backend "gcs", with Terraform's objects: PREFIX/WORKSPACE.tfstate, and .tflock while it is locked.
import { fail } from '../../language/syntax/diagnostics';
import { holderIn } from '../../state/lock';
import type { LockInfo } from '../../state/slot';
import type { Workdir } from '../../workdir';
import type { Backend, StateHost } from '../backend';
import { type Calls, guarded, remoteBackend } from '../remote';
import { type Bucket, openBucket, type Protection } from './bucket';
import { pathOrContent } from './login';
import { folderOf, type GcsSettings, rootOf, serverNote } from './settings';

const [NONE, ENDING] = ['0', '.tfstate'];
const MOST_TRIES = 8;

function protectionOf(
  { encryption_key: given, kms_encryption_key: kmsKeyName }: GcsSettings,
  workdir: Workdir,
): Protection {
  if (!given) return { kmsKeyName };
  const key = pathOrContent(given, workdir).trim();
  if (/^[\w+/]{43}=$/.test(key)) return { customerKey: Buffer.from(key, 'base64') };
  fail('Invalid argument', 'encryption_key must be 32 bytes in base64, or the path of a file that holds them.');
}

function stateObject(bucket: Bucket, name: string, protection: Protection): Pick<Calls, 'read' | 'write'> {
  return guarded<{ text: string; generation: string }>({
    async get() {
      const found = await bucket.get(name, protection);
      // A bucket that is missing is an error, and no empty state.
      if (!found) await bucket.names(name);
      return found && { text: found.content.toString(), generation: found.generation };
    },
    async put(text, prior) {
      const generation = await bucket.put(name, text, prior?.generation ?? NONE, protection);
      return generation === undefined ? generation : { text, generation };
    },
  });
}

function lockObject(bucket: Bucket, name: string): Pick<Calls, 'tryLock' | 'unlock'> {
  async function tryLock(info: LockInfo, tries = 1): Promise<LockInfo | undefined> {
    if (await bucket.put(name, JSON.stringify(info), NONE)) return undefined;
    const found = await bucket.get(name);
    if (!found && tries < MOST_TRIES) return tryLock(info, tries + 1);
    if (!found) throw new Error(`the bucket refuses ${name} as taken, and has none. Try again.`);
    const holder = holderIn(found.content.toString(), name);
    // A request that was sent again meets its own first arrival.
    return holder.ID === info.ID ? undefined : holder;
  }
  return {
    tryLock,
    async unlock(id) {
      const found = await bucket.get(name);
      // Terraform tells people the object's generation as the lock's ID.
      if (!found || ![found.generation, holderIn(found.content.toString(), name).ID].includes(id)) return false;
      await bucket.remove(name, found.generation);
      return true;
    },
  };
}

export function gcsBackend(settings: GcsSettings, { workdir }: StateHost): Backend {
  const [bucket, folder] = [openBucket(settings.bucket, settings, workdir), folderOf(settings.prefix)];
  const protection = protectionOf(settings, workdir);
  const server = serverNote(rootOf(settings.storage_custom_endpoint, settings.universe_domain, workdir.env));
  return remoteBackend(workdir, {
    wayBack: 'Restore an earlier generation of the object, or a good copy with tsiac state push -force.',
    nameOf: (workspace) => `gs://${settings.bucket}/${folder}${workspace}${ENDING}${server}`,
    open: (workspace) => ({
      ...stateObject(bucket, folder + workspace + ENDING, protection),
      ...lockObject(bucket, `${folder}${workspace}.tflock`),
    }),
    workspaces: async () =>
      (await bucket.names(folder, '/')).flatMap((name) =>
        name.endsWith(ENDING) ? name.slice(folder.length, -ENDING.length) : [],
      ),
    remove: (workspace) => bucket.remove(folder + workspace + ENDING),
  });
}
