// Calls that the official provider does without may be refused, and nothing stops.
import { KMS } from '@aws-sdk/client-kms';
import { SNS } from '@aws-sdk/client-sns';
import { useAws } from '../support/aws';
import { configuredFor, forbidden, lambdaWith } from './configuration';

const aws = useAws();
beforeEach(() => aws.reset());

const configured = configuredFor(aws);

test("a stack's policy is kept unread, and a domain's new version is planned in place", async () => {
  const denied = ['cloudformation:GetStackPolicy', 'es:GET /2015-01-01/es/compatibleVersions'];
  await aws.set({ faults: denied.map(forbidden) });
  const p = configured(`resource "aws_cloudformation_stack" "app" {
      name          = "app"
      template_body = jsonencode({ Resources = { Topic = { Type = "AWS::SNS::Topic" } } })
      policy_body   = jsonencode({ Statement = [{ Effect = "Deny", Action = "Update:*", Principal = "*", Resource = "*" }] })
    }
    resource "aws_elasticsearch_domain" "app" {
      domain_name           = "app"
      elasticsearch_version = "7.\${var.step}"
    }`);
  await p.apply();
  expect(await p.changes('-var=step=4')).toEqual(['aws_elasticsearch_domain.app:update']);
  expect(p.printed).toContain("Cannot tell whether the stack's policy changed");
  expect(await aws.calls()).toEqual(expect.arrayContaining(denied));
});

test('a ciphertext that is read through an alias is stable, and follows the alias, without kms:DescribeKey', async () => {
  const kms = new KMS(aws.clientSettings);
  const toNewKey = async () => ({ AliasName: 'alias/app', TargetKeyId: (await kms.createKey()).KeyMetadata!.KeyId });
  await kms.createAlias(await toNewKey());
  await aws.set({ faults: [forbidden('kms:DescribeKey')] });
  const p = configured(`data "aws_kms_ciphertext" "app" {
      key_id    = "alias/app"
      plaintext = "made up"
    }
    resource "terraform_data" "app" { input = data.aws_kms_ciphertext.app.ciphertext_blob }`);
  await p.apply();
  await p.expectQuiet();
  await kms.updateAlias(await toNewKey());
  expect(await p.changes()).toContain('terraform_data.app:update');
});

test('a URL is opened without lambda:AddPermission, and a version is read without its function', async () => {
  const p = configured(`${lambdaWith('publish = true')}
    resource "aws_lambda_function_url" "app" {
      function_name      = aws_lambda_function.app.function_name
      authorization_type = var.step == 1 ? "AWS_IAM" : "NONE"
    }`);
  await p.apply();
  await aws.set({ faults: [forbidden('lambda:POST /2015-03-31/functions/app/policy')] });
  expect((await p.apply('-var=step=2')).output).toContain('The URL may not be open');
  const reader = configured(`data "aws_lambda_function" "app" {
      function_name = "app"
      qualifier     = "1"
    }
    output "version" { value = data.aws_lambda_function.app.version }`);
  await aws.set({ faults: [{ ...forbidden('lambda:GET /2015-03-31/functions/app'), times: 1 }] });
  expect((await reader.apply()).output).toMatch(/version = "1"/);
});

test('an access key and a subscription filter are made by a role that may not read them', async () => {
  await aws.set({ faults: ['iam:ListAccessKeys', 'logs:DescribeSubscriptionFilters'].map(forbidden) });
  const p = configured(`${lambdaWith()}
    resource "aws_iam_user" "app" { name = "app" }
    resource "aws_iam_access_key" "app" { user = aws_iam_user.app.name }
    resource "aws_cloudwatch_log_group" "app" {}
    resource "aws_cloudwatch_log_subscription_filter" "app" {
      name            = "app"
      log_group_name  = aws_cloudwatch_log_group.app.name
      filter_pattern  = ""
      destination_arn = aws_lambda_function.app.arn
    }`);
  await p.apply();
  await aws.set({});
  await p.expectQuiet('-refresh-only');
});

test("where STS does not answer, a topic is made, and another's is still left alone", async () => {
  await new SNS(aws.clientSettings).createTopic({ Name: 'taken' });
  await aws.set({ faults: [{ ...forbidden('sts:'), code: 'InvalidClientTokenId' }] });
  const topic = (name: string) =>
    configured(`provider "aws" {
        skip_requesting_account_id  = true
        skip_credentials_validation = true
      }
      resource "aws_sns_topic" "app" { name = "${name}" }`);
  expect(await topic('taken').refuses('apply', '-auto-approve')).toContain('to = aws_sns_topic.app');
  await topic('ken').apply();
});
