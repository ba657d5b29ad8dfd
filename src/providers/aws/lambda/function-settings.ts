// Between a function's arguments and the shapes of Lambda's API.
import { isDeepStrictEqual } from 'node:util';
import type {
  FunctionCode,
  FunctionConfiguration,
  Runtime,
  UpdateFunctionConfigurationRequest,
} from '@aws-sdk/client-lambda';
import type { Found, Planned } from '../../native/fields';
import { Aws } from '../context';
import { SETTINGS, type FunctionFields } from './function-schema';
import { readPackage } from './package';
import { STREAMING_PATH, functionNameOf, invokeArn } from './service';

type Values = Planned<FunctionFields>;
type Settings = Omit<UpdateFunctionConfigurationRequest, 'FunctionName'>;
type SettingName = (typeof SETTINGS)[number];

/** Where an argument is absent, each gives what clears it: a field left out of an update would keep its value. */
const REQUEST_PARTS: Record<SettingName, (values: Values) => Settings> = {
  role: ({ role }) => ({ Role: role }),
  handler: ({ handler }) => ({ Handler: handler || undefined }),
  runtime: ({ runtime }) => ({ Runtime: (runtime as Runtime) || undefined }),
  description: ({ description }) => ({ Description: description ?? '' }),
  timeout: ({ timeout }) => ({ Timeout: timeout }),
  memory_size: ({ memory_size }) => ({ MemorySize: memory_size }),
  layers: ({ layers }) => ({ Layers: layers ?? [] }),
  kms_key_arn: ({ kms_key_arn }) => ({ KMSKeyArn: kms_key_arn ?? '' }),
  environment: ({ environment }) => ({ Environment: { Variables: environment?.variables ?? {} } }),
  vpc_config: ({ vpc_config: vpc }) => ({
    VpcConfig: {
      SubnetIds: vpc?.subnet_ids ?? [],
      SecurityGroupIds: vpc?.security_group_ids ?? [],
      Ipv6AllowedForDualStack: vpc?.ipv6_allowed_for_dual_stack ?? false,
    },
  }),
  dead_letter_config: ({ dead_letter_config }) => ({
    DeadLetterConfig: { TargetArn: dead_letter_config?.target_arn ?? '' },
  }),
  tracing_config: ({ tracing_config }) => ({ TracingConfig: { Mode: tracing_config?.mode ?? 'PassThrough' } }),
  logging_config: ({ logging_config: logging }) => ({
    LoggingConfig: {
      LogFormat: logging?.log_format,
      LogGroup: logging?.log_group || undefined,
      ApplicationLogLevel: logging?.application_log_level || undefined,
      SystemLogLevel: logging?.system_log_level || undefined,
    },
  }),
  snap_start: ({ snap_start }) => ({ SnapStart: { ApplyOn: snap_start?.apply_on ?? 'None' } }),
  ephemeral_storage: ({ ephemeral_storage }) => ({ EphemeralStorage: { Size: ephemeral_storage?.size ?? 512 } }),
  file_system_config: ({ file_system_config: files }) => ({
    FileSystemConfigs: files ? [{ Arn: files.arn, LocalMountPath: files.local_mount_path }] : [],
  }),
  image_config: ({ image_config: image }) => ({
    ImageConfig: {
      Command: image?.command,
      EntryPoint: image?.entry_point,
      WorkingDirectory: image?.working_directory || undefined,
    },
  }),
  durable_config: ({ durable_config: durable }) => ({
    DurableConfig: durable && {
      ExecutionTimeout: durable.execution_timeout,
      RetentionPeriodInDays: durable.retention_period,
    },
  }),
  capacity_provider_config({ capacity_provider_config }) {
    const managed = capacity_provider_config?.lambda_managed_instances_capacity_provider_config;
    const LambdaManagedInstancesCapacityProviderConfig = managed && {
      CapacityProviderArn: managed.capacity_provider_arn,
      ExecutionEnvironmentMemoryGiBPerVCpu: managed.execution_environment_memory_gib_per_vcpu,
      PerExecutionEnvironmentMaxConcurrency: managed.per_execution_environment_max_concurrency,
    };
    return { CapacityProviderConfig: managed && { LambdaManagedInstancesCapacityProviderConfig } };
  },
};

export const settingsRequest = (values: Values, names: readonly SettingName[]): Settings =>
  Object.assign({}, ...names.map((name) => REQUEST_PARTS[name](values)));

/** What Lambda gives a function that says nothing of its logs. Managed instances log only as JSON. */
export function defaultLogging(values: Values): { log_format: 'JSON' | 'Text'; log_group: string } {
  const log_format = values.capacity_provider_config ? 'JSON' : 'Text';
  return { log_format, log_group: `/aws/lambda/${functionNameOf(values.function_name)}` };
}

