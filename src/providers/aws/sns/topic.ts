import {
  CreateTopicCommand,
  DeleteTopicCommand,
  GetTopicAttributesCommand,
  ListTagsForResourceCommand,
  ListTopicsCommand,
  SetTopicAttributesCommand,
  TagResourceCommand,
  UntagResourceCommand,
} from '@aws-sdk/client-sns';
import { integer, string, type Planned } from '../../native/fields';
import { importOf } from '../../native/import-id';
import { arnFault, parseArn } from '../arn';
import type { Aws } from '../context';
import { fixed, flag, text } from '../fields';
import { fifoNameFault, requireFifoRules } from '../fifo';
import { nameFields } from '../naming';
import { policy } from '../policy/field';
import { awsResource } from '../resource';
import { AwsError } from '../session/errors';
import { fromTagList, toTagList } from '../tags';
import { json } from '../text-fields';
import { namesOf, wire, type Texts } from '../wire';
import { NEW_PRINCIPAL, deliveryPolicy, sns } from './service';

const role = text().check(arnFault);
const rate = integer().default(0).between(0, 100);

type Feedback<P extends string> = Record<`${P}_${'success' | 'failure'}_feedback_role_arn`, typeof role> &
  Record<`${P}_success_feedback_sample_rate`, typeof rate>;

const feedback = <P extends string>(protocol: P): Feedback<P> =>
  ({
    [`${protocol}_success_feedback_role_arn`]: role,
    [`${protocol}_failure_feedback_role_arn`]: role,
    [`${protocol}_success_feedback_sample_rate`]: rate,
  }) as Feedback<P>;

const settings = {
  display_name: text(),
  kms_master_key_id: text(),
  delivery_policy: deliveryPolicy,
  archive_policy: json().default(''),
  content_based_deduplication: flag(),
  fifo_throughput_scope: string().oneOf('Topic', 'MessageGroup').default('Topic').computed('fixed').clearable(),
  signature_version: integer().default(1).computed('fixed').clearable().between(1, 2),
  tracing_config: string().oneOf('PassThrough', 'Active').default('PassThrough').computed('fixed').clearable(),
  ...feedback('application'),
  ...feedback('firehose'),
  ...feedback('http'),
  ...feedback('lambda'),
  ...feedback('sqs'),
  // Last, since it may take away the right to set the others.
  policy: policy().optional().computed('fixed').clearable(),
};

const schema = {
  ...nameFields(256, fifoNameFault),
  ...settings,
  fifo_topic: flag().forcesReplacement(),
  arn: fixed(),
  owner: fixed(),
  beginning_archive_time: string().computed(['archive_policy']),
};

const SETTINGS = namesOf(settings);
const api = wire(schema, { http: 'HTTP', sqs: 'SQS' });

/** A sample rate that was never set need not be 0, so it is sent along with the role that it is for. */
const hasRoleFor = (name: string, planned: Planned<typeof schema>): boolean =>
  Boolean(planned[name.replace('_sample_rate', '_role_arn') as (typeof SETTINGS)[number]]);

function setAttribute(
  TopicArn: string,
  name: (typeof SETTINGS)[number],
  planned: Planned<typeof schema>,
  aws: Aws,
): Promise<unknown> {
  const AttributeValue = String(planned[name] ?? '') || (name === 'archive_policy' ? '{}' : '');
  const command = new SetTopicAttributesCommand({ TopicArn, AttributeName: api.key(name), AttributeValue });
  return aws.send(command, NEW_PRINCIPAL);
}

/** A topic always has a policy. This is the one that SNS gives a new topic. */
function defaultPolicy(arn: string, owner: string): string {
  const actions = 'GetTopicAttributes SetTopicAttributes AddPermission RemovePermission DeleteTopic Subscribe';
  const statement = {
    Sid: '__default_statement_ID',
    Effect: 'Allow',
    Principal: { AWS: '*' },
    Action: `${actions} ListSubscriptionsByTopic Publish`.split(' ').map((action) => `SNS:${action}`),
    Resource: arn,
    Condition: { StringEquals: { 'AWS:SourceOwner': owner } },
  };
  return JSON.stringify({ Version: '2008-10-17', Id: '__default_policy_ID', Statement: [statement] });
}

const describe = async (TopicArn: string, aws: Aws): Promise<Texts> =>
  (await aws.send(new GetTopicAttributesCommand({ TopicArn }))).Attributes ?? {};

async function arnOf(name: string, aws: Aws): Promise<string | undefined> {
  try {
    return `arn:${aws.partition}:sns:${aws.region}:${(await aws.identity()).account}:${name}`;
  } catch (error) {
    if (!(error instanceof AwsError)) throw error;
    // With skip_requesting_account_id, the official provider makes a topic where there is no STS.
    const topics = await aws.list(new ListTopicsCommand({}), 'Topics');
    return topics.find(({ TopicArn }) => TopicArn!.endsWith(`:${name}`))?.TopicArn;
  }
}

export const topic = awsResource({
  service: sns,
  schema,
  naming: { ending: ({ fifo_topic }) => (fifo_topic ? '.fifo' : '') },
  tags: {
    read: async ({ id }, aws) =>
      fromTagList((await aws.send(new ListTagsForResourceCommand({ ResourceArn: id }))).Tags),
    add: ({ id }, tags) => new TagResourceCommand({ ResourceArn: id, Tags: toTagList(tags) }),
    remove: ({ id }, TagKeys) => new UntagResourceCommand({ ResourceArn: id, TagKeys }),
  },
  plan(draft) {
    const { prior, planned } = draft;
    requireFifoRules('fifo_topic', planned.fifo_topic, draft.config);
    if (!prior?.policy || planned.policy || !draft.isKnown('policy')) return;
    // An empty text leaves the policy to someone else.
    draft.set({ policy: planned.policy === '' ? prior.policy : defaultPolicy(prior.arn, prior.owner) });
  },
  async occupant({ name }, aws) {
    const id = await arnOf(name, aws);
    return id ? describe(id, aws).then(() => ({ id })) : undefined;
  },
  async create(planned, aws, { save, wasFree }) {
    const Attributes = planned.fifo_topic ? { FifoTopic: 'true' } : undefined;
    const command = new CreateTopicCommand({ Name: planned.name, Attributes, Tags: toTagList(planned.tags_all) });
    const id = (await aws.send(command)).TopicArn!;
    // A policy that goes by tags hides both a free name and another's topic, but not one that we have made.
    if (wasFree === undefined) await aws.waitUntil('the topic to show in reads', () => describe(id, aws));
    await save({ id });
    for (const name of SETTINGS)
      if (planned[name] || hasRoleFor(name, planned)) await setAttribute(id, name, planned, aws);
    return { id };
  },
  async read({ id }, aws) {
    const live = await describe(id, aws);
    const found = api.fromTexts(live, [...SETTINGS, 'fifo_topic', 'owner', 'beginning_archive_time']);
    return { ...found, arn: id, name: parseArn(id)!.resource };
  },
  async update(planned, { id }, aws, { step }) {
    for (const name of SETTINGS) await step([name], () => setAttribute(id, name, planned, aws));
  },
  delete: ({ id }, aws) => aws.send(new DeleteTopicCommand({ TopicArn: id })),
  import: importOf(['name'], /^arn:[^:]+:sns:[^:]+:\d+:([^:]+)$/, "the topic's ARN"),
});
