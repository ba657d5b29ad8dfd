import { GetFunctionCommand } from '@aws-sdk/client-lambda';
import { Field, map, string } from '../../native/fields';
import { awsDataSource, steady } from '../data-source';
import { DENIED, unless } from '../session/errors';
import { codeSigningConfig, latestVersion } from './function';
import { functionSchema } from './function-schema';
import { attributesFrom } from './function-settings';
import { STREAMING_PATH, invokeArn, lambda } from './service';

/** The results that are attributes of the resource type too. */
// prettier-ignore
const SHARED = [
  'architectures', 'capacity_provider_config', 'code_sha256', 'code_signing_config_arn',
  'dead_letter_config', 'description', 'durable_config', 'environment', 'ephemeral_storage',
  'file_system_config', 'handler', 'image_uri', 'kms_key_arn', 'last_modified', 'layers',
  'logging_config', 'memory_size', 'qualified_arn', 'qualified_invoke_arn', 'role', 'runtime',
  'reserved_concurrent_executions', 'response_streaming_invoke_arn', 'signing_job_arn', 'timeout',
  'signing_profile_version_arn', 'source_code_hash', 'source_code_size', 'source_kms_key_arn',
  'tenancy_config', 'tracing_config', 'version', 'vpc_config',
] as const;

const results = Object.fromEntries(
  SHARED.map((name) => {
    const { type, nested, default: absent } = functionSchema[name].attribute;
    return [name, new Field({ type, computed: true, ...(nested && { nested }), ...(absent && { default: absent }) })];
  }),
) as Record<(typeof SHARED)[number], Field<unknown, 'eventually'>>;

export const functionData = awsDataSource({
  service: lambda,
  schema: {
    ...results,
    function_name: string().required(),
    qualifier: string().optional(),
    id: steady,
    arn: steady,
    invoke_arn: steady,
    tags: map(string()).optional().computed(),
  },
  async read({ function_name: FunctionName, qualifier }, aws) {
    // Tags and concurrency come only with the unqualified function, which a role may not see though it sees an alias.
    const [whole, Qualifier] = await Promise.all([
      unless(qualifier ? DENIED : {}, aws.send(new GetFunctionCommand({ FunctionName }))),
      qualifier || latestVersion(FunctionName, aws),
    ]);
    const { Configuration, Code } =
      whole && Qualifier === '$LATEST' ? whole : await aws.send(new GetFunctionCommand({ FunctionName, Qualifier }));
    const detail = 'lambda:GetFunction was refused without the qualifier, so they are given as empty.';
    if (!whole) aws.warn({ summary: "Cannot read the function's tags and concurrency", detail });
    const live = Configuration!;
    const attributes = attributesFrom(live, Qualifier);
    return {
      ...attributes,
      id: FunctionName,
      version: live.Version,
      response_streaming_invoke_arn: invokeArn(attributes.qualified_arn!, STREAMING_PATH),
      source_code_hash: live.CodeSha256,
      image_uri: Code?.ImageUri,
      source_kms_key_arn: Code?.SourceKMSKeyArn,
      reserved_concurrent_executions: whole?.Concurrency?.ReservedConcurrentExecutions,
      code_signing_config_arn: live.PackageType === 'Image' ? '' : await codeSigningConfig(FunctionName, aws),
      tags: whole?.Tags ?? {},
    };
  },
});
