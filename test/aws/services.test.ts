// What real AWS does and moto does not, for the services beyond IAM, KMS and Lambda functions.
import { createServer } from 'node:http';
import { CloudFormation } from '@aws-sdk/client-cloudformation';
import { Lambda } from '@aws-sdk/client-lambda';
import { SSM } from '@aws-sdk/client-ssm';
import { useAws } from '../support/aws';
import { oneLine } from '../support/project';
import { listen } from '../support/servers';
import { configuredFor, count, lambdaWith } from './configuration';

const aws = useAws();
beforeEach(() => aws.reset());

const configured = configuredFor(aws);
const refused = (call: string, code: string, message: string) => ({ call, code, message, times: 1, status: 400 });

test('passing refusals are retried, an open URL gets its permissions, and a batch size returns to its default', async () => {
  const p = configured(`${lambdaWith()}
    resource "aws_sqs_queue" "app" {}
    resource "aws_sns_topic" "app" { display_name = "App" }
    resource "aws_cloudwatch_log_group" "app" {}
    resource "aws_elasticsearch_domain" "app" { domain_name = "app" }
    resource "aws_lambda_function_url" "app" {
      function_name      = aws_lambda_function.app.function_name
      authorization_type = "NONE"
    }
    resource "aws_lambda_event_source_mapping" "app" {
      function_name    = aws_lambda_function.app.function_name
      event_source_arn = aws_sqs_queue.app.arn
      batch_size       = var.step == 1 ? 5 : null
    }
    resource "aws_cloudwatch_log_subscription_filter" "app" {
      name            = "app"
      log_group_name  = aws_cloudwatch_log_group.app.name
      destination_arn = aws_lambda_function.app.arn
      filter_pattern  = ""
    }`);
  const faults = [
    refused('sqs:CreateQueue', 'QueueDeletedRecently', 'You must wait 60 seconds'),
    refused('sns:SetTopicAttributes', 'InvalidParameter', 'Invalid parameter: Policy Error: PrincipalNotFound'),
    refused('logs:CreateLogGroup', 'OperationAbortedException', 'A conflicting operation is in progress'),
    refused('logs:PutSubscriptionFilter', 'InvalidParameterException', 'Could not execute the lambda function.'),
    refused('es:POST /2015-01-01/es/domain', 'InvalidTypeException', 'Error setting policy'),
    refused('lambda:POST /2015-03-31/event-source', 'InvalidParameterValueException', 'ensure the role can perform'),
    refused('lambda:POST /2015-03-31/functions/app/policy', 'ResourceConflictException', 'concurrent update'),
  ];
  await aws.set({ faults });
  await p.apply();
  const calls = await aws.calls();
  expect(faults.filter(({ call }) => calls.filter((each) => each.startsWith(call)).length < 2)).toEqual([]);
  const { Policy } = await new Lambda(aws.clientSettings).getPolicy({ FunctionName: 'app' });
  const actions = JSON.parse(Policy!).Statement.map(({ Action }: any) => Action);
  expect(actions).toEqual(['lambda:InvokeFunctionUrl', 'lambda:InvokeFunction']);
  expect(oneLine((await p.ok('plan', '-var=step=2')).output)).toMatch(/batch_size = 5 -> 10 .*0 to add, 1 to change/);
});

test('a layer is published once, though the answer is an error that may pass', async () => {
  const publish = 'lambda:POST /2018-10-31/layers/app/versions';
  await aws.set({ faults: [{ call: publish, times: 1, status: 500, code: 'ServiceException' }] });
  const p = configured(`resource "aws_lambda_layer_version" "app" {
      layer_name = "app"
      filename   = "app.zip"
    }`);
  expect(oneLine(await p.refuses('apply', '-auto-approve'))).toContain('may exist');
  expect(count(await aws.calls(), publish)).toBe(1);
});

