// The rows of the built-in types, against the service.
import { IAM } from '@aws-sdk/client-iam';
import { useAws } from '../support/aws';
import { configuredFor } from './configuration';

const aws = useAws();
beforeEach(() => aws.reset());
const configured = configuredFor(aws);

const allowing = (action: string, resource = '"*"') =>
  `jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "${action}", Resource = ${resource} }] })`;
const policy = (name: string, more = '') =>
  `resource "aws_iam_policy" "${name}" {\n name = "${name}"\n policy = ${allowing('sqs:ReceiveMessage')}\n ${more}\n}\n`;
const role = (more: string) => `resource "aws_iam_role" "app" {
  name               = "app"
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "lambda.amazonaws.com" } }]
  })
  ${more}
}
`;
const attachment = (name: string) =>
  `resource "aws_iam_role_policy_attachment" "${name}" {\n role = aws_iam_role.app.id\n policy_arn = aws_iam_policy.${name}.arn\n}\n`;
const LISTING = role('managed_policy_arns = [aws_iam_policy.a.arn]');

test('a policy that a role lists can be replaced, and then removed', async () => {
  const attached = async () =>
    (await new IAM(aws.clientSettings).listAttachedRolePolicies({ RoleName: 'app' })).AttachedPolicies!.length;
  const p = configured(LISTING + policy('a'));
  await p.apply();
  await aws.set({ strict: true });
  p.write('main.tf', LISTING + policy('a', 'description = "new"'));
  await p.apply();
  expect(await attached()).toBe(1);
  await p.expectQuiet();
  p.write('main.tf', role('managed_policy_arns = []'));
  await p.apply();
  expect(await attached()).toBe(0);
});

test("an attachment is refused beside a role's list, unless the list has it", async () => {
  const p = configured(LISTING + policy('a') + policy('b') + attachment('b'));
  expect(await p.refuses('plan')).toMatch(/managed_policy_arns of aws_iam_role.app[^]*policy_attachment.b/);
  p.write('main.tf', LISTING + policy('a') + attachment('a'));
  await p.apply();
  await p.expectQuiet();
});

test('inline policies are refused if two share a name, or if a list cannot hold one', async () => {
  const inline = (name: string, action: string) =>
    `inline_policy {\n name = "${name}"\n policy = ${allowing(action)}\n}\n`;
  const p = configured(role(inline('a', 'sqs:SendMessage') + inline('A', 'sqs:PurgeQueue')));
  expect(await p.refuses('plan')).toContain('Two blocks in the inline_policy of aws_iam_role.app');
  const unnamed = `resource "aws_iam_role_policy" "b" {\n role = aws_iam_role.app.id\n policy = ${allowing('sqs:PurgeQueue')}\n}`;
  p.write('main.tf', role(inline('a', 'sqs:SendMessage')) + unnamed);
  expect(await p.refuses('plan')).toMatch(/inline_policy of aws_iam_role.app[^]*aws_iam_role_policy.b/);
});

test('two policies of a new queue are refused, unless they mean the same', async () => {
  const queue = (first: string, second: string) => `
resource "aws_sqs_queue" "jobs" {}
data "aws_iam_policy_document" "jobs" {
  statement {
    actions   = ["${first}"]
    resources = [aws_sqs_queue.jobs.arn]
  }
}
resource "aws_sqs_queue_policy" "a" {
  queue_url = aws_sqs_queue.jobs.id
  policy    = data.aws_iam_policy_document.jobs.json
}
resource "aws_sqs_queue_policy" "b" {
  queue_url = aws_sqs_queue.jobs.url
  policy    = ${allowing(second, 'aws_sqs_queue.jobs.arn')}
}`;
  const p = configured(queue('sqs:SendMessage', 'sqs:PurgeQueue'));
  expect(await p.refuses('plan')).toMatch(/aws_sqs_queue_policy.a and aws_sqs_queue_policy.b/);
  p.write('main.tf', queue('sqs:SendMessage', 'SQS:sendmessage'));
  await p.apply();
  await p.expectQuiet();
});
