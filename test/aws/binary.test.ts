// The official AWS binary beside the built-in types. Each start of it is slow, so the tests share one project.
import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { S3 } from '@aws-sdk/client-s3';
import { createServer, request } from 'node:http';
import { useAws } from '../support/aws';
import { importing } from '../support/blocks';
import { installed } from '../support/installed';
import { project, type Project } from '../support/project';
import { listen } from '../support/servers';

const aws = useAws();

const MAIN = `
terraform {
  provider_meta "aws" { user_agent = ["team/1.0 (tests)"] }
}
provider "aws" {
  default_tags { tags = { Team = "core" } }
}
resource "aws_ssm_parameter" "built_in" {
  name  = "/app/repository"
  type  = "String"
  value = aws_ecr_repository.binary.repository_url
}
resource "aws_ecr_repository" "binary" { name = "app" }
resource "aws_iam_policy" "handed_over" {
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "ssm:GetParameter", Resource = aws_ssm_parameter.built_in.arn }]
  })
  delay_after_policy_creation_in_ms = 1
}
resource "aws_iam_access_key" "none" {
  count   = 0
  user    = "nobody"
  pgp_key = "unused"
}
`;

let p: Project;
/** The User-Agent of each request. */
const agents: string[] = [];

beforeAll(async () => {
  const port = await listen(
    createServer((incoming, outgoing) => {
      const { method, url, headers } = incoming;
      agents.push(headers['user-agent']!);
      const onward = request(aws.env.AWS_ENDPOINT_URL! + url, { method, headers }, (reply) =>
        reply.pipe(outgoing.writeHead(reply.statusCode!, reply.headers)),
      );
      incoming.pipe(onward);
    }),
  );
  p = project({ 'main.tf': MAIN }, { ...aws.env, AWS_ENDPOINT_URL: `http://127.0.0.1:${port}` });
  await p.ok('init', `-plugin-dir=${installed('provider-binaries', 'aws')}`);
}, 600_000);

test('one provider block serves both, and the plan after an apply is empty', async () => {
  const { stdout } = await p.apply();
  expect(stdout.match(/.*goes to the official provider.*/g)).toEqual([
    'aws_iam_policy.handed_over goes to the official provider, because it sets delay_after_policy_creation_in_ms.',
  ]);
  const tags = p.state().resources.map(({ instances }: any) => instances[0].attributes.tags_all);
  expect(tags).toEqual(Array(3).fill({ Team: 'core' }));
  await p.expectQuiet();
});

test('both put provider_meta into their User-Agent', () => {
  for (const client of [/aws-sdk-js.*api\/ssm/, /aws-sdk-go.*api\/ecr/]) {
    const sent = agents.filter((agent) => client.test(agent));
    expect(new Set(sent.map((agent) => agent.includes('team/1.0 (tests)')))).toEqual(new Set([true]));
  }
});

test('a null that the binary reads back as empty is not blamed as drift', async () => {
  p.edit('main.tf', '{ name = "app" }', '{\n name = "app"\n tags = { Tier = "web" }\n}');
  const { stdout } = await p.apply();
  expect(stdout).toContain('because its tags');
  expect(stdout).not.toContain('outside tsiac');
});

test("a binary's type is imported by its identity", async () => {
  await p.ok('state', 'rm', 'aws_ecr_repository.binary');
  p.write('import.tf', 'import {\n to = aws_ecr_repository.binary\n identity = { name = "app" }\n}');
  const { resource_changes: changes } = await p.plan();
  const identity = { account_id: '123456789012', name: 'app', region: 'eu-west-1' };
  expect(changes[0].change).toMatchObject({ actions: ['no-op'], importing: { identity }, after_identity: identity });
  expect(p.printed).toContain('(imported from "name=app")');
  expect((await p.ok('apply', '.test.plan')).stdout).toContain('1 imported, 0 added, 0 changed');
});

test("a topic's policy moves to the binary's resource and back, and is never reset", async () => {
  const policy = 'jsonencode({ Statement = [{ Effect = "Allow", Principal = "*", Action = "sns:Publish" }] })';
  const topic = (own: string) => `resource "aws_sns_topic" "app" {\n name = "app"\n policy = ${own}\n}\n`;
  const apart = `resource "aws_sns_topic_policy" "app" {\n arn = aws_sns_topic.app.arn\n policy = ${policy}\n}\n`;
  await aws.requests();
  for (const text of [topic(policy), topic('null') + apart, topic(policy)]) {
    p.write('topic.tf', text);
    await p.apply();
  }
  const sent = (await aws.requests()).filter(({ input }) => input.AttributeName === 'Policy');
  expect(sent.map(({ input }) => JSON.parse(input.AttributeValue).Statement[0].Action)).toEqual(
    Array(2).fill('sns:Publish'),
  );
});

