// The objects of one bucket, changed only on a condition.
import {
  DeleteObjectCommand,
  GetObjectCommand,
  ListObjectsV2Command,
  PutObjectCommand,
  S3Client,
  type ObjectCannedACL,
  type PutObjectCommandInput,
} from '@aws-sdk/client-s3';
import { SECOND } from '../../language/values/time';
import { backOff } from '../../providers/aws/session/back-off';
import { AwsError, failedWith, unless } from '../../providers/aws/session/errors';
import type { Send } from '../../providers/aws/session/sender';
import type { Command, Service } from '../../providers/aws/session/service';
import type { StateHost } from '../backend';
import type { S3Settings } from './settings';

export interface StoredText {
  readonly text: string;
  readonly etag: string;
}

export interface Bucket {
  /** Gives nothing only if S3 says that there is no such key. */
  get(key: string): Promise<StoredText | undefined>;
  /** Tells whether the store took it for the first object at the key. Throws if the store refuses that condition. */
  create(key: string, text: string): Promise<boolean>;
  /** Writes over `prior`, or with none given, where there is no object. Gives the new ETag if it did. */
  put(key: string, text: string, prior: StoredText | undefined): Promise<string | undefined>;
  /** With an ETag, any other object at the key stays. */
  remove(key: string, etag?: string): Promise<void>;
  keys(prefix: string): Promise<string[]>;
}

const MISSING = { NoSuchKey: true } as const;
const CONDITION_FAILED = { PreconditionFailed: true, ...MISSING } as const;
const MOST_CONFLICTS = 8;

export const isDenied = (thrown: unknown): boolean =>
  thrown instanceof AwsError && /^(AccessDenied|Forbidden)/.test(thrown.code);

/** How stores that are only like S3 answer a header that they do not know. */
export const isUnsupported = (thrown: unknown): boolean =>
  (thrown instanceof AwsError && thrown.status === 501) ||
  failedWith(thrown, { NotImplemented: true, InvalidArgument: true, InvalidRequest: true });

function unlessUnsupported(thrown: unknown): undefined {
  if (!isUnsupported(thrown)) throw thrown;
}

type Protection = Pick<
  PutObjectCommandInput,
  'ServerSideEncryption' | 'SSEKMSKeyId' | 'SSECustomerAlgorithm' | 'SSECustomerKey'
>;

function protectionOf(
  { encrypt, kms_key_id: keyId, sse_customer_key: given }: S3Settings,
  { workdir }: StateHost,
): Protection {
  const customerKey = given || workdir.env.AWS_SSE_CUSTOMER_KEY;
  if (!encrypt) return {};
  if (keyId) return { ServerSideEncryption: 'aws:kms', SSEKMSKeyId: keyId };
  if (customerKey)
    return { SSECustomerAlgorithm: 'AES256', SSECustomerKey: Buffer.from(customerKey, 'base64') as never };
  return { ServerSideEncryption: 'AES256' };
}

export async function keysUnder(send: Send, s3: Service, Bucket: string, Prefix: string): Promise<string[]> {
  const keys: string[] = [];
  let ContinuationToken: string | undefined;
  do {
    const page = await send(s3, new ListObjectsV2Command({ Bucket, Prefix, ContinuationToken }));
    for (const { Key } of page.Contents ?? []) keys.push(Key!);
    ContinuationToken = page.NextContinuationToken;
  } while (ContinuationToken);
  return keys;
}

export function openBucket(settings: S3Settings, send: Send, host: StateHost): Bucket {
  const { bucket: Bucket, skip_s3_checksum: skipsChecksum } = settings;
  const checksums = skipsChecksum ? 'WHEN_REQUIRED' : 'WHEN_SUPPORTED';
  const s3: Service = {
    name: 's3',
    notFound: MISSING,
    client: (shared) =>
      new S3Client({
        ...shared,
        forcePathStyle: settings.use_path_style ?? settings.force_path_style,
        requestChecksumCalculation: checksums,
        responseChecksumValidation: checksums,
      }),
  };
  const protection = protectionOf(settings, host);

  /** S3 answers a race between two conditional requests with 409, and expects another try. */
  async function conditionally<Output>(command: Command<Output>): Promise<Output | undefined> {
    for (let attempt = 0; ; attempt++) {
      try {
        return await unless(CONDITION_FAILED, send(s3, command));
      } catch (thrown) {
        if (attempt >= MOST_CONFLICTS || !failedWith(thrown, { ConditionalRequestConflict: true })) throw thrown;
        await backOff(attempt, SECOND, undefined);
      }
    }
  }

  async function get(Key: string): Promise<StoredText | undefined> {
    const { SSECustomerAlgorithm, SSECustomerKey } = protection;
    const command = new GetObjectCommand({ Bucket, Key, SSECustomerAlgorithm, SSECustomerKey });
    const found = await unless(MISSING, send(s3, command));
    return found && { text: Buffer.from(await found.Body!.transformToByteArray()).toString(), etag: found.ETag! };
  }

  const ACL = (settings.acl || undefined) as ObjectCannedACL | undefined;
  const putting = (Key: string, Body: string, condition: Partial<PutObjectCommandInput> = {}): PutObjectCommand =>
    new PutObjectCommand({ Bucket, Key, Body, ContentType: 'application/json', ACL, ...protection, ...condition });

  // Some stores refuse a condition, or fail one that holds. There a read just before the change stands in for it.
  let takesConditions = true;

  return {
    get,
    create: async (key, text) => (await conditionally(putting(key, text, { IfNoneMatch: '*' }))) !== undefined,
    async put(key, text, prior) {
      const command = putting(key, text, prior ? { IfMatch: prior.etag } : { IfNoneMatch: '*' });
      const written = takesConditions && (await conditionally(command).catch(unlessUnsupported));
      if (written) return written.ETag;
      if ((await get(key))?.text !== prior?.text) return undefined;
      takesConditions = false;
      return (await send(s3, putting(key, text))).ETag;
    },
    async remove(Key, IfMatch) {
      if (IfMatch) {
        const removed = await conditionally(new DeleteObjectCommand({ Bucket, Key, IfMatch })).catch(unlessUnsupported);
        if (removed || (await get(Key))?.etag !== IfMatch) return;
      }
      await conditionally(new DeleteObjectCommand({ Bucket, Key }));
    },
    keys: (prefix) => keysUnder(send, s3, Bucket, prefix),
  };
}
