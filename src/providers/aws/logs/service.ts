import { CloudWatchLogsClient } from '@aws-sdk/client-cloudwatch-logs';
import type { Service } from '../session/service';

export const logs: Service = {
  name: 'logs',
  sdkName: 'cloudwatch_logs',
  endpointNames: ['logs', 'cloudwatchlog', 'cloudwatchlogs'],
  notFound: { ResourceNotFound: true },
  retry: { OperationAborted: true },
  client: (settings) => new CloudWatchLogsClient(settings),
};