test('a generated route table keeps its routes, and one that is added where there was none is drift', async () => {
  const network = (routes: string) => `
    resource "aws_vpc" "a" { cidr_block = "10.0.0.0/16" }
    resource "aws_internet_gateway" "a" { vpc_id = aws_vpc.a.id }
    resource "aws_route_table" "a" {
      vpc_id = aws_vpc.a.id
      ${routes}
    }`;
  const route = 'route {\n cidr_block = "0.0.0.0/0"\n gateway_id = aws_internet_gateway.a.id\n}';
  const q = project({ 'main.tf': network('route = []') }, aws.env);
  await q.ok('init', `-plugin-dir=${installed('provider-binaries', 'aws')}`);
  await q.apply();
  const [empty, { id }] = [q.read('terraform.tfstate'), q.state().resources[1].instances[0].attributes];
  q.write('main.tf', network(route));
  await q.apply();

  q.write('terraform.tfstate', empty);
  q.write('main.tf', network('route = []').replace('vpc_id = aws_vpc.a.id\n', '$& tags = { Tier = "web" }\n'));
  expect((await q.ok('plan')).stdout).toContain('because its route was changed outside');

  q.write('main.tf', `import {\n to = aws_route_table.a\n id = "${id}"\n}`);
  const { stdout } = await q.ok('plan', '-state=other.tfstate', '-generate-config-out=generated.tf');
  expect(stdout).toContain('1 to import, 0 to add, 0 to change, 0 to destroy');
  expect(q.read('generated.tf')).toContain('"0.0.0.0/0"');
});

test("a generated block keeps a table's index, whose keys conflict, and only names what is deprecated", async () => {
  await new S3({ ...aws.clientSettings, forcePathStyle: true }).createBucket({ Bucket: 'generated' });
  const key = (AttributeName: string) => [{ AttributeName, KeyType: 'HASH' as const }];
  await new DynamoDB(aws.clientSettings).createTable({
    TableName: 'generated',
    BillingMode: 'PAY_PER_REQUEST',
    AttributeDefinitions: ['id', 'team'].map((AttributeName) => ({ AttributeName, AttributeType: 'S' })),
    KeySchema: key('id'),
    GlobalSecondaryIndexes: [{ IndexName: 'by_team', KeySchema: key('team'), Projection: { ProjectionType: 'ALL' } }],
  });
  const imports = importing('aws_dynamodb_table.a', 'generated') + importing('aws_s3_bucket.a', 'generated');
  // The binary puts the account in front of a host. Through a proxy, that stays on loopback.
  const env = { ...aws.env, HTTP_PROXY: aws.env.AWS_ENDPOINT_URL!, NO_PROXY: '127.0.0.1' };
  const q = project({ 'main.tf': 'provider "aws" { s3_use_path_style = true }\n' + imports }, env);
  await q.ok('init', `-plugin-dir=${installed('provider-binaries', 'aws')}`);
  const { stdout, stderr } = await q.ok('plan', '-generate-config-out=generated.tf');
  expect(stdout).toContain('2 to import, 0 to add, 0 to change, 0 to destroy');
  expect(stderr).not.toContain('deprecated');
  expect(q.read('generated.tf')).toMatch(/"by_team"[^]*attribute_name = "team"[^]*# Deprecated.*versioning/);
});

test("a generated block keeps a zero that differs from the binary's default, and no other", async () => {
  const schedule = `
    resource "aws_scheduler_schedule" "a" {
      name                = "no-retries"
      schedule_expression = "rate(1 hour)"
      flexible_time_window { mode = "OFF" }
      target {
        arn      = "arn:aws:sqs:eu-west-1:123456789012:jobs"
        role_arn = "arn:aws:iam::123456789012:role/jobs"
        retry_policy { maximum_retry_attempts = 0 }
      }
    }`;
  const q = project({ 'main.tf': schedule }, aws.env);
  await q.ok('init', `-plugin-dir=${installed('provider-binaries', 'aws')}`);
  await q.apply('-state=made.tfstate');
  q.write('main.tf', importing('aws_scheduler_schedule.a', 'default/no-retries'));
  const { stdout } = await q.ok('plan', '-generate-config-out=generated.tf');
  expect(stdout).toContain('1 to import, 0 to add, 0 to change, 0 to destroy');
  expect(q.read('generated.tf').match(/\w+(?= += (0|false|"")$)/gm)).toEqual(['maximum_retry_attempts']);
});

test('an import takes the defaults that AWS does not store, by ID and by identity, and a setting still shows', async () => {
  const secrets = 'resource "aws_secretsmanager_secret" "a" { count = 2 }\n';
  const q = project({ 'main.tf': secrets }, aws.env);
  await q.ok('init', `-plugin-dir=${installed('provider-binaries', 'aws')}`);
  await q.apply('-state=made.tfstate');
  const [a, b] = JSON.parse(q.read('made.tfstate')).resources[0].instances.map((each: any) => each.attributes.arn);
  q.write(
    'main.tf',
    `${importing('aws_secretsmanager_secret.generated', a)}
    import {
      to       = aws_secretsmanager_secret.written
      identity = { arn = "${b}" }
    }
    resource "aws_secretsmanager_secret" "written" { recovery_window_in_days = 7 }`,
  );
  const { stdout } = await q.ok('plan', '-generate-config-out=generated.tf');
  expect(stdout).toContain('2 to import, 0 to add, 1 to change, 0 to destroy');
  expect(stdout).toMatch(/recovery_window_in_days += 30 -> 7/);
});
