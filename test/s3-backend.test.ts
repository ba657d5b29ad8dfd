import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { statSync } from 'node:fs';
import { createServer, request, type IncomingHttpHeaders, type IncomingMessage } from 'node:http';
import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { S3 } from '@aws-sdk/client-s3';
import { useAws } from './support/aws';
import { project } from './support/project';
import { listen } from './support/servers';

/** Answers a request with this error instead. With `arrives`, it takes effect all the same. */
type Refusal = { status: number; code: string; arrives?: boolean };

const aws = useAws();
let frontPort: number;
let s3: S3;
let dynamodb: DynamoDB;
let refusal: (call: string, headers: IncomingHttpHeaders) => Refusal | undefined | false | Promise<undefined>;

const front = createServer(async (incoming, outgoing) => {
  const { method, url, headers } = incoming;
  const refused = await refusal(`${method} ${url!.split('?')[0]}`, headers);
  if (!refused || refused.arrives) {
    const forwarded = incoming.pipe(request(aws.clientSettings.endpoint + url, { method, headers, agent: false }));
    const [answer] = (await once(forwarded, 'response')) as [IncomingMessage];
    if (!refused) return answer.pipe(outgoing.writeHead(answer.statusCode!, answer.headers));
    answer.resume();
  }
  outgoing.writeHead(refused.status).end(`<Error><Code>${refused.code}</Code><Message>refused</Message></Error>`);
});

beforeAll(async () => {
  frontPort = await listen(front);
  s3 = new S3({ ...aws.clientSettings, forcePathStyle: true });
  dynamodb = new DynamoDB(aws.clientSettings);
  await s3.createBucket({ Bucket: 'states' });
  await dynamodb.createTable({
    TableName: 'locks',
    KeySchema: [{ AttributeName: 'LockID', KeyType: 'HASH' }],
    AttributeDefinitions: [{ AttributeName: 'LockID', AttributeType: 'S' }],
    BillingMode: 'PAY_PER_REQUEST',
  });
});
beforeEach(() => void (refusal = () => undefined));

const ONE = 'resource "terraform_data" "one" {}\noutput "workspace" { value = terraform.workspace }';
const DENIED = { status: 403, code: 'AccessDenied' };

const block = (...lines: string[]) => `terraform {\n backend "s3" {\n${lines.join('\n')}\n }\n}`;
const backend = (key: string, ...more: string[]) =>
  block('bucket = "states"', `key = "${key}"`, 'use_path_style = true', 'use_lockfile = true', ...more);
const withFiles = (files: Record<string, string>) =>
  project({ 'main.tf': ONE, ...files }, { ...aws.env, AWS_ENDPOINT_URL_S3: `http://127.0.0.1:${frontPort}` });
const stored = (key: string, ...more: string[]) => withFiles({ 'backend.tf': backend(key, ...more) });

const object = (Key: string) =>
  s3.getObject({ Bucket: 'states', Key }).then(
    ({ Body }) => Body!.transformToString(),
    (error) => (error.name === 'NoSuchKey' ? undefined : Promise.reject(error)),
  );
const putObject = (Key: string, Body: string) => s3.putObject({ Bucket: 'states', Key, Body });
const item = async (S: string) => (await dynamodb.getItem({ TableName: 'locks', Key: { LockID: { S } } })).Item;

test("either of Terraform's locks excludes a run, and the digest is kept and checked", async () => {
  const p = stored('locks', 'dynamodb_table = "locks"');
  await putObject('locks.tflock', '{"ID": "in-s3", "Who": "ann"}');
  expect(await p.refuses('plan')).toMatch(/ann has held[^]*force-unlock in-s3/);
  await p.refuses('force-unlock', '-force', 'another');
  await p.ok('force-unlock', '-force', 'in-s3');
  const Item = { LockID: { S: 'states/locks' }, Info: { S: '{"ID": "in-table"}' } };
  await dynamodb.putItem({ TableName: 'locks', Item });
  expect(await p.refuses('plan')).toContain('force-unlock in-table');
  expect(await object('locks.tflock')).toBeUndefined();
  await p.ok('force-unlock', '-force', 'in-table');
  await p.apply();
  const state = (await object('locks'))!;
  expect((await item('states/locks-md5'))!.Digest.S).toBe(createHash('md5').update(state).digest('hex'));
  await putObject('locks', `${state} `);
  expect(await p.refuses('plan')).toContain('does not match its digest');
  expect(await item('states/locks')).toBeUndefined();
});

test('a lock or write that arrived with no answer, or met a conflict, is a success', async () => {
  const lost = { status: 500, code: 'InternalError', arrives: true };
  const faults: Record<string, Refusal[]> = {
    'PUT /states/resent.tflock': [{ status: 409, code: 'ConditionalRequestConflict' }, lost],
    'PUT /states/resent': [lost],
    'DELETE /states/resent.tflock': [lost],
  };
  refusal = (call) => faults[call]?.shift();
  await stored('resent').apply();
  expect(Object.values(faults).flat()).toEqual([]);
  expect(await object('resent')).toContain('terraform_data');
  expect(await object('resent.tflock')).toBeUndefined();
});

