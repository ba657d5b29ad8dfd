// The services that have built-in types, but for IAM, with the binary's types that stand for their settings.
import { from, unique, named, parent, type Rows, type Rule } from '../../vocabulary';
import { key, lambdaFunction, latestObject, logGroup, policyOf, qualifier, queue, searchDomain, topic } from './words';

const ownFunction = lambdaFunction('function_name');
const inFunction = [ownFunction, parent('aws_lambda_alias', ownFunction, qualifier)];

const packageObject = latestObject('s3_bucket', 's3_key', 's3_object_version', 'source_code_hash');

const ownLogGroup = logGroup('log_group_name');

const anyKey: Rule = { name: key('id'), inline: { policy: 'policy' }, mirrors: ['policy'] };

export const builtIn: Rows = {
  aws_cloudformation_stack: unique('name'),

  aws_cloudwatch_log_data_protection_policy: { livesIn: ownLogGroup, owns: 'data protection policy' },
  aws_cloudwatch_log_group: unique('name'),
  aws_cloudwatch_log_metric_filter: { name: [ownLogGroup, 'name'], livesIn: ownLogGroup },
  aws_cloudwatch_log_stream: { ...unique(ownLogGroup, 'name'), livesIn: ownLogGroup },
  aws_cloudwatch_log_subscription_filter: { name: [ownLogGroup, 'name'], livesIn: ownLogGroup },

  aws_elasticsearch_domain: {
    name: ['domain_name'],
    refusesTakenName: true,
    inline: { access_policies: 'policy' },
    mirrors: ['access_policies'],
  },
  aws_elasticsearch_domain_policy: { livesIn: searchDomain('domain_name'), owns: 'policy' },
  aws_opensearch_domain_policy: { livesIn: searchDomain('domain_name'), owns: 'policy' },

  aws_kms_alias: { name: ['name'], refusesTakenName: true, redirectedBy: ['target_key_id'] },
  aws_kms_ciphertext: {
    links: {
      key_id: named(
        'aws_kms_alias',
        from('key_id', (text) => text.replace(/^arn:.*?:alias\//, 'alias/')),
      ),
    },
  },
  aws_kms_external_key: anyKey,
  aws_kms_grant: { name: ['grant_id'], livesIn: key('key_id') },
  aws_kms_key: anyKey,
  aws_kms_key_policy: { ...policyOf(key('key_id')), steering: ['bypass_policy_lockout_safety_check'] },
  aws_kms_replica_external_key: anyKey,
  aws_kms_replica_key: anyKey,

  aws_lambda_alias: {
    name: [ownFunction, 'name'],
    refusesTakenName: true,
    livesIn: ownFunction,
    redirectedBy: ['function_version', 'routing_config'],
  },
  aws_lambda_function: {
    name: ownFunction,
    refusesTakenName: true,
    links: { s3_key: packageObject },
    files: { filename: ['source_code_hash', 'code_sha256'] },
  },
  aws_lambda_function_event_invoke_config: { name: [ownFunction, qualifier], livesIn: inFunction },
  aws_lambda_function_recursion_config: { livesIn: ownFunction, owns: 'recursion setting' },
  aws_lambda_function_url: { name: [ownFunction, qualifier], refusesTakenName: true, livesIn: inFunction },
  aws_lambda_layer_version: {
    links: { s3_key: packageObject },
    files: { filename: ['source_code_hash', 'code_sha256'] },
  },
  aws_lambda_permission: {
    name: [ownFunction, qualifier, 'statement_id'],
    refusesTakenName: true,
    livesIn: inFunction,
  },
  aws_lambda_provisioned_concurrency_config: { name: [ownFunction, qualifier], livesIn: inFunction },

  aws_sns_topic: { name: ['name'], inline: { policy: 'policy' }, mirrors: ['policy'] },
  aws_sns_topic_data_protection_policy: { livesIn: topic('arn'), owns: 'data protection policy' },
  aws_sns_topic_policy: policyOf(topic('arn')),
  aws_sns_topic_subscription: {
    name: ['topic_arn', 'protocol', 'endpoint'],
    onImport: { confirmation_timeout_in_minutes: 1, endpoint_auto_confirms: false },
    // Another account's topic may share its name with one of ours.
    livesIn: parent(
      'aws_sns_topic',
      from(['topic_arn', 'owner_id'], (arn, owner) => (arn.split(':')[4] === owner ? arn.split(':')[5] : undefined)),
    ),
  },

  aws_sqs_queue: {
    name: ['name'],
    inline: { policy: 'policy', redrive_policy: 'redrive policy', redrive_allow_policy: 'redrive allow policy' },
    mirrors: ['policy', 'redrive_policy', 'redrive_allow_policy'],
  },
  aws_sqs_queue_policy: { livesIn: queue('queue_url'), owns: 'policy' },
  aws_sqs_queue_redrive_allow_policy: { livesIn: queue('queue_url'), owns: 'redrive allow policy' },
  aws_sqs_queue_redrive_policy: { livesIn: queue('queue_url'), owns: 'redrive policy' },

  aws_ssm_parameter: unique('name'),
};
