import { block, bool, integer, list, map, number, set, string } from '../../native/fields';
import { arnFault } from '../arn';
import { fixed, flag, identifier, text } from '../fields';

/** What `UpdateFunctionCode` sends. */
// prettier-ignore
export const CODE = [
  'filename', 's3_bucket', 's3_key', 's3_object_version', 'image_uri',
  'source_code_hash', 'code_sha256', 'architectures', 'source_kms_key_arn',
] as const;

/** What `UpdateFunctionConfiguration` sends. */
// prettier-ignore
export const SETTINGS = [
  'role', 'handler', 'runtime', 'description', 'timeout', 'memory_size', 'layers', 'kms_key_arn',
  'environment', 'vpc_config', 'dead_letter_config', 'tracing_config', 'logging_config', 'snap_start',
  'ephemeral_storage', 'file_system_config', 'image_config', 'durable_config',
  'capacity_provider_config',
] as const;

const logLevel = string().optional().computed(['log_format']).clearable();
// They change only when a version is published, which the type's own plan works out.
const ofLatestVersion = string().computed('fixed');

export const functionSchema = {
  function_name: identifier().check((name) =>
    /^(.+:function:)?[\w-]{1,64}$/.test(name) ? undefined : 'must be 1 to 64 letters, digits, hyphens or underscores',
  ),
  package_type: string().oneOf('Zip', 'Image').default('Zip').forcesReplacement(),
  tenancy_config: block({ tenant_isolation_mode: string().required().oneOf('PER_TENANT') }).forcesReplacement(),

  filename: string().optional(),
  s3_bucket: string().optional(),
  s3_key: string().optional(),
  s3_object_version: string().optional(),
  image_uri: text(),
  source_code_hash: string().optional().computed('fixed'),
  code_sha256: string().optional().computed(CODE),
  architectures: list(string())
    .optional()
    .computed('fixed')
    .clearable()
    .check(([first, second]) =>
      !second && /^(x86_64|arm64)$/.test(first ?? '') ? undefined : 'must be ["x86_64"] or ["arm64"]',
    ),
  source_kms_key_arn: text().check(arnFault),

  role: string().required().check(arnFault),
  handler: text(),
  runtime: text(),
  description: text(),
  timeout: integer().default(3).between(1, 900),
  memory_size: integer().default(128).between(128, 32768),
  layers: list(string()).optional(),
  kms_key_arn: text().check(arnFault),
  environment: block({ variables: map(string()).optional() }),
  vpc_config: block({
    subnet_ids: set(string()).required(),
    security_group_ids: set(string()).required(),
    ipv6_allowed_for_dual_stack: flag(),
    vpc_id: string().computed(['subnet_ids']),
  }),
  dead_letter_config: block({ target_arn: string().required().check(arnFault) }),
  tracing_config: block({ mode: string().required().oneOf('Active', 'PassThrough') })
    .computed('fixed')
    .clearable(),
  logging_config: block({
    log_format: string().required().oneOf('Text', 'JSON'),
    log_group: string().optional().computed('fixed').clearable(),
    application_log_level: logLevel.oneOf('', 'TRACE', 'DEBUG', 'INFO', 'WARN', 'ERROR', 'FATAL'),
    system_log_level: logLevel.oneOf('', 'DEBUG', 'INFO', 'WARN'),
  })
    .computed('fixed')
    .clearable(),
  snap_start: block({
    apply_on: string().required().oneOf('PublishedVersions', 'None'),
    optimization_status: string().computed(['apply_on']),
  }),
  ephemeral_storage: block({ size: integer().default(512).between(512, 10240) })
    .computed('fixed')
    .clearable(),
  file_system_config: block({ arn: string().required().check(arnFault), local_mount_path: string().required() }),
  image_config: block({
    command: list(string()).optional(),
    entry_point: list(string()).optional(),
    working_directory: text(),
  }),
  durable_config: block({
    execution_timeout: integer().required().between(1, 31622400),
    retention_period: integer().default(14).between(1, 90),
  }),
  capacity_provider_config: block({
    lambda_managed_instances_capacity_provider_config: block({
      capacity_provider_arn: string().required().check(arnFault),
      execution_environment_memory_gib_per_vcpu: number().optional().computed('fixed'),
      per_execution_environment_max_concurrency: integer().optional().computed('fixed'),
    }).required(),
  }),

  publish: flag(),
  publish_to: string().optional().oneOf('LATEST_PUBLISHED'),
  reserved_concurrent_executions: integer()
    .default(-1)
    .check((count) => (count >= -1 ? undefined : 'must be -1, for no limit, or more')),
  code_signing_config_arn: text().check(arnFault),
  skip_destroy: flag(),
  replace_security_groups_on_destroy: bool().optional(),
  replacement_security_group_ids: set(string()).optional(),

  arn: fixed(),
  invoke_arn: fixed(),
  response_streaming_invoke_arn: fixed(),
  version: ofLatestVersion,
  qualified_arn: ofLatestVersion,
  qualified_invoke_arn: ofLatestVersion,
  last_modified: string().computed([...CODE, ...SETTINGS]),
  source_code_size: number().computed(CODE),
  signing_job_arn: string().computed(CODE),
  signing_profile_version_arn: string().computed(CODE),
};

export type FunctionFields = typeof functionSchema;
