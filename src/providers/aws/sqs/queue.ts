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
import { importOf } from '../../native/import-id';
import { byAge } from '../adoption';
import { partitionOf } from '../arn';
import type { Aws } from '../context';
import { fixed, flag, text } from '../fields';
import { fifoNameFault, requireFifoRules } from '../fifo';
import { nameFields } from '../naming';
import { policy } from '../policy/field';
import { awsResource } from '../resource';
import { DENIED, unless } from '../session/errors';
import { json } from '../text-fields';
import { namesOf, wire } from '../wire';
import { attributesOf, awaitAttributes, countAsNumber, setAttributes, sqs } from './service';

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

async function urlOf(QueueName: string, aws: Aws): Promise<string> {
  const found = await unless(DENIED, aws.send(new GetQueueUrlCommand({ QueueName })));
  if (found) return found.QueueUrl!;
  // The official provider does without that right, but not without the one to read a queue.
  const { account } = await aws.identity();
  const url = `https://sqs.${aws.region}.${partitionOf(aws.region).dnsSuffix}/${account}/${QueueName}`;
  await attributesOf(url, aws);
  return url;
}

export const queue = awsResource({
  service: sqs,
  schema: { ...nameFields(80, fifoNameFault), ...attributes, arn: fixed(), url: fixed() },
  naming: { ending: ({ fifo_queue }) => (fifo_queue ? '.fifo' : '') },
  timeouts: { create: '3m', update: '3m', delete: '3m' },
  atMostOneOf: [['kms_master_key_id', 'sqs_managed_sse_enabled']],
  tags: {
    read: async ({ id }, aws) => (await aws.send(new ListQueueTagsCommand({ QueueUrl: id }))).Tags ?? {},
    add: ({ id }, Tags) => new TagQueueCommand({ QueueUrl: id, Tags }),
    remove: ({ id }, TagKeys) => new UntagQueueCommand({ QueueUrl: id, TagKeys }),
  },
  plan(draft) {
    requireFifoRules('fifo_queue', draft.planned.fifo_queue, draft.config);
    // A queue has one kind of encryption, and a key of its own decides which.
    const getsKey = draft.changed('kms_master_key_id') && draft.planned.kms_master_key_id !== '';
    if (getsKey && draft.configValue('sqs_managed_sse_enabled').kind === 'null') {
      draft.setUnknown('sqs_managed_sse_enabled');
    }
  },
  occupant: async ({ name }, aws) => ({ id: await urlOf(name, aws) }),
  async create(planned, aws, { save, wasFree }) {
    const { name: QueueName, tags_all: tags = {} } = planned;
    // A standard queue refuses the switches of a FIFO queue, even when they are off.
    const given = ATTRIBUTES.filter((name) =>
      name === 'sqs_managed_sse_enabled' ? planned[name] !== undefined : planned[name] || planned[name] === 0,
    );
    const Attributes = api.texts(planned, given);
    const patiently = { retry: { QueueDeletedRecently: true }, retryFor: Math.max(aws.timeout, 70 * SECOND) } as const;
    const id = (await aws.send(new CreateQueueCommand({ QueueName, Attributes, tags }), patiently)).QueueUrl!;
    // A policy that goes by tags hides both a free name and another's queue, but not one that we have made.
    if (wasFree === undefined) await aws.waitUntil('the queue to show in reads', () => attributesOf(id, aws));
    await save({ id });
    await awaitAttributes(id, Attributes, aws);
    return { id };
  },
  async read({ id, kms_data_key_reuse_period_seconds: period }, aws) {
    const live = await attributesOf(id, aws);
    return {
      ...api.fromTexts(live, ATTRIBUTES),
      ...(!live.KmsDataKeyReusePeriodSeconds && { kms_data_key_reuse_period_seconds: period }),
      name: id.split('/').pop(),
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
  import: importOf(['name'], /^https?:\/\/.+\/([^/]+)$/, "the queue's URL"),
  async adopt({ name }, aws, intent) {
    const id = await urlOf(name, aws);
    const { CreatedTimestamp } = await attributesOf(id, aws);
    return intent.wasFree ? byAge(new Date(Number(CreatedTimestamp) * SECOND), intent, { id }) : 'absent';
  },
});
