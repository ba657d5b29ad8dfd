// Between a domain's arguments and the shapes of the API.
import type { AutoTuneOptions, ElasticsearchDomainStatus } from '@aws-sdk/client-elasticsearch-service';
import type { Found, Planned } from '../../native/fields';
import { TIME, wire } from '../wire';
import { SETTINGS, domainSchema, type DomainFields } from './domain-schema';
import { inEffect } from './domain-switches';
import { endpointOf } from './service';

type Values = Planned<DomainFields>;

const api = wire(
  domainSchema,
  {
    ebs: 'EBS',
    vpc: 'VPC',
    https: 'HTTPS',
    tls: 'TLS',
    master_user_arn: 'MasterUserARN',
    cluster_config: 'ElasticsearchClusterConfig',
    encrypt_at_rest: 'EncryptionAtRestOptions',
    node_to_node_encryption: 'NodeToNodeEncryptionOptions',
    maintenance_schedule: 'MaintenanceSchedules',
  },
  { start_at: TIME },
);

/** An option that an update leaves out keeps its value, so one that is removed is set to this. */
const DEFAULT_OPTIONS: Partial<Record<string, string>> = {
  'rest.action.multi.allow_explicit_index': 'true',
  'indices.fielddata.cache.size': '20',
  'indices.query.bool.max_clause_count': '1024',
  override_main_response_version: 'false',
};

function sendable(planned: Values, prior: Values | undefined): Partial<Values> {
  const { cluster_config: cluster, ebs_options: ebs, domain_endpoint_options: endpoint, cognito_options } = planned;
  const removed = Object.keys(prior?.advanced_options ?? {}).map((key) => [key, DEFAULT_OPTIONS[key] ?? '']);
  // Versions before 7.9 refuse any word of cold storage.
  const usesCold = cluster?.cold_storage_options?.enabled || prior?.cluster_config?.cold_storage_options?.enabled;
  const security = planned.advanced_security_options;
  return {
    ...planned,
    advanced_options: { ...Object.fromEntries(removed), ...planned.advanced_options },
    advanced_security_options: security && (security.enabled ? security : ({ enabled: false } as typeof security)),
    cluster_config: cluster && inEffect({ ...cluster, ...(!usesCold && { cold_storage_options: undefined as never }) }),
    cognito_options: inEffect(cognito_options ?? ({ enabled: false } as NonNullable<typeof cognito_options>)),
    domain_endpoint_options: endpoint && inEffect(endpoint),
    ebs_options:
      ebs &&
      inEffect({
        ...ebs,
        iops: ebs.volume_type === 'gp3' || ebs.volume_type === 'io1' ? ebs.iops : 0,
        throughput: ebs.volume_type === 'gp3' ? ebs.throughput : 0,
      }),
    snapshot_options: planned.snapshot_options ?? { automated_snapshot_start_hour: 0 },
  };
}

export function settingsRequest(planned: Values, prior: Values | undefined, names: typeof SETTINGS): object {
  const logs = [
    ...(prior?.log_publishing_options ?? []).map((log) => ({
      ...log,
      enabled: false,
      cloudwatch_log_group_arn: undefined,
    })),
    ...planned.log_publishing_options,
  ].map((log) => [log.log_type, { Enabled: log.enabled, CloudWatchLogsLogGroupArn: log.cloudwatch_log_group_arn }]);
  const sendsLogs = names.includes('log_publishing_options') && logs.length > 0;
  return {
    ...api.request(sendable(planned, prior), names),
    LogPublishingOptions: sendsLogs ? Object.fromEntries(logs) : undefined,
  };
}

export function attributesFrom(
  live: ElasticsearchDomainStatus,
  AutoTuneOptions: AutoTuneOptions | undefined,
  prior: Values,
): Found<DomainFields> {
  const found = api.attributes({ ...live, AutoTuneOptions }, [...SETTINGS, 'domain_id', 'elasticsearch_version']);
  // Terraform would plan to remove a default that it found in the state.
  const options = Object.entries(live.AdvancedOptions ?? {}).filter(
    ([key, value]) => Object.hasOwn(prior.advanced_options ?? {}, key) || (value && value !== DEFAULT_OPTIONS[key]),
  );
  const endpoint = endpointOf(live);
  return {
    ...found,
    arn: live.ARN,
    endpoint: endpoint ?? '',
    kibana_endpoint: endpoint ? `${endpoint}/_plugin/kibana/` : '',
    advanced_options: Object.fromEntries(options),
    // AWS never tells who the master user is, and forgets the rest while the feature is off.
    advanced_security_options: {
      ...prior.advanced_security_options,
      enabled: live.AdvancedSecurityOptions?.Enabled ?? false,
      ...(live.AdvancedSecurityOptions?.Enabled && {
        internal_user_database_enabled: live.AdvancedSecurityOptions.InternalUserDatabaseEnabled,
      }),
    },
    // A domain's key never changes, but AWS names it by ARN even if it was given by an alias.
    encrypt_at_rest: {
      enabled: found.encrypt_at_rest?.enabled ?? false,
      kms_key_id: prior.encrypt_at_rest?.kms_key_id || found.encrypt_at_rest?.kms_key_id,
    },
    log_publishing_options: Object.entries(live.LogPublishingOptions ?? {})
      .filter(([, log]) => log.Enabled)
      .map(([log_type, log]) => ({ log_type, cloudwatch_log_group_arn: log.CloudWatchLogsLogGroupArn, enabled: true })),
    vpc_options: live.VPCOptions?.SubnetIds?.length ? found.vpc_options : undefined,
  };
}
