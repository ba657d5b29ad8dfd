import {
  GetSubscriptionAttributesCommand,
  ListSubscriptionsByTopicCommand,
  SetSubscriptionAttributesCommand,
  SubscribeCommand,
  UnsubscribeCommand,
  type Subscription,
} from '@aws-sdk/client-sns';
import { MINUTE } from '../../../language/values/time';
import { bool, integer, string } from '../../native/fields';
import { arnFault, parseArn } from '../arn';
import type { Aws } from '../context';
import { fixed, flag, identifier, text } from '../fields';
import { awsResource } from '../resource';
import { DENIED, unless } from '../session/errors';
import { json } from '../text-fields';
import { namesOf, wire, type Texts } from '../wire';
import { NEW_PRINCIPAL, deliveryPolicy, sns } from './service';

const settings = {
  raw_message_delivery: flag(),
  subscription_role_arn: text().check(arnFault),
  delivery_policy: deliveryPolicy,
  redrive_policy: json().default(''),
  replay_policy: json().default(''),
  filter_policy: json().default(''),
  // The type's own plan gives its default.
  filter_policy_scope: string().optional().computed('fixed').oneOf('MessageAttributes', 'MessageBody'),
};

const schema = {
  ...settings,
  topic_arn: identifier().check(arnFault),
  protocol: identifier().oneOf(
    'application',
    'email',
    'email-json',
    'firehose',
    'http',
    'https',
    'lambda',
    'sms',
    'sqs',
  ),
  endpoint: identifier(),
  endpoint_auto_confirms: flag(),
  confirmation_timeout_in_minutes: integer().default(1),
  arn: fixed(),
  owner_id: fixed(),
  pending_confirmation: bool().computed('fixed'),
  confirmation_was_authenticated: bool().computed('fixed'),
};

const SETTINGS = namesOf(settings);
const REPORTED = [
  'topic_arn',
  'protocol',
  'owner_id',
  'pending_confirmation',
  'confirmation_was_authenticated',
] as const;
const api = wire(schema, { owner_id: 'Owner' });

/** What clears a setting, where "" does not. */
const CLEARED: Texts = { filter_policy: '{}', replay_policy: '{}', redrive_policy: undefined };

const attributesOf = async (SubscriptionArn: string, aws: Aws): Promise<Texts> =>
  (await aws.send(new GetSubscriptionAttributesCommand({ SubscriptionArn }))).Attributes ?? {};

const subscriptionsOf = (TopicArn: string, aws: Aws): Promise<Subscription[]> =>
  aws.list(new ListSubscriptionsByTopicCommand({ TopicArn }), 'Subscriptions');

/** As SNS shows an endpoint. */
const masked = (endpoint = ''): string => endpoint.replace(/^(https?:\/\/[^:/@]+):[^@]*@/, '$1:****@');

export const subscription = awsResource({
  service: sns,
  schema,
  needs: [['filter_policy_scope', 'filter_policy']],
  plan(draft) {
    if (draft.configValue('filter_policy_scope').kind !== 'null') return;
    if (!draft.isKnown('filter_policy')) draft.setUnknown('filter_policy_scope');
    else if (draft.planned.filter_policy) draft.set({ filter_policy_scope: 'MessageAttributes' });
    else if (draft.changed('filter_policy')) draft.set({ filter_policy_scope: '' });
  },
  async create(planned, aws, { save }) {
    const { protocol } = planned;
    const given = SETTINGS.filter((name) => planned[name] && planned[name] !== 'MessageAttributes');
    const command = new SubscribeCommand({
      TopicArn: planned.topic_arn,
      Protocol: protocol,
      Endpoint: planned.endpoint,
      Attributes: api.texts(planned, given),
      ReturnSubscriptionArn: true,
    });
    const id = (await aws.send(command, planned.subscription_role_arn ? NEW_PRINCIPAL : {})).SubscriptionArn!;
    await save({ id });
    const isWeb = protocol.startsWith('http');
    if (isWeb ? planned.endpoint_auto_confirms : !protocol.startsWith('email')) {
      const isConfirmed = async (): Promise<boolean> => (await attributesOf(id, aws)).PendingConfirmation !== 'true';
      const limit = isWeb ? planned.confirmation_timeout_in_minutes * MINUTE : aws.timeout;
      await aws.waitUntil('the endpoint to confirm the subscription', isConfirmed, { limit });
    }
    return { id };
  },
  async read({ id, endpoint, filter_policy_scope: scope }, aws) {
    const live = await attributesOf(id, aws);
    // Its attributes can outlive a subscription. One that is not confirmed is listed without its ARN.
    // Those of another account's topic may be hidden from us.
    const listed =
      live.PendingConfirmation === 'true' ? undefined : await unless(DENIED, subscriptionsOf(live.TopicArn!, aws));
    if (listed && !listed.some(({ SubscriptionArn }) => SubscriptionArn === id)) return undefined;
    const filters = live.FilterPolicy && live.FilterPolicy !== '{}';
    return {
      ...api.fromTexts(live, [...SETTINGS, ...REPORTED]),
      arn: id,
      // It never changes, and SNS masks a password in it.
      endpoint: endpoint ?? live.Endpoint,
      filter_policy_scope: filters ? (live.FilterPolicyScope ?? 'MessageAttributes') : (scope ?? ''),
    };
  },
  async update(planned, { id }, aws, { step }) {
    // A nested filter is valid only while the scope is the body, so that scope is set before it and any other after.
    const scope = planned.filter_policy_scope;
    for (const name of scope === 'MessageBody' ? SETTINGS.toReversed() : SETTINGS) {
      if (name === 'filter_policy_scope' && !scope) continue;
      const AttributeValue = String(planned[name] ?? '') || (name in CLEARED ? CLEARED[name] : '');
      const request = { SubscriptionArn: id, AttributeName: api.key(name), AttributeValue };
      await step([name], () => aws.send(new SetSubscriptionAttributesCommand(request), NEW_PRINCIPAL));
    }
  },
  async delete({ id }, aws) {
    const request = aws.send(new UnsubscribeCommand({ SubscriptionArn: id }));
    if (await unless({ InvalidParameter: /pending confirmation/i }, request)) return;
    const detail = 'SNS cannot delete a subscription that was never confirmed. It expires by itself within days.';
    aws.warn({ summary: 'The subscription remains for now', detail });
  },
  async occupant({ topic_arn, protocol, endpoint }, aws) {
    // One that was never confirmed has no ARN, and delivers nothing that its owner could lose.
    const found = (await subscriptionsOf(topic_arn, aws)).find(
      (each) =>
        each.Protocol === protocol && masked(each.Endpoint) === masked(endpoint) && parseArn(each.SubscriptionArn),
    );
    return found && { id: found.SubscriptionArn };
  },
});
