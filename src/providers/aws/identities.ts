// Import by identity: the official provider's identity of each type, and the import ID that it stands for.
import type { Value } from '../../language/values/value';
import { schemaFrom, string } from '../native/fields';
import { toPlainObject } from '../native/plain';
import { contextFor } from '../native/provider';
import { ProviderError, type Call, type RemoteObject, type ResourceType } from '../provider';
import { parseArn, partitionOf } from './arn';
import type { Connected } from './context';

type Parts = Readonly<Record<string, string | undefined>>;

interface Form {
  readonly required: readonly string[];
  readonly optional: readonly string[];
  /** `region` is always given. */
  id(parts: Parts, account: () => Promise<string>): string | Promise<string>;
}

const [ALONE, GLOBAL, REGIONAL] = [[], ['account_id'], ['account_id', 'region']];

const joined = (optional: readonly string[], required: readonly string[], separator = ''): Form => ({
  required,
  optional,
  id: (parts) => required.map((name) => parts[name]).join(separator),
});

const FORMS: Readonly<Record<string, Form>> = {
  aws_cloudwatch_log_group: joined(REGIONAL, ['name']),
  aws_cloudwatch_log_subscription_filter: joined(REGIONAL, ['log_group_name', 'name'], '|'),
  aws_iam_access_key: joined(GLOBAL, ['id']),
  aws_iam_instance_profile: joined(GLOBAL, ['name']),
  aws_iam_policy: joined(ALONE, ['arn']),
  aws_iam_role: joined(GLOBAL, ['name']),
  aws_iam_role_policy: joined(GLOBAL, ['role', 'name'], ':'),
  aws_iam_role_policy_attachment: joined(GLOBAL, ['role', 'policy_arn'], '/'),
  aws_iam_user: joined(GLOBAL, ['name']),
  aws_iam_user_policy_attachment: joined(GLOBAL, ['user', 'policy_arn'], '/'),
  aws_kms_alias: joined(REGIONAL, ['name']),
  aws_kms_key: joined(REGIONAL, ['id']),
  aws_lambda_event_source_mapping: joined(REGIONAL, ['uuid']),
  aws_lambda_function: joined(REGIONAL, ['function_name']),
  aws_lambda_layer_version: {
    required: ['layer_name', 'version'],
    optional: REGIONAL,
    id: async ({ region, layer_name: name, version }, account) =>
      `arn:${partitionOf(region!).name}:lambda:${region}:${await account()}:layer:${name}:${version}`,
  },
  aws_lambda_permission: {
    required: ['function_name', 'statement_id'],
    optional: [...REGIONAL, 'qualifier'],
    id: ({ function_name: name, qualifier, statement_id: id }) => `${name}${qualifier ? `:${qualifier}` : ''}/${id}`,
  },
  aws_sns_topic: joined(ALONE, ['arn']),
  aws_sns_topic_subscription: joined(ALONE, ['arn']),
  aws_sqs_queue: joined(ALONE, ['url']),
  aws_sqs_queue_policy: joined(ALONE, ['queue_url']),
  aws_ssm_parameter: joined(REGIONAL, ['name']),
};

export function withIdentity(type: ResourceType, name: string): ResourceType {
  const form = FORMS[name];
  if (!form) return type;
  const schema = schemaFrom(
    Object.fromEntries([
      ...form.required.map((part) => [part, string().required()]),
      ...form.optional.map((part) => [part, string().optional()]),
    ]),
  );
  const importBy = async (identity: Value, call: Call): Promise<RemoteObject> => {
    const parts = toPlainObject(identity, schema) as Parts;
    const { session } = contextFor<Connected>(call, 'read', {});
    const account = async (): Promise<string> => (await session.identity()).account;
    if (parts.account_id && parts.account_id !== (await account())) {
      const detail = `The identity names account ${parts.account_id}, and the credentials belong to ${await account()}. Correct one of the two.`;
      throw new ProviderError('Wrong AWS account', detail);
    }
    const region = parts.region || parseArn(parts.arn)?.region;
    const id = await form.id({ ...parts, region: region || session.region }, account);
    return type.import!(region ? `${id}@${region}` : id, call);
  };
  return { ...type, identity: { schema, version: 0, import: importBy } };
}
