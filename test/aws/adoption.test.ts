// What each type can prove of a create that took effect and was never answered.
import { cpSync } from 'node:fs';
import { KMS } from '@aws-sdk/client-kms';
import { useAws } from '../support/aws';
import type { Project } from '../support/project';
import { until } from '../support/waiting';
import { attributesIn } from './cases';
import { configuredFor, lambdaWith, writesIn } from './configuration';

const aws = useAws();
beforeEach(() => aws.reset());

const configured = configuredFor(aws);
const PARENTS = `${lambdaWith()}
  locals {
    policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "sqs:*", Resource = "*" }] })
  }
  resource "aws_sqs_queue" "app" { name = "app" }
  resource "aws_sns_topic" "app" { name = "app" }
  resource "aws_iam_user" "app" { name = "app" }
  resource "aws_iam_policy" "app" { policy = local.policy }
  resource "aws_kms_key" "app" { description = "parent" }
  resource "aws_cloudwatch_log_group" "app" { name = "app" }`;
const FUNCTION = 'function_name = aws_lambda_function.app.function_name';

/** By type, the call that makes one, and its arguments. */
type Creates = Record<string, [call: string, ...settings: string[]]>;

// prettier-ignore
const PROVABLE: Creates = {
  cloudformation_stack: ['cloudformation:CreateStack', 'name = "it"', 'template_body = jsonencode({ Resources = {} })'],
  cloudwatch_log_group: ['logs:CreateLogGroup', 'name = "it"'],
  cloudwatch_log_subscription_filter: ['logs:PutSubscriptionFilter', 'name = "it"', 'log_group_name = "app"',
    'filter_pattern = ""', 'destination_arn = aws_lambda_function.app.arn'],
  elasticsearch_domain: ['es:POST /2015-01-01/es/domain', 'domain_name = "new"'],
  iam_instance_profile: ['iam:CreateInstanceProfile', 'name = "it"', 'role = "app"'],
  iam_policy: ['iam:CreatePolicy', 'policy = local.policy'],
  iam_role_policy: ['iam:PutRolePolicy', 'role = "app"', 'name = "it"', 'policy = local.policy'],
  iam_user: ['iam:CreateUser', 'name = "it"'],
  iam_user_policy_attachment: ['iam:AttachUserPolicy', 'user = "app"', 'policy_arn = aws_iam_policy.app.arn'],
  kms_alias: ['kms:CreateAlias', 'name = "alias/it"', 'target_key_id = aws_kms_key.app.id'],
  kms_grant: ['kms:CreateGrant', 'name = "it"', 'key_id = aws_kms_key.app.id', 'operations = ["Encrypt"]',
    'grantee_principal = aws_iam_role.app.arn'],
  lambda_alias: ['lambda:POST /2015-03-31/functions/app/aliases', FUNCTION, 'name = "it"', 'function_version = "$LATEST"'],
  lambda_event_source_mapping: ['lambda:POST /2015-03-31/event-source-mappings', FUNCTION,
    'event_source_arn = aws_sqs_queue.app.arn'],
  lambda_function: ['lambda:POST /2015-03-31/functions', 'function_name = "it"', 'role = aws_iam_role.app.arn',
    'runtime = "nodejs22.x"', 'handler = "index.handler"', 'filename = "app.zip"'],
  lambda_function_event_invoke_config: ['lambda:PUT /2019-09-25/functions/app/event-invoke-config', FUNCTION],
  lambda_function_url: ['lambda:POST /2021-10-31/functions/app/url', FUNCTION, 'authorization_type = "AWS_IAM"'],
  lambda_layer_version: ['lambda:POST /2018-10-31/layers', 'layer_name = "it"', 'filename = "app.zip"'],
  lambda_permission: ['lambda:POST /2015-03-31/functions/app/policy', FUNCTION, 'action = "lambda:InvokeFunction"',
    'principal = "sns.amazonaws.com"'],
  sns_topic: ['sns:CreateTopic', 'name = "it"', 'display_name = "It"'],
  sns_topic_subscription: ['sns:Subscribe', 'topic_arn = aws_sns_topic.app.arn', 'protocol = "sqs"',
    'endpoint = aws_sqs_queue.app.arn'],
  sqs_queue: ['sqs:CreateQueue', 'name = "it"'],
  sqs_queue_policy: ['sqs:SetQueueAttributes', 'queue_url = aws_sqs_queue.app.url', 'policy = local.policy'],
  ssm_parameter: ['ssm:PutParameter', 'name = "it"', 'type = "String"', 'value = "made up"'],
};

