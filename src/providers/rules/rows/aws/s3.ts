import { ONLY, lastSegment, named, parent, unique, type Rows, type Rule } from '../../vocabulary';
import { bucket, policyOf } from './words';

const CONTENTS = ['source', 'content', 'content_base64'];

const ownBucket = bucket('bucket');

const setting = (owns: string, ...steering: string[]): Rule => ({ livesIn: ownBucket, owns, steering });
const OWNER = 'expected_bucket_owner';

const oneOfMany: Rule = { name: [ownBucket, 'name'], livesIn: ownBucket };

/** Not `acl`: a bucket never reads that back, so it can stand beside an aws_s3_bucket_acl. */
const inline = {
  acceleration_status: 'acceleration',
  cors_rule: 'CORS rules',
  lifecycle_rule: 'lifecycle rules',
  logging: 'logging',
  policy: 'policy',
  replication_configuration: 'replication',
  request_payer: 'payer',
  server_side_encryption_configuration: 'encryption',
  versioning: 'versioning',
  website: 'website',
};

const object: Rule = {
  name: named('aws_s3_object', ownBucket, 'key'),
  livesIn: ownBucket,
  files: { source: ['etag', 'source_hash'] },
  witnesses: { etag: CONTENTS },
  redirectedBy: [...CONTENTS, 'etag', 'source_hash'],
};

const tableBucket = parent('aws_s3tables_table_bucket', 'table_bucket_arn');
const namespace = parent('aws_s3tables_namespace', tableBucket, 'namespace');

export const s3: Rows = {
  aws_s3_account_public_access_block: { name: ONLY },
  aws_s3_bucket: {
    ...unique('bucket'),
    inline,
    mirrors: [...Object.keys(inline), 'grant', 'object_lock_configuration', 'website_domain', 'website_endpoint'],
  },
  aws_s3_bucket_accelerate_configuration: setting('acceleration', OWNER),
  aws_s3_bucket_acl: setting('ACL', OWNER),
  aws_s3_bucket_analytics_configuration: oneOfMany,
  aws_s3_bucket_cors_configuration: setting('CORS rules', OWNER),
  aws_s3_bucket_intelligent_tiering_configuration: oneOfMany,
  aws_s3_bucket_inventory: oneOfMany,
  aws_s3_bucket_lifecycle_configuration: setting('lifecycle rules', OWNER),
  aws_s3_bucket_logging: setting('logging', OWNER),
  aws_s3_bucket_metadata_configuration: setting('metadata tables', OWNER),
  aws_s3_bucket_metric: oneOfMany,
  aws_s3_bucket_notification: setting('notifications'),
  aws_s3_bucket_object: object,
  aws_s3_bucket_object_lock_configuration: setting('object lock', OWNER, 'token'),
  aws_s3_bucket_ownership_controls: setting('ownership controls'),
  aws_s3_bucket_policy: policyOf(ownBucket),
  aws_s3_bucket_public_access_block: setting('public access block'),
  aws_s3_bucket_replication_configuration: setting('replication', 'token'),
  aws_s3_bucket_request_payment_configuration: setting('payer', OWNER),
  aws_s3_bucket_server_side_encryption_configuration: setting('encryption', OWNER),
  aws_s3_bucket_versioning: setting('versioning', OWNER, 'mfa'),
  aws_s3_bucket_website_configuration: setting('website', OWNER),
  aws_s3_directory_bucket: { name: ownBucket, refusesTakenName: true },
  aws_s3_object: object,

  aws_s3tables_namespace: { ...unique(tableBucket, 'namespace'), livesIn: tableBucket },
  aws_s3tables_table: { ...unique(namespace, 'name'), livesIn: [namespace, tableBucket] },
  aws_s3tables_table_bucket: { name: ['arn'] },
  aws_s3tables_table_bucket_policy: policyOf(tableBucket, 'resource_policy'),
  aws_s3tables_table_policy: policyOf(parent('aws_s3tables_table', namespace, 'name'), 'resource_policy'),

  aws_s3vectors_index: { livesIn: parent('aws_s3vectors_vector_bucket', 'vector_bucket_name') },
  aws_s3vectors_vector_bucket: unique('vector_bucket_name'),
  aws_s3vectors_vector_bucket_policy: policyOf(parent('aws_s3vectors_vector_bucket', lastSegment('vector_bucket_arn'))),
};
