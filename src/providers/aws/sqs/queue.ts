import {
  CreateQueueCommand,
  DeleteQueueCommand,
  GetQueueUrlCommand,
  ListQueueTagsCommand,
  TagQueueCommand,
  UntagQueueCommand,
} from '@aws-sdk/client-sqs';
import { SECOND } from '../../../language/values/time';
import { bool, integer, string } from '../../native/fields';
import { importParts } from '../../native/import-id';
import { fixed, flag, text } from '../fields';
import { fifoNameFault, requireFifoRules } from '../fifo';
import { nameFields } from '../naming';
import { policy } from '../policy/field';
import { awsResource, createdSince } from '../resource';
import { unless } from '../session/errors';
import { json } from '../text-fields';
import { namesOf, wire } from '../wire';
import {
  attributesOf,
  awaitAttributes,
  countAsNumber,
  nameInUrl,
  queueName,
  queuePolicyName,
  setAttributes,
  sqs,
} from './service';

const attributes = {
  fifo_queue: flag().forcesReplacement(),
  content_based_deduplication: flag(),
  deduplication_scope: string().oneOf('queue', 'messageGroup').default('queue').computed('fixed').clearable(),
  fifo_throughput_limit: string()
    .oneOf('perQueue', 'perMessageGroupId')
    .default('perQueue')
    .computed('fixed')
    .clearable(),
  delay_seconds: integer().default(0).between(0, 900),
  max_message_size: integer().default(262144).between(1024, 1048576),
  message_retention_seconds: integer().default(345600).between(60, 1209600),
  receive_wait_time_seconds: integer().default(0).between(0, 20),
  visibility_timeout_seconds: integer().default(30).between(0, 43200),
  kms_master_key_id: text(),
  kms_data_key_reuse_period_seconds: integer().default(300).computed('fixed').clearable().between(60, 86400),
  sqs_managed_sse_enabled: bool().default(true).computed(['kms_master_key_id']).clearable(),
  policy: policy().default('').computed('fixed').clearable(),
  redrive_policy: json(countAsNumber).default('').computed('fixed').clearable(),
  redrive_allow_policy: json().default('').computed('fixed').clearable(),
};

const ATTRIBUTES = namesOf(attributes);
const api = wire(attributes, {
  max_message_size: 'MaximumMessageSize',
  message_retention_seconds: 'MessageRetentionPeriod',
  receive_wait_time_seconds: 'ReceiveMessageWaitTimeSeconds',
  visibility_timeout_seconds: 'VisibilityTimeout',
});

export const queue = awsResource({
  service: sqs,
  schema: { ...nameFields(80, fifoNameFault), ...attributes, arn: fixed(), url: fixed() },
  naming: { ending: ({ fifo_queue }) => (fifo_queue ? '.fifo' : '') },
  timeouts: { create: '3m', update: '3m', delete: '3m' },
  atMostOneOf: [['kms_master_key_id', 'sqs_managed_sse_enabled']],
  tags: {
    read: async ({ id }, aws) => (await aws.send(new ListQueueTagsCommand({ QueueUrl: id }))).Tags ?? {},
    add: ({ id }, Tags, aws) => aws.send(new TagQueueCommand({ QueueUrl: id, Tags })),
    remove: ({ id }, TagKeys, aws) => aws.send(new UntagQueueCommand({ QueueUrl: id, TagKeys })),
  },
  plan(draft) {
    requireFifoRules('fifo_queue', draft.planned.fifo_queue, draft.config);
    // A queue has one kind of encryption, and a key of its own decides which.
    const getsKey = draft.changed('kms_master_key_id') && draft.planned.kms_master_key_id !== '';
    if (getsKey && draft.configValue('sqs_managed_sse_enabled').kind === 'null') {
      draft.setUnknown('sqs_managed_sse_enabled');
    }
  },
  async create(planned, aws, { save }) {
    const { name: QueueName, tags_all: tags = {} } = planned;
    // A standard queue refuses the switches of a FIFO queue, even when they are off.
    const given = ATTRIBUTES.filter((name) =>
      name === 'sqs_managed_sse_enabled' ? planned[name] !== undefined : planned[name] || planned[name] === 0,
    );
    const Attributes = api.texts(planned, given);
    const existed = await aws.find(new GetQueueUrlCommand({ QueueName }));
    const patiently = { retry: { QueueDeletedRecently: true }, retryFor: Math.max(aws.timeout, 70 * SECOND) } as const;
    const id = (await aws.send(new CreateQueueCommand({ QueueName, Attributes, tags }), patiently)).QueueUrl!;
    await save({ id });
    if (existed) {
      const detail =
        'SQS returned a queue that had this name already. It is now managed here, and a destroy deletes it.';
      aws.warn({ summary: 'The queue is not new', detail, path: ['name'] });
      if (Object.keys(tags).length > 0) await aws.send(new TagQueueCommand({ QueueUrl: id, Tags: tags }));
    }
    await awaitAttributes(id, Attributes, aws);
    return { id };
  },
  async read({ id, kms_data_key_reuse_period_seconds: period }, aws) {
    const live = await attributesOf(id, aws);
    return {
      ...api.fromTexts(live, ATTRIBUTES),
      ...(!live.KmsDataKeyReusePeriodSeconds && { kms_data_key_reuse_period_seconds: period }),
      name: nameInUrl(id),
      arn: live.QueueArn,
      url: id,
    };
  },
  async update(planned, { id }, aws, { changed, step }) {
    const names = ATTRIBUTES.filter((name) => changed(name) && planned[name] !== undefined);
    await step(names, () => setAttributes(id, api.texts(planned, names), aws));
  },
  async delete({ id }, aws) {
    await aws.send(new DeleteQueueCommand({ QueueUrl: id }));
    const isGone = async (): Promise<boolean> => !(await unless(sqs.notFound, attributesOf(id, aws)));
    await aws.waitUntil('the queue to be deleted', isGone, { times: 2 });
  },
  import: (id) => ({ name: importParts(id, /^https?:\/\/.+\/([^/]+)$/, "the queue's URL")[0] }),
  async adopt({ name }, aws, intent) {
    const id = (await aws.send(new GetQueueUrlCommand({ QueueName: name }))).QueueUrl!;
    const { CreatedTimestamp } = await attributesOf(id, aws);
    return createdSince(new Date(Number(CreatedTimestamp) * SECOND), intent) ? { id } : undefined;
  },
  remoteName: ({ region, name }) => queueName(region, name),
  covers: ({ region, id, policy }) => (policy === '' ? {} : { policy: queuePolicyName(region, id) }),
});
