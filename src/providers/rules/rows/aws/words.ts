// How AWS spells the objects that rows of several services name.
import { canonicalPolicy } from '../../../aws/policy/canonical';
import {
  from,
  lastSegment,
  named,
  type Meaning,
  type Name,
  type Place,
  type Reading,
  type Rule,
} from '../../vocabulary';

export const asPolicy: Meaning = { rule: 'same policy, reworded', canonical: (text) => canonicalPolicy(text, {}) };

/** IAM's names ignore case, and a path is no part of them, so an ARN's last part will do. */
export const iamName = (place: Place): Reading => from(place, (text) => text.split('/').at(-1)!.toLowerCase());

export const role = (place: Place): Name => named('aws_iam_role', iamName(place));
export const user = (place: Place): Name => named('aws_iam_user', iamName(place));
export const group = (place: Place): Name => named('aws_iam_group', iamName(place));

/** One of AWS's own policies may share its name with one of the account's. */
export const managedPolicy = (place: Place): Name =>
  named(
    'aws_iam_policy',
    from(place, (arn) => (arn.includes(':iam::aws:') ? arn : iamName(place).read(arn))),
  );

/** What `pattern` captures in an ARN, unless that is another account's than `own`: it may share a name with ours. */
export const inOwnAccount = (place: Place, own: Place, pattern: RegExp): Reading =>
  from([place, own], (arn, ownArn) =>
    arn.split(':')[4] === ownArn.split(':')[4] ? pattern.exec(arn)?.[1] : undefined,
  );

/** A version or a hash among `pins` says which contents are meant, whatever the object holds by now. */
export const latestObject = (bucketName: Place, path: Place, ...pins: Place[]): Name =>
  named(
    'aws_s3_object',
    bucket(bucketName),
    from([path, ...pins], (text, ...pinned) => (pinned.some(Boolean) ? undefined : text)),
  );

/** The binary knows a rewording by itself, but only between one block and its own object. */
export const policyOf = (holder: Name, argument = 'policy'): Rule => ({
  livesIn: holder,
  owns: 'policy',
  compare: { [argument]: asPolicy },
});

export const bucket = (place: Place): Name => named('aws_s3_bucket', place);
export const queue = (place: Place): Name => named('aws_sqs_queue', lastSegment(place));
export const logGroup = (place: Place): Name => named('aws_cloudwatch_log_group', place);
export const searchDomain = (place: Place): Name => named('aws_elasticsearch_domain', place);

export const topic = (place: Place): Name =>
  named(
    'aws_sns_topic',
    from(place, (arn) => arn.split(':').at(-1)),
  );

/** From its ID or its ARN. An alias is not the key. */
export const key = (place: Place): Name =>
  named(
    'aws_kms_key',
    from(place, (text) => text.replace(/^arn:.*:key\//, '')),
  );

const functionParts = (text: string): string[] => text.replace(/^.*:function:/, '').split(':');

/** From its name, its ARN or its partial ARN, with or without a qualifier. */
export const lambdaFunction = (place: Place): Name =>
  named(
    'aws_lambda_function',
    from(place, (text) => functionParts(text)[0]),
  );

/** The version or the alias, which may also follow the function's name. */
export const qualifier = from(['qualifier', 'function_name'], (given, name) => given || (functionParts(name)[1] ?? ''));
