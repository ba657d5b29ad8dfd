import {
  CreateEventSourceMappingCommand,
  DeleteEventSourceMappingCommand,
  GetEventSourceMappingCommand,
  ListEventSourceMappingsCommand,
  ListTagsCommand,
  TagResourceCommand,
  UntagResourceCommand,
  UpdateEventSourceMappingCommand,
  type UpdateEventSourceMappingRequest,
} from '@aws-sdk/client-lambda';
import { MINUTE } from '../../../language/values/time';
import type { Planned } from '../../native/fields';
import { createdSince, notSeen } from '../adoption';
import { parseArn } from '../arn';
import type { Aws, CallOptions } from '../context';
import { awsResource } from '../resource';
import { AwsError } from '../session/errors';
import { SETTINGS, SOURCE, UPDATABLE, mappingApi as api, mappingSchema } from './mapping-schema';
import { lambda } from './service';

type Values = Planned<typeof mappingSchema>;
type Changes = Omit<UpdateEventSourceMappingRequest, 'UUID'>;

const LIMIT = 10 * MINUTE;

const PATIENT: CallOptions = {
  retry: {
    InvalidParameterValue: /cannot be assumed by Lambda|does not have permissions|ensure the role can perform/,
    ResourceInUse: true,
  },
  retryFor: 5 * MINUTE,
};

/** What clears a setting. One that an update leaves out keeps its value. */
const CLEARED: Changes = {
  DestinationConfig: { OnFailure: {} },
  DocumentDBEventSourceConfig: {},
  FilterCriteria: {},
  FunctionResponseTypes: [],
  MetricsConfig: { Metrics: [] },
  ProvisionedPollerConfig: {},
  ScalingConfig: {},
};

function changesOf(planned: Values, names: readonly (keyof Values)[]): Changes {
  const members = Object.entries(api.request(planned, names));
  const changes: Changes = Object.fromEntries(
    members.map(([key, value]) => [key, value ?? CLEARED[key as keyof Changes]]),
  );
  // A consumer group cannot be named again, even as it is.
  for (const key of ['AmazonManagedKafkaEventSourceConfig', 'SelfManagedKafkaEventSourceConfig'] as const) {
    changes[key] &&= { SchemaRegistryConfig: changes[key].SchemaRegistryConfig ?? {} };
  }
  return changes;
}

async function settle(UUID: string, aws: Aws): Promise<void> {
  const isSettled = async (): Promise<boolean> =>
    /^(En|Dis)abled$/.test((await aws.send(new GetEventSourceMappingCommand({ UUID }))).State!);
  await aws.waitUntil('the mapping to be enabled or disabled', isSettled, { limit: LIMIT });
}

export const eventSourceMapping = awsResource({
  service: lambda,
  schema: mappingSchema,
  exactlyOneOf: [['event_source_arn', 'self_managed_event_source']],
  atMostOneOf: [
    ['amazon_managed_kafka_event_source_config', 'self_managed_event_source'],
    ['self_managed_kafka_event_source_config', 'event_source_arn'],
  ],
  tags: {
    read: async ({ arn }, aws) => (arn && (await aws.send(new ListTagsCommand({ Resource: arn }))).Tags) || {},
    add: ({ arn }, Tags) => new TagResourceCommand({ Resource: arn, Tags }),
    remove: ({ arn }, TagKeys) => new UntagResourceCommand({ Resource: arn, TagKeys }),
  },
  plan(draft) {
    if (draft.configValue('batch_size').kind !== 'null' || !draft.isKnown('event_source_arn')) return;
    draft.set({ batch_size: parseArn(draft.planned.event_source_arn)?.service === 'sqs' ? 10 : 100 });
  },
  async create(planned, aws, { save }) {
    // Each kind of source refuses the settings of the others, even empty ones.
    const given = [...SOURCE, ...SETTINGS].filter((name) => planned[name] && JSON.stringify(planned[name]) !== '[]');
    const command = new CreateEventSourceMappingCommand({
      ...api.request(planned, [...given, 'enabled', 'maximum_retry_attempts']),
      FunctionName: planned.function_name,
      Tags: planned.tags_all,
    });
    const id = (await aws.send(command, { ...PATIENT, once: true })).UUID!;
    await save({ id });
    await settle(id, aws);
    return { id };
  },
  async read({ id }, aws) {
    const live = await aws.send(new GetEventSourceMappingCommand({ UUID: id }));
    if (live.State === 'Deleting') return undefined;
    // Filters that cannot be decrypted are left out, which must not pass for filters that were removed.
    const { FilterCriteriaError: denied } = live;
    if (denied) throw new AwsError('lambda:GetEventSourceMapping', denied.ErrorCode!, denied.Message!);
    return {
      ...api.attributes(live, [...SOURCE, ...SETTINGS, 'uuid', 'function_arn', 'state', 'last_modified']),
      ...(/^(En|Dis)abl/.test(live.State!) && { enabled: live.State!.startsWith('En') }),
      arn: live.EventSourceMappingArn ?? '',
      function_name: live.FunctionArn,
      maximum_record_age_in_seconds: live.MaximumRecordAgeInSeconds ?? 0,
      maximum_retry_attempts: live.MaximumRetryAttempts ?? 0,
      parallelization_factor: live.ParallelizationFactor ?? 0,
      state_transition_reason: live.StateTransitionReason ?? '',
      last_processing_result: live.LastProcessingResult ?? '',
    };
  },
  async update(planned, { id }, aws, { changed, step }) {
    const names = UPDATABLE.filter((name) => changed(name));
    await step(names, async () => {
      await aws.send(new UpdateEventSourceMappingCommand({ UUID: id, ...changesOf(planned, names) }), PATIENT);
      await settle(id, aws);
    });
  },
  async delete({ id: UUID }, aws) {
    await aws.send(new DeleteEventSourceMappingCommand({ UUID }), { ...PATIENT, retryFor: LIMIT });
    const isGone = async (): Promise<boolean> => !(await aws.find(new GetEventSourceMappingCommand({ UUID })));
    await aws.waitUntil('the mapping to be deleted', isGone, { limit: LIMIT });
  },
  async adopt(planned, aws, intent) {
    const { function_name: FunctionName, event_source_arn: source } = planned;
    const mappings = await aws.list(
      new ListEventSourceMappingsCommand({ FunctionName, EventSourceArn: source || undefined }),
      'EventSourceMappings',
    );
    const [first, second] = mappings.filter(
      (each) =>
        each.State !== 'Deleting' &&
        (each.EventSourceArn ?? '') === source &&
        String([each.Topics ?? [], each.Queues ?? []]) === String([planned.topics ?? [], planned.queues ?? []]),
    );
    if (!first) return notSeen(intent);
    // A mapping tells only when it last changed, so its function, its source and that time must all agree.
    return !second && createdSince(first.LastModified, intent)
      ? { id: first.UUID, function_arn: first.FunctionArn }
      : undefined;
  },
});
