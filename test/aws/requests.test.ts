// What is on the wire, where moto takes a request that AWS would refuse or read otherwise.
import { useAws } from '../support/aws';
import { configuredFor, lambdaWith } from './configuration';

const aws = useAws();
beforeEach(() => aws.reset());

const configured = configuredFor(aws);

/** Gives a look-up of what was sent since the last time, by the call's name. */
async function sent() {
  const requests = await aws.requests();
  return (name: RegExp) => requests.filter(({ call }) => name.test(call)).map(({ input }) => input);
}

test('a create leaves defaults to AWS', async () => {
  await configured(`${lambdaWith('environment {}')}
    resource "aws_kms_key" "app" {}
    resource "aws_cloudformation_stack" "app" {
      name          = "app"
      template_body = jsonencode({ Resources = {} })
    }`).apply();
  const of = await sent();
  const members = (name: RegExp) => Object.keys(of(name)[0]!);
  for (const name of ['Architectures', 'Environment', 'EphemeralStorage', 'LoggingConfig', 'TracingConfig'])
    expect(members(/POST .*functions$/)).not.toContain(name);
  expect(members(/CreateKey/).sort()).toEqual(['KeySpec', 'KeyUsage']);
  expect(members(/CreateStack/).sort()).toEqual(['ClientRequestToken', 'StackName', 'TemplateBody']);
});

test('a function on managed instances is planned with JSON logs, and is sent no format', async () => {
  const arn = 'arn:aws:lambda:eu-west-1:123456789012:capacity-provider:app';
  const p = configured(
    lambdaWith(`capacity_provider_config {
      lambda_managed_instances_capacity_provider_config { capacity_provider_arn = "${arn}" }
    }`),
  );
  expect((await p.apply()).output).toMatch(/log_format += "JSON"/);
  const [create] = (await sent())(/POST .*functions$/);
  expect([Boolean(create!.CapacityProviderConfig), create!.LoggingConfig]).toEqual([true, undefined]);
});

test("an update sends a function's variables with its new key, and of a URL only what changed", async () => {
  const key = 'kms_key_arn = "arn:aws:kms:eu-west-1:123456789012:key/${var.step}"';
  const p = configured(`${lambdaWith(`${key}\nenvironment { variables = { STAGE = "live" } }`)}
    resource "aws_lambda_function_url" "app" {
      function_name      = aws_lambda_function.app.function_name
      authorization_type = "AWS_IAM"
      cors { max_age = var.step }
    }`);
  await p.apply();
  const message = 'The function could not be updated due to a concurrent update operation.';
  const call = 'lambda:PUT /2015-03-31/functions/app/configuration';
  await aws.set({ faults: [{ call, times: 1, status: 409, code: 'ResourceConflictException', message }] });
  await p.apply('-var=step=2');
  const of = await sent();
  expect(of(/PUT .*configuration$/).map((input) => input.Environment)).toEqual(
    Array(2).fill({ Variables: { STAGE: 'live' } }),
  );
  expect(of(/PUT .*url$/).map(Object.keys)).toEqual([['Cors']]);
});