async function cutShort(creates: Creates): Promise<Project> {
  const p = configured(PARENTS);
  await p.apply();
  const entries = Object.entries(creates);
  p.write(
    'it.tf',
    entries.map(([type, [, ...body]]) => `resource "aws_${type}" "it" {\n${body.join('\n')}\n}\n`).join(''),
  );
  await aws.set({ faults: entries.map(([, [call]]) => ({ call, times: 1000, hang: true })) });
  const { child, result } = p.start('apply', '-auto-approve', '-parallelism=50');
  await until(
    async () => (await aws.unanswered()) === entries.length,
    () => `Not every create was sent:\n${p.printed}`,
  );
  child.kill('SIGKILL');
  await result;
  await aws.set({});
  await aws.calls();
  return p;
}

function passMinutes(p: Project, minutes: number) {
  p.write('later.cjs', `const now = Date.now; Date.now = () => now() + ${minutes * 60_000};`);
  p.env.NODE_OPTIONS = `--require ${p.path('later.cjs')}`;
}

const planned = async (p: Project, action: string) => (await p.changes()).filter((each) => each.endsWith(action));

test('an object that is provably ours is adopted, and one that is provably absent is made', async () => {
  const p = await cutShort(PROVABLE);
  const copy = configured('');
  cpSync(p.folder, copy.folder, { recursive: true });
  expect(await planned(p, 'create')).toEqual([]);
  await p.apply();
  await p.expectQuiet();
  p.remove('it.tf');
  await p.apply();
  // These may only be late to show, and a second create would not be refused.
  expect((await copy.ok('plan')).output.match(/\w+(?=\.it may exist)/g)!.sort()).toEqual(
    ['iam_policy', 'kms_grant', 'lambda_event_source_mapping', 'lambda_layer_version', 'lambda_permission'].map(
      (type) => `aws_${type}`,
    ),
  );
  passMinutes(copy, 6);
  const { output } = await copy.apply();
  expect(output).toContain(`${Object.keys(PROVABLE).length} added`);
  expect(output).not.toMatch(/may exist|was adopted/);
});

test('a key or an access key is never adopted, and is made again once it is provably absent', async () => {
  const p = await cutShort({
    kms_key: ['kms:CreateKey', 'description = "it"'],
    iam_access_key: ['iam:CreateAccessKey', 'user = "app"'],
  });
  expect((await p.ok('plan')).output.match(/may exist outside the state/g)).toHaveLength(2);
  await aws.reset();
  expect((await p.ok('plan')).output).toContain('aws_kms_key.it may exist');
  passMinutes(p, 6);
  expect((await p.ok('plan')).output).not.toContain('may exist');
});

test("an alias that points at another's key is not ours", async () => {
  const p = await cutShort({ kms_alias: PROVABLE.kms_alias! });
  const kms = new KMS(aws.clientSettings);
  await kms.updateAlias({ AliasName: 'alias/it', TargetKeyId: (await kms.createKey()).KeyMetadata!.KeyId });
  await aws.calls();
  await p.refuses('apply', '-auto-approve');
  expect(writesIn(await aws.calls())).toEqual(['kms:CreateAlias']);
  expect(attributesIn(p.state()).has('aws_kms_alias.it')).toBe(false);
});

test('a day later, a topic cannot be told from one that someone else made since, unless its name was made up', async () => {
  const plans = [];
  for (const naming of ['name = "it"', 'name_prefix = "it"']) {
    await aws.reset();
    const p = await cutShort({ sns_topic: ['sns:CreateTopic', naming] });
    passMinutes(p, 24 * 60);
    plans.push((await p.ok('plan')).output);
  }
  expect(plans).toEqual([expect.stringContaining('may exist outside'), expect.stringContaining('was adopted')]);
});
