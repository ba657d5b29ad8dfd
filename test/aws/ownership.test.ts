// Whose an object is: a create takes over nothing, and a setting may move between its owner and a resource of its own.
import { IAM } from '@aws-sdk/client-iam';
import { SNS } from '@aws-sdk/client-sns';
import { SQS } from '@aws-sdk/client-sqs';
import { useAws } from '../support/aws';
import { importing } from '../support/blocks';
import { oneLine } from '../support/project';
import { attributesIn } from './cases';
import { ROLE, configuredFor, forbidden, lambdaWith, writesIn } from './configuration';

const aws = useAws();
beforeEach(() => aws.reset());

const configured = configuredFor(aws);
const POLICY = `locals {
  policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "sqs:*", Resource = "*" }] })
}`;
const ACCOUNT = 'eu-west-1:123456789012';
const NAMED = 'resource "aws_sqs_queue" "app" { name = "app" }\nresource "aws_sns_topic" "app" { name = "app" }';

test('a second state is refused each object of the first, and the import blocks that it is given work', async () => {
  const blocks = (key: string) =>
    Object.entries({
      aws_iam_role_policy: 'role = "app"\nname = "app"\npolicy = local.policy',
      aws_iam_user_policy: 'user = "app"\nname = "app"\npolicy = local.policy',
      aws_iam_role_policy_attachment: 'role = "app"\npolicy_arn = "arn:aws:iam::123456789012:policy/app"',
      aws_iam_user_policy_attachment: 'user = "app"\npolicy_arn = "arn:aws:iam::123456789012:policy/app"',
      aws_kms_grant: `key_id = "${key}"\nname = "app"\noperations = ["Encrypt"]\ngrantee_principal = "arn:aws:iam::123456789012:role/app"`,
      aws_sqs_queue: 'name = "own"\nregion = "us-east-1"',
      aws_sqs_queue_policy: `queue_url = "https://sqs.eu-west-1.amazonaws.com/123456789012/app"\npolicy = local.policy`,
      aws_sns_topic: 'name = "own"',
      aws_sns_topic_subscription: `topic_arn = "arn:aws:sns:${ACCOUNT}:app"\nprotocol = "sqs"\nendpoint = "arn:aws:sqs:${ACCOUNT}:app"`,
      aws_cloudwatch_log_subscription_filter: `name = "app"\nlog_group_name = "app"\nfilter_pattern = ""\ndestination_arn = "arn:aws:lambda:${ACCOUNT}:function:app"`,
      aws_lambda_function_event_invoke_config: 'function_name = "app"',
      aws_lambda_function_url: 'function_name = "app"\nauthorization_type = "NONE"',
      aws_elasticsearch_domain: 'domain_name = "own"',
      aws_elasticsearch_domain_policy: 'domain_name = "app"\naccess_policies = local.policy',
    }).map(([type, body]) => `resource "${type}" "it" {\n${body}\n}\n`);
  const parents = configured(`${POLICY}\n${NAMED}\n${lambdaWith()}
    resource "aws_iam_user" "app" { name = "app" }
    resource "aws_iam_policy" "app" {
      name   = "app"
      policy = local.policy
    }
    resource "aws_kms_key" "app" {}
    resource "aws_cloudwatch_log_group" "app" { name = "app" }
    resource "aws_elasticsearch_domain" "app" { domain_name = "app" }`);
  await parents.apply();
  const wanted = blocks(attributesIn(parents.state()).get('aws_kms_key.app')!.id);
  const [first, second] = [1, 2].map(() => configured(`${POLICY}\n${wanted.join('')}`));
  await first!.apply();
  await aws.calls();
  const imports = (await second!.refuses('apply', '-auto-approve')).match(/import {[^}]*}/g)!;
  expect(writesIn(await aws.calls())).toEqual([]);
  expect(imports).toHaveLength(wanted.length);
  second!.write('imports.tf', imports.join('\n'));
  expect((await second!.apply()).output).toMatch(
    new RegExp(`${wanted.length} imported, 0 added, \\d changed, 0 destroyed`),
  );
});

test('an object that the state holds is no stranger to its twin, its new address or its replacement', async () => {
  const p = configured(`${POLICY}\n${ROLE}\n${NAMED}
    resource "aws_iam_policy" "app" { policy = local.policy }
    resource "aws_iam_role_policy_attachment" "old" {
      count      = 2
      role       = aws_iam_role.app.name
      policy_arn = aws_iam_policy.app.arn
      lifecycle { create_before_destroy = true }
    }`);
  await p.apply();
  p.edit('main.tf', '"old"', '"new"');
  await p.apply('-replace=aws_sqs_queue.app', '-replace=aws_sns_topic.app');
  await p.expectQuiet();
});

