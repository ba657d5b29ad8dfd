// The remote names of settings that are both an argument of a built-in type and a resource type of their own.
import { childAt } from '../../language/values/path';
import type { Value } from '../../language/values/value';
import { remoteNameOf } from './arn';

type Text = string | undefined;

export const topicPolicyName = (arn: Text): Text => remoteNameOf('topic policy', arn);

export const queuePartName = (argument: string, url: Text): Text => remoteNameOf(`queue ${argument}`, url);

export const keyPolicyName = (region: Text, idOrArn: Text): Text =>
  remoteNameOf('key policy', region, idOrArn?.split('/').at(-1));

export const domainPolicyName = (region: Text, name: Text): Text => remoteNameOf('search domain policy', region, name);

const OF_BINARY = new Map<string, (argument: (name: string) => Text) => Text>([
  ['aws_kms_key_policy', (argument) => keyPolicyName(argument('region'), argument('key_id'))],
  ['aws_opensearch_domain_policy', (argument) => domainPolicyName(argument('region'), argument('domain_name'))],
  ['aws_sns_topic_policy', (argument) => topicPolicyName(argument('arn'))],
  ['aws_sqs_queue_redrive_allow_policy', (argument) => queuePartName('redrive_allow_policy', argument('queue_url'))],
  ['aws_sqs_queue_redrive_policy', (argument) => queuePartName('redrive_policy', argument('queue_url'))],
]);

/** For an instance of a type that only the official binary has. */
export function partName(type: string, value: Value): Text {
  return OF_BINARY.get(type)?.((name) => {
    const argument = childAt(value, name);
    return argument?.kind === 'string' ? argument.value : undefined;
  });
}