test("another's write is never overwritten, and ours is left in errored.tfstate", async () => {
  const p = stored('raced');
  let writes = 0;
  refusal = (call) =>
    call === 'PUT /states/raced' && ++writes === 2 && putObject('raced', 'theirs').then(() => undefined);
  expect(await p.refuses('apply', '-auto-approve')).toContain('something else has changed it');
  expect(await object('raced')).toBe('theirs');
  expect(p.read('errored.tfstate')).toContain('terraform_data');
});

test('a refused write and a refused unlock are both told, and the state can then be pushed', async () => {
  const keys =
    'key_provider "pbkdf2" "a" { passphrase = "a-made-up-passphrase" }\nmethod "aes_gcm" "a" { keys = key_provider.pbkdf2.a }';
  const p = stored('refused');
  p.env.TF_ENCRYPTION = `${keys}\nstate { method = method.aes_gcm.a }`;
  let writes = 0;
  refusal = (call) => (call.startsWith('DELETE') || (call === 'PUT /states/refused' && ++writes > 1)) && DENIED;
  const output = await p.refuses('apply', '-auto-approve');
  expect(output).toContain('tsiac state push errored.tfstate');
  expect(p.read('errored.tfstate')).not.toContain('terraform_data');
  refusal = () => undefined;
  await p.ok('force-unlock', '-force', /force-unlock (\S+)/.exec(output)![1]);
  await p.ok('state', 'push', 'errored.tfstate');
  p.remove('.terraform');
  await p.expectQuiet();
});

describe('a block that says nothing of locks', () => {
  const silent = (key: string, ...more: string[]) =>
    withFiles({ 'backend.tf': block('bucket = "states"', `key = "${key}"`, 'use_path_style = true', ...more) });
  const UNKNOWN = { status: 501, code: 'NotImplemented' };
  const FAILED = { status: 412, code: 'PreconditionFailed' };
  const hasCondition = (headers: IncomingHttpHeaders) => 'if-match' in headers || 'if-none-match' in headers;

  test('heeds the lock file, unless it turns that off or names a table', async () => {
    await putObject('silent.tflock', '{"ID": "held"}');
    expect(await silent('silent').refuses('plan')).toContain('force-unlock held');
    for (const line of ['use_lockfile = false', 'dynamodb_table = "locks"']) await silent('silent', line).ok('plan');
    await silent('silent').ok('force-unlock', '-force', 'held');
    expect(await object('silent.tflock')).toBeUndefined();
  });

  test.each<[string, boolean, typeof refusal]>([
    ['all-rights', true, () => undefined],
    ['rights-by-key', true, (call) => call.includes('probe') && DENIED],
    ['if-match-never-holds', true, (_, headers) => 'if-match' in headers && FAILED],
    ['no-conditional-delete', true, (call, headers) => call.startsWith('DELETE') && hasCondition(headers) && UNKNOWN],
    ['no-right-to-the-lock', false, (call) => call.endsWith('.tflock') && DENIED],
    ['no-right-to-delete', false, (call) => call.startsWith('DELETE') && DENIED],
    ['no-conditions', false, (_, headers) => hasCondition(headers) && UNKNOWN],
    ['no-condition-holds', false, (_, headers) => hasCondition(headers) && FAILED],
  ])('with %s, applies, is locked (%s) or says not, and leaves no lock', async (key, isLocked, refuses) => {
    let wasLocked = false;
    refusal = (call, headers) =>
      refuses(call, headers) ||
      (call === `PUT /states/${key}` && object(`${key}.tflock`).then((lock) => void (wasLocked = Boolean(lock))));
    const { stderr } = await silent(key).apply();
    expect([wasLocked, stderr.match(/Warning: .*/g)]).toEqual([
      isLocked,
      isLocked ? null : ['Warning: The state is not locked'],
    ]);
    expect(await object(key)).toContain('terraform_data');
    expect(await object(`${key}.tflock`)).toBeUndefined();
  });

  test('differs from one that asks for a lock, which must have it', async () => {
    refusal = (_, headers) => hasCondition(headers) && UNKNOWN;
    expect(await stored('asked').refuses('plan')).toMatch(/Cannot lock the state[^]*use_lockfile/);
  });

  test("keeps another's write, where the store has no conditions", async () => {
    let hasWritten = false;
    refusal = (call, headers) => {
      if (hasCondition(headers)) return UNKNOWN;
      hasWritten ||= call === 'PUT /states/compared';
      return hasWritten && call === 'GET /states/compared' && putObject('compared', 'theirs').then(() => undefined);
    };
    expect(await silent('compared').refuses('apply', '-auto-approve')).toContain('something else has changed it');
    expect(await object('compared')).toBe('theirs');
  });

  test("keeps another's lock and warns, where the store ignores conditions", async () => {
    refusal = (_, headers) => void (delete headers['if-match'] && delete headers['if-none-match']);
    expect((await silent('ignored').ok('plan')).stderr).toContain('The state lock is weak');
    await putObject('ignored.tflock', '{"ID": "held"}');
    expect(await silent('ignored').refuses('plan')).toContain('force-unlock held');
  });
});

