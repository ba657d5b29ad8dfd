import { crc32 } from 'node:zlib';
import {
  DeleteSubscriptionFilterCommand,
  DescribeSubscriptionFiltersCommand,
  PutSubscriptionFilterCommand,
  type SubscriptionFilter,
} from '@aws-sdk/client-cloudwatch-logs';
import { MINUTE } from '../../../language/values/time';
import { set, string, type Planned } from '../../native/fields';
import { importParts } from '../../native/import-id';
import { arnFault } from '../arn';
import type { Aws } from '../context';
import { flag, identifier, text } from '../fields';
import { awsResource } from '../resource';
import { logs } from './service';

const schema = {
  log_group_name: identifier(),
  name: identifier(),
  destination_arn: string().required().check(arnFault),
  filter_pattern: string().required(),
  role_arn: text().computed('fixed').clearable().check(arnFault),
  distribution: string().oneOf('ByLogStream', 'Random').default('ByLogStream'),
  apply_on_transformed_logs: flag().computed('fixed').clearable(),
  emit_system_fields: set(string()).optional(),
};

type Values = Planned<typeof schema>;

/** The official provider's ID, which the filters of one group share. */
const idFor = (group: string): string => `cwlsf-${crc32(`${group}-`)}`;

/** The call replaces the whole filter, and tries the destination, whose permission may be new. */
async function put(planned: Values, aws: Aws): Promise<void> {
  const command = new PutSubscriptionFilterCommand({
    logGroupName: planned.log_group_name,
    filterName: planned.name,
    destinationArn: planned.destination_arn,
    filterPattern: planned.filter_pattern ?? '',
    roleArn: planned.role_arn || undefined,
    distribution: planned.distribution,
    applyOnTransformedLogs: planned.apply_on_transformed_logs || undefined,
    emitSystemFields: planned.emit_system_fields,
  });
  const retry = {
    InvalidParameter: /Could not execute the lambda function|Could not deliver test message/,
    Validation: /permission to assume the provided role/,
  };
  await aws.send(command, { retry, retryFor: 5 * MINUTE });
}

async function findFilter({ log_group_name, name }: Values, aws: Aws): Promise<SubscriptionFilter | undefined> {
  const filters = await aws.list(
    new DescribeSubscriptionFiltersCommand({ logGroupName: log_group_name, filterNamePrefix: name }),
    'subscriptionFilters',
  );
  return filters.find(({ filterName }) => filterName === name);
}

export const subscriptionFilter = awsResource({
  service: logs,
  schema,
  create: (planned, aws) => put(planned, aws).then(() => ({ id: idFor(planned.log_group_name) })),
  isToldByCreate: true,
  async read(prior, aws) {
    const live = await findFilter(prior, aws);
    return (
      live && {
        destination_arn: live.destinationArn,
        filter_pattern: live.filterPattern ?? '',
        role_arn: live.roleArn,
        distribution: live.distribution,
        apply_on_transformed_logs: live.applyOnTransformedLogs,
        emit_system_fields: live.emitSystemFields,
      }
    );
  },
  update: (planned, _, aws) => put(planned, aws),
  delete: ({ log_group_name, name }, aws) =>
    aws.send(new DeleteSubscriptionFilterCommand({ logGroupName: log_group_name, filterName: name })),
  import(id) {
    const [log_group_name, name] = importParts(id, /^([^|]+)\|(.+)$/, 'LOG_GROUP_NAME|FILTER_NAME');
    return { id: idFor(log_group_name!), log_group_name, name, filter_pattern: '' };
  },
  async occupant(planned, aws) {
    const { log_group_name: group, name, destination_arn } = planned;
    const live = await findFilter(planned, aws);
    return live && { id: idFor(group), importId: `${group}|${name}`, differs: live.destinationArn !== destination_arn };
  },
});
