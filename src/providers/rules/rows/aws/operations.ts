// Alarms, the delivery of logs, scaling and deployments.
import { from, named, parent, unique, type Reading, type Rows, type Rule } from '../../vocabulary';
import { inOwnAccount } from './words';

/** Both kinds of alarm share their names. */
const alarm: Rule = { name: named('aws_cloudwatch_metric_alarm', 'alarm_name') };

const target = parent('aws_appautoscaling_target', 'service_namespace', 'resource_id', 'scalable_dimension');
const onTarget: Rule = { name: [target, 'name'], livesIn: target };

/** A part of `service/CLUSTER/NAME` or `table/NAME`. */
const scaled = (namespace: string, index: number): Reading =>
  from(['service_namespace', 'resource_id'], (given, id) => (given === namespace ? id.split('/')[index] : undefined));

const application = parent('aws_codedeploy_app', 'app_name');

export const operations: Rows = {
  aws_cloudwatch_composite_alarm: alarm,
  aws_cloudwatch_metric_alarm: alarm,
  aws_cloudwatch_metric_stream: { name: ['name'] },

  aws_cloudwatch_log_account_policy: { name: ['policy_type', 'policy_name'] },
  aws_cloudwatch_log_delivery: {
    livesIn: [
      parent('aws_cloudwatch_log_delivery_source', 'delivery_source_name'),
      parent('aws_cloudwatch_log_delivery_destination', inOwnAccount('delivery_destination_arn', 'arn', /([^:]+)$/)),
    ],
  },
  aws_cloudwatch_log_delivery_destination: { name: ['name'] },
  aws_cloudwatch_log_delivery_source: { name: ['name'] },

  aws_appautoscaling_policy: onTarget,
  aws_appautoscaling_scheduled_action: onTarget,
  aws_appautoscaling_target: {
    name: target,
    livesIn: [
      parent('aws_ecs_service', parent('aws_ecs_cluster', scaled('ecs', 1)), scaled('ecs', 2)),
      parent('aws_dynamodb_table', scaled('dynamodb', 1)),
    ],
  },

  aws_codedeploy_app: unique('name'),
  aws_codedeploy_deployment_group: { ...unique(application, 'deployment_group_name'), livesIn: application },
  aws_service_discovery_http_namespace: unique('name'),
};
