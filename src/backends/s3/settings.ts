// The arguments of backend "s3".
import { SETTINGS_RULES } from '../../providers/aws/settings';
import { bool, emptyFault, string, type Planned } from '../../providers/native/fields';
import type { Rules } from '../../providers/native/validate';
import { AWS_ACCESS } from '../aws-access';

const text = string().optional();
const slashFault = (path: string): string | undefined =>
  /^\/|\/$|\/\//.test(path) ? 'must not begin or end with a slash, or hold two in a row' : undefined;

export const S3_FIELDS = {
  ...AWS_ACCESS,
  bucket: string().required().check(emptyFault),
  key: string().required().check(emptyFault).check(slashFault),
  workspace_key_prefix: text.check(slashFault),
  use_lockfile: bool().optional(),
  dynamodb_table: text,
  acl: text,
  encrypt: bool().optional(),
  kms_key_id: text,
  sse_customer_key: text
    .sensitive()
    .check((key) => (/^[\w+/]{43}=$/.test(key) ? undefined : 'must be 32 bytes, in base64')),
  skip_s3_checksum: bool().optional(),
  use_path_style: bool().optional(),

  // Older names, which Terraform still takes.
  force_path_style: bool().optional(),
  endpoint: text,
  dynamodb_endpoint: text,
  sts_endpoint: text,
  iam_endpoint: text,
};

export const S3_RULES: Rules = {
  atMostOneOf: [...SETTINGS_RULES.atMostOneOf, ['kms_key_id', 'sse_customer_key']],
  needs: SETTINGS_RULES.needs,
};

export type S3Settings = Planned<typeof S3_FIELDS>;
