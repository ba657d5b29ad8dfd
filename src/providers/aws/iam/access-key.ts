import { createHmac } from 'node:crypto';
import {
  CreateAccessKeyCommand,
  DeleteAccessKeyCommand,
  GetAccessKeyLastUsedCommand,
  UpdateAccessKeyCommand,
} from '@aws-sdk/client-iam';
import { timestamp } from '../../../language/values/time';
import { string } from '../../native/fields';
import { mayBeFrom, notSeen } from '../adoption';
import { fixed, identifier } from '../fields';
import { awsResource } from '../resource';
import { NEW_ENTITY, iam } from './service';
import { accessKeysOf } from './user-belongings';

/** The password for Amazon SES's SMTP interface that goes with a secret key, as the SES guide derives it. */
function smtpPassword(secret: string, region: string): string {
  let key = Buffer.from(`AWS4${secret}`);
  for (const part of ['11111111', region, 'ses', 'aws4_request', 'SendRawEmail']) {
    key = createHmac('sha256', key).update(part).digest();
  }
  return Buffer.concat([Buffer.of(4), key]).toString('base64');
}

export const accessKey = awsResource({
  service: iam,
  schema: {
    user: identifier(),
    status: string().oneOf('Active', 'Inactive').default('Active'),
    pgp_key: string().unsupported(),
    create_date: fixed(),
    secret: fixed().sensitive(),
    ses_smtp_password_v4: fixed().sensitive(),
    encrypted_secret: fixed(),
    encrypted_ses_smtp_password_v4: fixed(),
    key_fingerprint: fixed(),
  },
  async create({ user: UserName, status: Status }, aws, operation) {
    const { AccessKey } = await aws.send(new CreateAccessKeyCommand({ UserName }), { ...NEW_ENTITY, once: true });
    const { AccessKeyId, SecretAccessKey: secret, CreateDate } = AccessKey!;
    // No later call gives the secret again.
    const made = { id: AccessKeyId, secret, ses_smtp_password_v4: smtpPassword(secret!, aws.region) };
    await operation.save(made);
    if (Status !== 'Active') await aws.send(new UpdateAccessKeyCommand({ UserName, AccessKeyId, Status }), NEW_ENTITY);
    return { ...made, create_date: timestamp(CreateDate) };
  },
  isToldByCreate: true,
  async read({ id, user }, aws) {
    const found = (await accessKeysOf(user, aws)).find((key) => key.AccessKeyId === id);
    return found && { status: found.Status, create_date: timestamp(found.CreateDate) };
  },
  update: ({ status: Status }, { id: AccessKeyId, user: UserName }, aws, { step }) =>
    step(['status'], () => aws.send(new UpdateAccessKeyCommand({ UserName, AccessKeyId, Status }))),
  delete: ({ id, user }, aws) => aws.send(new DeleteAccessKeyCommand({ UserName: user, AccessKeyId: id })),
  import: async (id, aws) => ({
    user: (await aws.send(new GetAccessKeyLastUsedCommand({ AccessKeyId: id }))).UserName,
  }),
  // A key that was made is of no use without its secret, so it is reported, never adopted.
  adopt: async ({ user }, aws, intent) =>
    (await accessKeysOf(user, aws)).some((key) => mayBeFrom(key.CreateDate, intent)) ? undefined : notSeen(intent),
});