test("a role that may not look a queue up by name still makes its own, and still leaves another's", async () => {
  await new SQS(aws.clientSettings).createQueue({ QueueName: 'taken' });
  await aws.set({ faults: [forbidden('sqs:GetQueueUrl')] });
  const queue = (name: string) => configured(`resource "aws_sqs_queue" "app" { name = "${name}" }`);
  expect(await queue('taken').refuses('apply', '-auto-approve')).toContain('to = aws_sqs_queue.app');
  await queue('free').apply();
});

test('where reads are refused by tag, a new topic is made, and one that stays hidden never reaches the state', async () => {
  await new SNS(aws.clientSettings).createTopic({ Name: 'taken' });
  const topic = (name: string) => configured(`resource "aws_sns_topic" "app" { name = "${name}" }`);
  await aws.set({ faults: [{ ...forbidden('sns:GetTopicAttributes'), times: 1 }] });
  await topic('free').apply();
  await aws.set({ faults: [forbidden('sns:GetTopicAttributes')] });
  const p = topic('taken');
  await p.refuses('apply', '-auto-approve');
  expect(await p.changes()).toEqual(['aws_sns_topic.app:create']);
});

describe("a queue's or domain's policy that moves to a resource of its own is never cleared", () => {
  const owners = (policy: string) => `${POLICY}
    resource "aws_sqs_queue" "app" { policy = ${policy} }
    resource "aws_elasticsearch_domain" "app" {
      domain_name     = "app"
      access_policies = ${policy}
    }`;

  test.each([
    ['when that is imported', true, 0],
    ['when that is created', false, 2],
  ])('%s', async (_, isImported, writes) => {
    const p = configured(owners('local.policy'));
    await p.apply();
    const { url } = attributesIn(p.state()).get('aws_sqs_queue.app')!;
    const imports =
      importing('aws_sqs_queue_policy.app', url) + importing('aws_elasticsearch_domain_policy.app', 'app');
    p.write(
      'main.tf',
      `${owners('null')}
      resource "aws_sqs_queue_policy" "app" {
        queue_url = aws_sqs_queue.app.url
        policy    = local.policy
      }
      resource "aws_elasticsearch_domain_policy" "app" {
        domain_name     = "app"
        access_policies = local.policy
      }
      ${isImported ? imports : ''}`,
    );
    p.edit('main.tf', '{ policy = null }', '{ tags = { Other = "change" } }');
    await p.ok('plan', '-out=plan');
    await aws.calls();
    await p.ok('apply', 'plan');
    expect(writesIn(await aws.calls()).filter((call) => call !== 'sqs:TagQueue')).toHaveLength(writes);
    await p.expectQuiet();
  });
});

test("a role's policies move to resources of their own and back, and are in force throughout", async () => {
  const shared = `${POLICY}\nresource "aws_iam_policy" "app" { policy = local.policy }\n`;
  const within = ROLE.replace(
    /}$/,
    'managed_policy_arns = [aws_iam_policy.app.arn]\ninline_policy {\nname = "app"\npolicy = local.policy\n}\n}',
  );
  const apart = `${ROLE}
    resource "aws_iam_role_policy_attachment" "app" {
      role       = aws_iam_role.app.name
      policy_arn = aws_iam_policy.app.arn
    }
    resource "aws_iam_role_policy" "app" {
      role   = aws_iam_role.app.name
      name   = "app"
      policy = local.policy
    }`;
  const p = configured(shared + within);
  await p.apply();
  for (const text of [apart, within]) {
    p.write('main.tf', shared + text);
    await p.apply();
    await p.expectQuiet();
  }
  expect((await aws.calls()).filter((call) => /Delete|Detach/.test(call))).toEqual([]);
});

test('a policy that someone else put on our role is not overwritten', async () => {
  const p = configured(`${POLICY}\n${ROLE}`);
  await p.apply();
  const PolicyDocument = '{"Version":"2012-10-17","Statement":[{"Effect":"Deny","Action":"s3:*","Resource":"*"}]}';
  await new IAM(aws.clientSettings).putRolePolicy({ RoleName: 'app', PolicyName: 'guard', PolicyDocument });
  p.write(
    'policy.tf',
    'resource "aws_iam_role_policy" "app" {\nrole = "app"\nname = "guard"\npolicy = local.policy\n}',
  );
  expect(oneLine(await p.refuses('apply', '-auto-approve'))).toContain('id = "app:guard"');
});
