import { GetQueueAttributesCommand, SQSClient, SetQueueAttributesCommand } from '@aws-sdk/client-sqs';
import type { Aws } from '../context';
import { canonicalPolicy } from '../policy/canonical';
import type { Node } from '../policy/document';
import type { Service } from '../session/service';
import { canonicalJson } from '../text-fields';
import type { Texts } from '../wire';

export const sqs: Service = {
  name: 'sqs',
  notFound: { QueueDoesNotExist: true, 'AWS.SimpleQueueService.NonExistentQueue': true },
  retry: { InvalidAttributeValue: /Invalid value for the parameter Policy/ },
  // The provider's settings say where calls go, and never a URL from the state.
  client: (settings) => new SQSClient({ ...settings, useQueueUrlAsEndpoint: false }),
};

/** SQS takes the count as a text or a number, and gives a number. */
export const countAsNumber = (member: Node, key: string): Node =>
  key === 'maxReceiveCount' && typeof member === 'string' ? { literal: member } : member;

export async function attributesOf(QueueUrl: string, aws: Aws): Promise<Texts> {
  return (await aws.send(new GetQueueAttributesCommand({ QueueUrl, AttributeNames: ['All'] }))).Attributes ?? {};
}

/** The attributes that were sent, and that a read does not show. */
export function notShown(live: Texts, sent: Record<string, string>, { partition }: Aws): string[] {
  const meaning = (key: string, text: string): string =>
    key === 'Policy' ? canonicalPolicy(text, { partition }) : canonicalJson(text, countAsNumber);
  const shows = (key: string): boolean => {
    const [text, found] = [sent[key]!, live[key]];
    // An empty attribute is absent, and so is the reuse period of a queue that has no key.
    if (found === undefined)
      return ['', 'false'].includes(meaning(key, text)) || key === 'KmsDataKeyReusePeriodSeconds';
    return meaning(key, found) === meaning(key, text);
  };
  return Object.keys(sent).filter((key) => !shows(key));
}

export async function awaitAttributes(url: string, sent: Record<string, string>, aws: Aws): Promise<void> {
  let missing = Object.keys(sent);
  const probe = async (): Promise<boolean> =>
    (missing = notShown(await attributesOf(url, aws), sent, aws)).length === 0;
  await aws.waitUntil(() => `the queue to show its new ${missing.join(', ')}`, probe, { times: 2 });
}

export async function setAttributes(QueueUrl: string, Attributes: Record<string, string>, aws: Aws): Promise<void> {
  await aws.send(new SetQueueAttributesCommand({ QueueUrl, Attributes }));
  await awaitAttributes(QueueUrl, Attributes, aws);
}