test('a policy that a sibling owns is updated by it alone, and the resource that a domain implies is no change', async () => {
  const p = configured(`locals {
      policy = jsonencode({ Statement = [{ Effect = "Allow", Principal = "*", Action = ["app:Step\${var.step}"] }] })
    }
    resource "aws_elasticsearch_domain" "app" { domain_name = "app" }
    resource "aws_elasticsearch_domain_policy" "app" {
      domain_name     = aws_elasticsearch_domain.app.domain_name
      access_policies = local.policy
    }
    resource "aws_sqs_queue" "app" {}
    resource "aws_sqs_queue_policy" "app" {
      queue_url = aws_sqs_queue.app.url
      policy    = local.policy
    }`);
  await p.apply();
  await aws.set({ strict: true });
  expect((await p.apply('-var=step=2')).output).toContain('0 added, 2 changed');
  await p.expectQuiet('-var=step=2');
  const { output } = await p.ok('why', 'aws_elasticsearch_domain_policy.app', '-var=step=2');
  expect(output).toContain('access_policies: same policy, reworded');
});

describe("a policy's own resource is taken out", () => {
  const policy = (action: string) =>
    `jsonencode({ Statement = [{ Effect = "Allow", Principal = "*", Action = "${action}" }] })`;
  const owners = (own: string, lifecycle = (_: string) => '') => `
    resource "aws_elasticsearch_domain" "app" {
      domain_name     = "app"
      access_policies = ${own}
      ${lifecycle('access_policies')}
    }
    resource "aws_sqs_queue" "app" {
      policy = ${own}
      ${lifecycle('policy')}
    }`;
  const ignoring = (name: string) => `lifecycle { ignore_changes = [${name}] }`;

  test.each([
    ['the same policy in the owner stays', owners(policy('app:Old')), 0],
    ['another policy in the owner takes its place with no gap', owners(policy('app:New')), 1],
    ['with none in the owner it is cleared', owners('null'), 1],
    ['with an ignored one in the owner it is cleared', owners(policy('app:Old'), ignoring), 1],
  ])('%s', async (_, after, writes) => {
    const p = configured(`${owners('null')}
      resource "aws_elasticsearch_domain_policy" "app" {
        domain_name     = aws_elasticsearch_domain.app.domain_name
        access_policies = ${policy('app:Old')}
      }
      resource "aws_sqs_queue_policy" "app" {
        queue_url = aws_sqs_queue.app.url
        policy    = ${policy('app:Old')}
      }`);
    await p.apply();
    p.write('main.tf', after);
    await p.ok('plan', '-out=plan');
    await aws.calls();
    await p.ok('apply', 'plan');
    const calls = await aws.calls();
    const changes = ['sqs:SetQueueAttributes', 'es:POST /2015-01-01/es/domain/app/config'];
    expect(changes.map((call) => count(calls, call))).toEqual([writes, writes]);
    await p.expectQuiet();
  });
});

