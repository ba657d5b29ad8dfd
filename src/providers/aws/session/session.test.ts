// The real KMS client against a server that answers as each test tells it to.
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { CreateKeyCommand, DescribeKeyCommand, EncryptCommand } from '@aws-sdk/client-kms';
import { project } from '../../../../test/support/project';
import { listen } from '../../../../test/support/servers';
import { kms } from '../kms/service';
import { Workdir } from '../../../workdir';
import { openSession, type SessionSettings } from './session';

const environment = { ...process.env };
let server: Server;
let address: string;
let requests: IncomingMessage[];
let traced: string[];
let answer: (response: ServerResponse, count: number) => unknown;

const succeed = (response: ServerResponse) => response.end('{}');
const refuse = (response: ServerResponse, status: number, __type: string) =>
  response.writeHead(status).end(JSON.stringify({ __type, message: 'as told' }));
const open = (settings: SessionSettings = {}) =>
  openSession(
    { endpoints: [{ kms: `http://${address}` }], ...settings },
    { workdir: new Workdir(__dirname, process.env), trace: (line) => traced.push(line) },
  );
const describeKey = (KeyId = 'a') => new DescribeKeyCommand({ KeyId });

beforeEach(async () => {
  [requests, traced, answer] = [[], [], succeed];
  server = createServer((request, response) => answer(response, requests.push(request.resume())));
  address = `127.0.0.1:${await listen(server)}`;
});

afterEach(() => {
  server.closeAllConnections();
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, environment);
});

test('a create is sent again after throttling, but not after a lost answer', async () => {
  answer = (response, count) =>
    count < 3 ? refuse(response, 400, 'ThrottlingException') : refuse(response, 504, 'GatewayTimeout');
  const sent = (await open()).send(kms, new CreateKeyCommand({}), { once: true });
  await expect(sent).rejects.toThrow(/kms:CreateKey failed[^]*an object may exist/);
  expect(requests).toHaveLength(3);
});

test('a read is sent again after a server error, up to max_retries', async () => {
  answer = (response) => refuse(response, 500, 'KMSInternalException');
  const sent = (await open({ max_retries: 2 })).send(kms, describeKey());
  await expect(sent).rejects.toThrow(/^kms:DescribeKey failed with KMSInternalException: as told$/);
  expect(requests).toHaveLength(3);
});

test('identical reads in flight are made once, and a later one is made anew on the same connection', async () => {
  const { send } = await open();
  await Promise.all([send(kms, describeKey()), send(kms, describeKey())]);
  await send(kms, describeKey());
  expect(requests).toHaveLength(2);
  expect(requests[1].socket).toBe(requests[0].socket);
});

test('at most 40 calls are in flight, and fewer after throttling', async () => {
  const { send } = await open();
  async function mostInFlight() {
    let [now, most] = [0, 0];
    answer = (response) => {
      most = Math.max(most, ++now);
      setTimeout(() => (now--, succeed(response)), 400);
    };
    await Promise.all(Array.from({ length: 50 }, (_, index) => send(kms, describeKey(`key-${index}`))));
    return most;
  }
  const atFirst = await mostInFlight();
  requests = [];
  answer = (response, count) => (count === 1 ? refuse(response, 400, 'ThrottlingException') : succeed(response));
  await send(kms, describeKey());
  expect(atFirst).toBeLessThanOrEqual(40);
  expect(await mostInFlight()).toBeLessThanOrEqual(22);
});

test('an interrupt ends the waiting, but a request that was sent is heard out', async () => {
  const { send } = await open();
  const interrupt = new AbortController();
  answer = (response, count) => {
    interrupt.abort();
    setTimeout(() => (count === 1 ? succeed(response) : refuse(response, 400, 'ThrottlingException')), 20);
  };
  await expect(send(kms, new CreateKeyCommand({}), { signal: interrupt.signal })).resolves.toBeDefined();
  await expect(send(kms, describeKey(), { signal: interrupt.signal })).rejects.toThrow('stopped waiting');
});

test('the trace names each call and holds nothing of its input', async () => {
  await (await open()).send(kms, new EncryptCommand({ KeyId: 'a', Plaintext: Buffer.from('s3cret') }));
  expect(traced).toEqual([expect.stringMatching(/^aws kms:Encrypt: ok in \d+ ms$/)]);
});

test('a named profile gives the region and the credentials, before the keys in the environment', async () => {
  const p = project({ 'keys.json': '{"Version":1,"AccessKeyId":"FROMPROCESS","SecretAccessKey":"made-up"}' });
  p.write('config', `[profile ci]\nregion = us-west-2\ncredential_process = cat ${p.path('keys.json')}\n`);
  process.env.AWS_CONFIG_FILE = p.path('config');
  delete process.env.AWS_REGION;
  await (await open({ profile: 'ci' })).send(kms, describeKey());
  expect(requests[0].headers.authorization).toMatch(/Credential=FROMPROCESS\/\d+\/us-west-2\//);
  await expect(open({ profile: 'other', region: 'eu-west-1' })).rejects.toMatchObject({
    summary: 'No such AWS profile',
  });
});

test('STS has a region of its own, and the kind of endpoint reaches each client that was given none', async () => {
  delete process.env.AWS_ENDPOINT_URL;
  const { send } = await open({ sts_region: 'us-east-2', use_fips_endpoint: true, use_dualstack_endpoint: true });
  const settingsOf = (name: string) =>
    send({ name, notFound: {}, client: (settings) => ({ send: () => settings }) }, describeKey());
  expect(await settingsOf('sts')).toMatchObject({
    region: 'us-east-2',
    useFipsEndpoint: true,
    useDualstackEndpoint: true,
  });
  expect(await settingsOf('kms')).toMatchObject({ useFipsEndpoint: false, useDualstackEndpoint: false });
});