test.each([
  [true, 'aws:kms'],
  [false, undefined],
])('kms_key_id with encrypt = %s asks for the encryption %s', async (encrypt, expected) => {
  const asked = new Set();
  refusal = (call, headers) => void (call.startsWith('PUT') && asked.add(headers['x-amz-server-side-encryption']));
  await stored(`kms-${encrypt}`, 'kms_key_id = "made-up"', encrypt ? 'encrypt = true' : '').apply();
  expect([...asked]).toEqual([expected]);
});

test('403 is never an empty state', async () => {
  refusal = (call) => call === 'GET /states/hidden' && DENIED;
  expect(await stored('hidden').refuses('plan')).toMatch(/Cannot read the state[^]*AccessDenied/);
});

test("workspaces have Terraform's keys, and terraform_remote_state reads them", async () => {
  const p = stored('spaces/app', 'workspace_key_prefix = "stages"');
  await putObject('stages/other/unrelated', '{}');
  await p.ok('workspace', 'new', 'staging');
  await p.apply();
  expect(await object('stages/staging/spaces/app')).toContain('terraform_data');
  expect((await p.ok('workspace', 'list')).stdout).toBe('  default\n* staging\n');
  const reader = withFiles({
    'main.tf': `
      data "terraform_remote_state" "app" {
        backend   = "s3"
        workspace = "staging"
        config    = { bucket = "states", key = "spaces/app", workspace_key_prefix = "stages", use_path_style = true }
      }
      output "read" { value = data.terraform_remote_state.app.outputs.workspace }`,
  });
  expect((await reader.apply()).stdout).toContain('read = "staging"');
  await p.ok('workspace', 'select', 'default');
  await p.ok('workspace', 'delete', '-force', 'staging');
  expect(await object('stages/staging/spaces/app')).toBeUndefined();
});

test('local states beside a new backend are refused until all are migrated, and can come back', async () => {
  const p = withFiles({});
  await p.apply();
  await p.ok('workspace', 'new', 'staging');
  await p.apply();
  p.write('backend.tf', backend('moved'));
  expect(await p.refuses('plan')).toContain('init -migrate-state');
  expect(await p.refuses('init', '-migrate-state', '-input=false')).toContain('-force-copy');
  expect((await p.answer('yes\n', 'init', '-migrate-state')).code).toBe(0);
  for (const key of ['moved', 'env:/staging/moved']) expect(await object(key)).toContain('terraform_data');
  expect(p.exists('terraform.tfstate')).toBe(false);
  p.remove('backend.tf');
  expect(await p.refuses('plan')).toContain('s3://states/moved');
  await p.ok('init', '-force-copy');
  await p.expectQuiet();
});

test('-backend-config is recorded privately, and a saved plan stays with its backend', async () => {
  const p = withFiles({
    'backend.tf': `variable "bucket" { default = "states" }\nlocals { bucket = var.bucket }\n${block('bucket = local.bucket')}`,
    'test.tfbackend': 'use_path_style = true\nkey = "overridden"',
  });
  const init = (key: string, ...more: string[]) => [
    'init',
    '-backend-config=test.tfbackend',
    `-backend-config=key=${key}`,
    ...more,
  ];
  expect(await p.refuses('plan')).toContain('needs the argument "key"');
  await p.ok(...init('first'));
  expect(statSync(p.path('.terraform/tsiac/backend.json')).mode & 0o777).toBe(0o600);
  await p.ok('plan', '-out=saved.plan');
  expect(await p.refuses(...init('second'))).toContain('The backend has changed');
  await p.ok(...init('second', '-reconfigure'));
  expect(await p.refuses('apply', 'saved.plan')).toContain('for another backend');
});

test("Terraform's record of its -backend-config is honoured, until the block names another place", async () => {
  const config = { bucket: 'states', key: 'recorded', use_path_style: true, acl: null };
  const p = withFiles({
    'backend.tf': block('bucket = "states"'),
    '.terraform/terraform.tfstate': JSON.stringify({ version: 3, backend: { type: 's3', config, hash: 1 } }),
  });
  await p.apply();
  expect(await object('recorded')).toContain('terraform_data');
  p.write('backend.tf', backend('elsewhere'));
  expect(await p.refuses('plan')).toContain('The backend has changed');
});

test('what the backend does not have is refused by name, and no secret is quoted', async () => {
  const more = [
    'ec2_metadata_service_endpoint_mode = "IPv6"',
    'assume_role = { role = "a" }',
    'secret_key = "hunter2"',
  ];
  const output = await stored('/bad', ...more).refuses('plan');
  for (const part of [
    'implement ec2_metadata_service_endpoint_mode',
    'no argument "role"',
    'needs access_key',
    'with a slash',
  ]) {
    expect(output).toContain(part);
  }
  expect(output).not.toContain('hunter2');
});