test("a stack's masks and defaults are explained, and a parameter that is set outside or taken out returns to its default", async () => {
  const p = configured(`resource "aws_cloudformation_stack" "app" {
  name       = "app"
  parameters = { Key = "s3cret" }
  template_body = jsonencode({
    Parameters = { Key = { Type = "String", NoEcho = true }, Size = { Type = "String", Default = "small" } }
    Resources  = { Mark = { Type = "AWS::SSM::Parameter", Properties = { Name = "mark", Type = "String", Value = "x" } } }
  })
}`);
  await p.apply();
  const { output } = await p.ok('why', 'aws_cloudformation_stack.app');
  expect(output).toMatch(/does not change[^]*Key.*masks a NoEcho/);
  expect(output).toMatch(/Size.*the template's default/);
  const Parameters = Object.entries({ Key: 's3cret', Size: 'large' }).map(([ParameterKey, ParameterValue]) => ({
    ParameterKey,
    ParameterValue,
  }));
  await new CloudFormation(aws.clientSettings).updateStack({ StackName: 'app', UsePreviousTemplate: true, Parameters });
  expect(oneLine((await p.apply('-verify')).output)).toContain('its parameters.Size was changed outside');
  p.edit('main.tf', 'NoEcho = true', 'Default = "none"');
  p.edit('main.tf', 'parameters = { Key = "s3cret" }', '');
  await p.apply('-verify');
});

test('a domain in a VPC stays, and a queue that never shows an attribute names it', async () => {
  const p = configured(`resource "aws_elasticsearch_domain" "app" {
  domain_name = "app"
  vpc_options { subnet_ids = ["subnet-1"] }
}
resource "aws_sqs_queue" "app" {
  redrive_allow_policy = jsonencode({ redrivePermission = "denyAll" })
  timeouts { create = "1s" }
}`);
  expect(oneLine(await p.refuses('apply', '-auto-approve'))).toContain('to show its new RedriveAllowPolicy after');
  expect((await p.ok('plan')).output).not.toContain('# aws_elasticsearch_domain.app must');
});

test('a write-only parameter changes only with its version, and leaving the advanced tier is a replacement', async () => {
  const p = configured(`resource "aws_ssm_parameter" "app" {
    name             = "app"
    type             = "SecureString"
    tier             = var.step < 3 ? "Advanced" : "Standard"
    description      = "step \${var.step}"
    value_wo         = "s3cret-\${var.step}"
    value_wo_version = 1
  }`);
  await p.apply();
  await p.apply('-var=step=2');
  const { Parameter } = await new SSM(aws.clientSettings).getParameter({ Name: 'app', WithDecryption: true });
  expect(Parameter).toMatchObject({ Value: 's3cret-1', Version: 2 });
  expect((await p.ok('plan', '-var=step=3')).output).toContain('must be replaced');
  expect(p.read('terraform.tfstate') + p.printed).not.toContain('s3cret');
});

test('a subscription that was never confirmed is let go with a warning', async () => {
  const p = configured(`resource "aws_sns_topic" "app" {}
    resource "aws_sns_topic_subscription" "app" {
      topic_arn = aws_sns_topic.app.arn
      protocol  = "email"
      endpoint  = "someone@mail.example"
    }`);
  await p.apply();
  const message = 'Cannot unsubscribe a subscription that is pending confirmation';
  await aws.set({ faults: [refused('sns:Unsubscribe', 'InvalidParameter', message)] });
  expect((await p.destroy()).output).toContain('The subscription remains for now');
});

// Moto never rolls a stack back, so this answers in its place.
test("a stack that rolls back fails with this operation's reasons, and is kept as tainted", async () => {
  let token = '';
  const event = (label: string, reason: string) =>
    `<member><LogicalResourceId>Bucket</LogicalResourceId><ResourceStatus>CREATE_FAILED</ResourceStatus>
     <ResourceStatusReason>${reason}</ResourceStatusReason><ClientRequestToken>${label}</ClientRequestToken></member>`;
  const server = createServer(async (request, response) => {
    const form = new URLSearchParams(String(Buffer.concat(await request.toArray())));
    const action = form.get('Action')!;
    token = form.get('ClientRequestToken') ?? token;
    const result = {
      CreateStack: '<StackId>stack-id</StackId>',
      DescribeStacks: '<Stacks><member><StackStatus>ROLLBACK_COMPLETE</StackStatus></member></Stacks>',
      DescribeStackEvents: `<StackEvents>${event(token, 'name is taken')}${event('other', 'old news')}</StackEvents>`,
    }[action];
    response.end(`<${action}Response><${action}Result>${result}</${action}Result></${action}Response>`);
  });
  const port = await listen(server);
  const p = configured(
    `resource "aws_cloudformation_stack" "app" {
      name          = "app"
      template_body = "{}"
    }`,
    { AWS_ENDPOINT_URL: `http://127.0.0.1:${port}` },
  );
  const printed = oneLine(await p.refuses('apply', '-auto-approve'));
  expect(printed).toContain('ROLLBACK_COMPLETE. Bucket: name is taken');
  expect(printed).not.toContain('old news');
  expect(p.state().resources[0].instances[0]).toMatchObject({ status: 'tainted', attributes: { id: 'stack-id' } });
});
