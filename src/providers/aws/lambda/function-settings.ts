// Between a function's arguments and the shapes of Lambda's API.
import { isDeepStrictEqual } from 'node:util';
import type { FunctionCode, FunctionConfiguration, UpdateFunctionConfigurationRequest } from '@aws-sdk/client-lambda';
import type { Found, Planned } from '../../native/fields';
import type { Aws } from '../context';
import { wire } from '../wire';
import { type FunctionFields, functionSchema, SETTINGS } from './function-schema';
import { readPackage } from './package';
import { STREAMING_PATH, functionNameOf, invokeArn } from './service';

type Values = Planned<FunctionFields>;
type Settings = Omit<UpdateFunctionConfigurationRequest, 'FunctionName'>;
type SettingName = (typeof SETTINGS)[number];

const api = wire(functionSchema, {
  kms: 'KMS',
  gib: 'GiB',
  vcpu: 'VCpu',
  file_system_config: 'FileSystemConfigs',
  retention_period: 'RetentionPeriodInDays',
});

/** What clears a setting, or a part of one. What an update leaves out keeps its value. */
const CLEARED: Settings = {
  Description: '',
  Layers: [],
  KMSKeyArn: '',
  Environment: { Variables: {} },
  VpcConfig: { SubnetIds: [], SecurityGroupIds: [], Ipv6AllowedForDualStack: false },
  DeadLetterConfig: { TargetArn: '' },
  TracingConfig: { Mode: 'PassThrough' },
  LoggingConfig: {},
  SnapStart: { ApplyOn: 'None' },
  EphemeralStorage: { Size: 512 },
  FileSystemConfigs: [],
  ImageConfig: {},
};

function orCleared(member: unknown, cleared: unknown): unknown {
  if (!member || typeof cleared !== 'object' || Array.isArray(cleared)) return member || cleared;
  return { ...cleared, ...Object.fromEntries(Object.entries(member).filter(([, part]) => part !== undefined)) };
}

export function settingsRequest(values: Values, names: readonly SettingName[]): Settings {
  const files = values.file_system_config && [values.file_system_config];
  const members = Object.entries(api.request({ ...values, file_system_config: files as never }, names));
  return Object.fromEntries(members.map(([key, member]) => [key, orCleared(member, CLEARED[key as keyof Settings])]));
}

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
  const { VpcConfig: vpc, LoggingConfig: logging, SnapStart: snap, CapacityProviderConfig: capacity } = live;
  const variables = live.Environment?.Variables ?? {};
  const asSent = {
    FileSystemConfigs: live.FileSystemConfigs?.[0],
    ImageConfig: live.ImageConfigResponse?.ImageConfig,
    CapacityProviderConfig: capacity?.LambdaManagedInstancesCapacityProviderConfig && capacity,
  };
  return {
    ...api.attributes(asSent, ['file_system_config', 'image_config', 'capacity_provider_config']),
    ...api.attributes(live, ['durable_config', 'tenancy_config']),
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
  };
}

/** The attributes that a function's configuration gives, with those that name one of its versions. */
export function attributesFrom(live: FunctionConfiguration, version: string): Found<FunctionFields> {
  const arn = live.FunctionArn!.split(':').slice(0, 7).join(':');
  return {
    ...blocksFrom(live),
    ...api.attributes(live, ['package_type', 'code_sha256', 'architectures', 'last_modified']),
    ...api.attributes(live, ['role', 'handler', 'runtime', 'description', 'timeout', 'memory_size', 'kms_key_arn']),
    layers: (live.Layers ?? []).map((layer) => layer.Arn!),
    arn,
    invoke_arn: invokeArn(arn),
    response_streaming_invoke_arn: invokeArn(arn, STREAMING_PATH),
    version,
    qualified_arn: `${arn}:${version}`,
    qualified_invoke_arn: invokeArn(`${arn}:${version}`),
    source_code_size: live.CodeSize,
    signing_job_arn: live.SigningJobArn ?? '',
    signing_profile_version_arn: live.SigningProfileVersionArn ?? '',
  };
}
