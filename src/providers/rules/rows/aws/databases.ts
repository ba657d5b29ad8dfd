// Databases, file systems, streams and brokers.
import { caseless, from, parent, unique, type Rows } from '../../vocabulary';
import { asPolicy } from './words';

export const databases: Rows = {
  aws_db_instance: {
    ...unique(caseless('identifier')),
    mirrors: ['replicas'],
    shownIn: [parent('aws_db_instance', caseless('replicate_source_db'))],
  },
  aws_db_instance_role_association: { livesIn: parent('aws_db_instance', caseless('db_instance_identifier')) },
  aws_db_option_group: unique(caseless('name')),
  aws_db_parameter_group: unique(caseless('name')),
  aws_elasticache_subnet_group: unique(caseless('name')),
  aws_redshift_subnet_group: unique(caseless('name')),

  // A table and its stream each have a policy.
  aws_dynamodb_resource_policy: {
    name: ['resource_arn'],
    livesIn: parent(
      'aws_dynamodb_table',
      from('resource_arn', (arn) => arn.split('/')[1]),
    ),
    compare: { policy: asPolicy },
    steering: ['confirm_remove_self_resource_access'],
  },
  aws_dynamodb_table: unique('name'),

  aws_efs_file_system: { name: ['id'], mirrors: ['number_of_mount_targets'] },
  aws_efs_mount_target: { livesIn: parent('aws_efs_file_system', 'file_system_id') },

  aws_kinesis_firehose_delivery_stream: unique('name'),
  aws_kinesis_stream: unique('name'),
  aws_mq_broker: unique('broker_name'),
};