/** Defaults are left to Lambda: some regions, and some kinds of function, refuse a setting whatever its value. */
export function creationRequest(values: Values): Settings {
  const { log_format, log_group } = defaultLogging(values);
  const level = log_format === 'JSON' ? 'INFO' : '';
  const defaults: Found<FunctionFields> = {
    tracing_config: { mode: 'PassThrough' },
    ephemeral_storage: { size: 512 },
    logging_config: { log_format, log_group, application_log_level: level, system_log_level: level },
  };
  const given = SETTINGS.filter((name) => values[name] && !isDeepStrictEqual(values[name], defaults[name]));
  const hasVariables = Object.keys(values.environment?.variables ?? {}).length > 0;
  return { ...settingsRequest(values, given), ...(!hasVariables && { Environment: undefined }) };
}

export async function codeRequest(values: Values, aws: Aws): Promise<FunctionCode> {
  return {
    ZipFile: values.filename ? await readPackage(values.filename, aws) : undefined,
    S3Bucket: values.s3_bucket || undefined,
    S3Key: values.s3_key || undefined,
    S3ObjectVersion: values.s3_object_version || undefined,
    ImageUri: values.image_uri || undefined,
    SourceKMSKeyArn: values.source_kms_key_arn || undefined,
  };
}

function blocksFrom(live: FunctionConfiguration): Found<FunctionFields> {
  const { VpcConfig: vpc, LoggingConfig: logging, SnapStart: snap, DurableConfig: durable } = live;
  const [variables, files] = [live.Environment?.Variables ?? {}, live.FileSystemConfigs?.[0]];
  const image = live.ImageConfigResponse?.ImageConfig;
  const managed = live.CapacityProviderConfig?.LambdaManagedInstancesCapacityProviderConfig;
  return {
    environment: Object.keys(variables).length > 0 ? { variables } : undefined,
    vpc_config: vpc?.SubnetIds?.length
      ? {
          subnet_ids: vpc.SubnetIds,
          security_group_ids: vpc.SecurityGroupIds ?? [],
          ipv6_allowed_for_dual_stack: vpc.Ipv6AllowedForDualStack,
          vpc_id: vpc.VpcId ?? '',
        }
      : undefined,
    dead_letter_config: live.DeadLetterConfig?.TargetArn ? { target_arn: live.DeadLetterConfig.TargetArn } : undefined,
    tracing_config: { mode: live.TracingConfig?.Mode ?? 'PassThrough' },
    logging_config: logging && {
      log_format: logging.LogFormat,
      log_group: logging.LogGroup ?? '',
      application_log_level: logging.ApplicationLogLevel ?? '',
      system_log_level: logging.SystemLogLevel ?? '',
    },
    snap_start:
      snap?.ApplyOn === 'PublishedVersions'
        ? { apply_on: snap.ApplyOn, optimization_status: snap.OptimizationStatus }
        : undefined,
    ephemeral_storage: { size: live.EphemeralStorage?.Size },
    file_system_config: files && { arn: files.Arn, local_mount_path: files.LocalMountPath },
    image_config: image && {
      command: image.Command,
      entry_point: image.EntryPoint,
      working_directory: image.WorkingDirectory,
    },
    durable_config: durable && {
      execution_timeout: durable.ExecutionTimeout,
      retention_period: durable.RetentionPeriodInDays,
    },
    tenancy_config: live.TenancyConfig && { tenant_isolation_mode: live.TenancyConfig.TenantIsolationMode },
    capacity_provider_config: managed && {
      lambda_managed_instances_capacity_provider_config: {
        capacity_provider_arn: managed.CapacityProviderArn,
        execution_environment_memory_gib_per_vcpu: managed.ExecutionEnvironmentMemoryGiBPerVCpu,
        per_execution_environment_max_concurrency: managed.PerExecutionEnvironmentMaxConcurrency,
      },
    },
  };
}

/** The attributes that a function's configuration gives, with those that name one of its versions. */
export function attributesFrom(live: FunctionConfiguration, version: string): Found<FunctionFields> {
  const arn = live.FunctionArn!.split(':').slice(0, 7).join(':');
  return {
    ...blocksFrom(live),
    package_type: live.PackageType,
    code_sha256: live.CodeSha256,
    architectures: live.Architectures,
    role: live.Role,
    handler: live.Handler,
    runtime: live.Runtime,
    description: live.Description,
    timeout: live.Timeout,
    memory_size: live.MemorySize,
    layers: (live.Layers ?? []).map((layer) => layer.Arn!),
    kms_key_arn: live.KMSKeyArn,
    arn,
    invoke_arn: invokeArn(arn),
    response_streaming_invoke_arn: invokeArn(arn, STREAMING_PATH),
    version,
    qualified_arn: `${arn}:${version}`,
    qualified_invoke_arn: invokeArn(`${arn}:${version}`),
    last_modified: live.LastModified,
    source_code_size: live.CodeSize,
    signing_job_arn: live.SigningJobArn ?? '',
    signing_profile_version_arn: live.SigningProfileVersionArn ?? '',
  };
}
