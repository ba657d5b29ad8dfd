import type { DataRows } from '../../vocabulary';

const pure = { pure: true };

export const dataSources: DataRows = {
  aws_cloudfront_log_delivery_canonical_user_id: pure,
  aws_cloudwatch_event_bus: { follows: ['id', 'arn'] },
  aws_cloudwatch_log_data_protection_policy_document: pure,
  aws_ecr_lifecycle_policy_document: pure,
  aws_secretsmanager_secret: { follows: ['id', 'arn', 'name'] },
  aws_secretsmanager_secret_version: { follows: ['arn'] },
  aws_service_principal: pure,
};
