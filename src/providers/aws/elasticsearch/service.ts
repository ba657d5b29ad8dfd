import {
  DescribeElasticsearchDomainCommand,
  ElasticsearchServiceClient,
  UpdateElasticsearchDomainConfigCommand,
  type ElasticsearchDomainStatus,
} from '@aws-sdk/client-elasticsearch-service';
import type { Aws } from '../context';
import type { Service } from '../session/service';

export const elasticsearch: Service = {
  name: 'es',
  sdkName: 'elasticsearch_service',
  endpointNames: ['elasticsearch', 'es', 'elasticsearchservice'],
  notFound: { ResourceNotFound: true },
  // A role, a principal or a log group's policy is not seen yet, or an old domain of the same name still is.
  retry: {
    InvalidType: /Error setting policy/,
    Validation:
      /service-linked role|passed role has not propagated|Authentication error|Unauthorized Operation|Resource Access Policy specified for the CloudWatch Logs|still being deleted/i,
  },
  client: (settings) => new ElasticsearchServiceClient(settings),
};

/** Nothing for a domain that is gone, or on its way out. */
export async function describeDomain(DomainName: string, aws: Aws): Promise<ElasticsearchDomainStatus | undefined> {
  const live = (await aws.find(new DescribeElasticsearchDomainCommand({ DomainName })))?.DomainStatus;
  return live?.Deleted ? undefined : live;
}

export const endpointOf = (live: ElasticsearchDomainStatus): string | undefined => live.Endpoints?.vpc ?? live.Endpoint;

export const isSettled = (live: ElasticsearchDomainStatus | undefined): boolean =>
  Boolean(live && endpointOf(live) && !live.Processing && !live.UpgradeProcessing) &&
  (live?.DomainProcessingStatus ?? 'Active') === 'Active';

export async function settle(name: string, aws: Aws, limit = aws.timeout): Promise<void> {
  await aws.waitUntil('the domain to be active', async () => isSettled(await describeDomain(name, aws)), { limit });
}

export async function startChange(DomainName: string, settings: object, aws: Aws, limit = aws.timeout): Promise<void> {
  const command = new UpdateElasticsearchDomainConfigCommand({ DomainName, ...settings });
  await aws.retry({ Validation: /is in progress/ }, () => aws.send(command), limit);
}

export async function configure(name: string, settings: object, aws: Aws): Promise<void> {
  await startChange(name, settings, aws);
  await settle(name, aws);
}
