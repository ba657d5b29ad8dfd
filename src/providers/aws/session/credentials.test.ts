// Which account signs a call, and where the call goes. One server stands for STS, single sign-on, a container and KMS.
import { createHash } from 'node:crypto';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { DescribeKeyCommand } from '@aws-sdk/client-kms';
import { project } from '../../../../test/support/project';
import { listen } from '../../../../test/support/servers';
import { elasticsearch } from '../elasticsearch/service';
import { kms } from '../kms/service';
import { logs } from '../logs/service';
import { Workdir, type Env } from '../../../workdir';
import { endpointsFrom } from './endpoints';

import { loadProfiles } from './profiles';
import type { ClientSettings } from './service';
import { openSession, type SessionSettings } from './session';

let url: string;
let seen: { path: string; key: string | undefined; form: URLSearchParams; agent: string }[];

/** The key of a role is the role's name. */
const server = createServer(async (request, response) => {
  const { url: path = '', headers } = request;
  const form = new URLSearchParams(await text(request));
  seen.push({
    path,
    form,
    key: /Credential=(\w+)/.exec(headers.authorization ?? '')?.[1],
    agent: headers['user-agent']!,
  });
  const [action, role] = [form.get('Action'), form.get('RoleArn')];
  const later = new Date(Date.now() + 3_600_000);
  if (role === 'denied')
    return response.writeHead(403).end('<ErrorResponse><Error><Code>AccessDenied</Code></Error></ErrorResponse>');
  if (action) {
    const keys = `<AccessKeyId>${role}</AccessKeyId><SecretAccessKey>made-up</SecretAccessKey>`;
    return response.end(
      `<${action}Response><${action}Result><Credentials>${keys}</Credentials></${action}Result></${action}Response>`,
    );
  }
  const roleCredentials = { accessKeyId: 'sso', secretAccessKey: 'made-up', sessionToken: 't', expiration: +later };
  const ofContainer = { AccessKeyId: 'container', SecretAccessKey: 'made-up', Token: 't', Expiration: later };
  return response.end(JSON.stringify(path === '/container' ? ofContainer : { roleCredentials }));
});
beforeAll(async () => void (url = `http://127.0.0.1:${await listen(server)}`));

const keys = (name: string) => `aws_access_key_id = ${name}\naws_secret_access_key = made-up`;
const home = project({
  token: 'made-up-token\n',
  '.aws/credentials': `[default]\n${keys('default')}\n[prod]\n${keys('prod')}\n[self]\n${keys('self')}`,
  later: `[prod]\n${keys('later')}`,
  'process.json': '{"Version": 1, "AccessKeyId": "process", "SecretAccessKey": "made-up"}',
});
home.write(
  '.aws/config',
  Object.entries({
    chained: 'role_arn = second\nsource_profile = first',
    first: 'role_arn = first\nsource_profile = prod\nexternal_id = outer\nduration_seconds = 1800',
    self: 'role_arn = own\nsource_profile = self',
    web: `role_arn = webprofile\nweb_identity_token_file = ${home.path('token')}`,
    environment: 'role_arn = fromenv\ncredential_source = Environment',
    process: `credential_process = cat ${home.path('process.json')}`,
    plain: 'region = eu-west-1',
    circle: 'role_arn = a\nsource_profile = circle',
    orphan: 'role_arn = a\nsource_profile = gone',
    roleless: 'source_profile = prod',
    mfa: 'role_arn = a\nsource_profile = prod\nmfa_serial = device',
    half: 'aws_access_key_id = half',
    fips: 'use_fips_endpoint = true',
    local: 'endpoint_url = http://127.0.0.1:1\nservices = own',
  })
    .map(([name, lines]) => `[profile ${name}]\n${lines}\n`)
    .join('') + '[services own]\ncloudwatch_logs =\n  endpoint_url = http://127.0.0.1:2\n',
);
home.write('broken', '[default]\ncredential_process = exit 1\n');
home.write(
  'sign-on',
  '[profile deploy]\nrole_arn = deploy\nsource_profile = person\n' +
    '[profile person]\nsso_session = work\nsso_account_id = 1\nsso_role_name = Admin\n' +
    '[sso-session work]\nsso_region = eu-west-1\nsso_start_url = https://start.localhost\n',
);

const BASE = { HOME: home.folder, AWS_REGION: 'eu-west-1', AWS_EC2_METADATA_DISABLED: 'true' };
const KEYS = { AWS_ACCESS_KEY_ID: 'env', AWS_SECRET_ACCESS_KEY: 'made-up' };
const WEB = { AWS_WEB_IDENTITY_TOKEN_FILE: home.path('token'), AWS_ROLE_ARN: 'web' };
const OWN = { access_key: 'block', secret_key: 'made-up' };

function open(settings: SessionSettings, env: Env) {
  seen = [];
  const always = { ...BASE, AWS_ENDPOINT_URL: url, AWS_CONTAINER_CREDENTIALS_FULL_URI: `${url}/container` };
  return openSession(settings, { workdir: new Workdir(home.folder, { ...always, ...env }), trace: () => undefined });
}

/** The key that signed each call, in order, with `-` for a call that was not signed. */
async function signers(settings: SessionSettings, env: Env = {}) {
  await (await open(settings, env)).send(kms, new DescribeKeyCommand({ KeyId: 'a' }));
  return seen.map(({ key = '-' }) => key).join(' ');
}

test.each<[string, SessionSettings, Env, string]>([
  [
    'keys in the block come first',
    { ...OWN, profile: 'prod', assume_role_with_web_identity: {} },
    { ...KEYS, ...WEB },
    'block',
  ],
  [
    "then the block's web identity",
    { assume_role_with_web_identity: { role_arn: 'own' }, profile: 'prod' },
    { ...KEYS, ...WEB },
    '- own',
  ],
  ["then the block's profile", { profile: 'prod' }, { ...KEYS, ...WEB }, 'prod'],
  ['then keys in the environment', {}, { ...KEYS, ...WEB, AWS_PROFILE: 'prod' }, 'env'],
  ['also by their older names', {}, { AWS_ACCESS_KEY: 'old', AWS_SECRET_KEY: 'made-up' }, 'old'],
  ['then a web identity in the environment', {}, { ...WEB, AWS_PROFILE: 'prod' }, '- web'],
  ['then AWS_PROFILE', {}, { AWS_PROFILE: 'prod', AWS_DEFAULT_PROFILE: 'process' }, 'prod'],
  ['then AWS_DEFAULT_PROFILE', {}, { AWS_DEFAULT_PROFILE: 'process' }, 'process'],
  ['then the default profile', {}, {}, 'default'],
  ["then the container's role", { profile: 'plain' }, {}, '- container'],
  [
    'a token may be in the environment',
    { assume_role_with_web_identity: { role_arn: 'own' } },
    { TF_AWS_WEB_IDENTITY_TOKEN: 't' },
    '- own',
  ],
  [
    'profiles chain, and the roles of the block follow',
    { profile: 'chained', assume_role: [{ role_arn: 'last' }] },
    {},
    'prod first second last',
  ],
  ['a profile may be its own source', { profile: 'self' }, {}, 'self own'],
  ['a profile may have a web identity', { profile: 'web' }, {}, '- webprofile'],
  ["a profile's role may start from the environment", { profile: 'environment' }, KEYS, 'env fromenv'],
  [
    'paths are expanded, and the later file wins',
    { profile: 'prod', shared_credentials_files: ['~/.aws/credentials', '${AT}/later'] },
    { AT: home.folder },
    'later',
  ],
])('%s', async (_, settings, env, expected) => {
  expect(await signers(settings, env)).toBe(expected);
});

test.each<[SessionSettings, Env, RegExp]>([
  [{}, { ...WEB, AWS_ROLE_ARN: 'denied' }, /AssumeRoleWithWebIdentity failed with AccessDenied/],
  [{}, { ...WEB, AWS_WEB_IDENTITY_TOKEN_FILE: home.path('none') }, /token file cannot be read/],
  [{}, { ...WEB, AWS_ROLE_ARN: '' }, /needs role_arn/],
  [
    { shared_config_files: ['~/broken'], shared_credentials_files: ['~/none'] },
    {},
    /credential_process of the profile "default" failed/,
  ],
  [{}, { ...KEYS, AWS_PROFILE: 'gone' }, /"gone" is not in/],
  [{}, { AWS_DEFAULT_PROFILE: 'gone' }, /"gone" is not in/],
  [{ profile: 'orphan' }, {}, /"gone" is not in/],
  [{ profile: 'circle' }, {}, /in a circle/],
  [{ profile: 'roleless' }, {}, /needs role_arn/],
  [{ profile: 'mfa' }, {}, /MFA code/],
  [{ profile: 'half' }, {}, /needs both/],
  [{ profile: 'environment' }, {}, /environment, which has none/],
  [{ access_key: 'block', secret_key: '' }, KEYS, /may be empty/],
  [{ assume_role: [{ role_arn: 'a' }, {}] }, KEYS, /Give each assume_role a role_arn/],
  [{}, { ...KEYS, AWS_MAX_ATTEMPTS: 'many' }, /whole number/],
  [{}, { ...KEYS, AWS_CA_BUNDLE: home.path('token') }, /no PEM certificate/],
])('a source that fails is an error, and no other is tried: %j %j', async (settings, env, message) => {
  await expect(signers(settings, env)).rejects.toThrow(message);
  expect(seen.filter(({ form }) => !form.has('Action'))).toEqual([]);
});

test("a profile's role is asked for at the block's endpoint, with the profile's terms", async () => {
  await signers({ profile: 'first', endpoints: [{ sts: `${url}/own` }] }, { TF_APPEND_USER_AGENT: 'ci/7' });
  expect(seen[0]).toMatchObject({ path: '/own/', agent: expect.stringMatching(/ ci\/7$/) });
  expect(Object.fromEntries(seen[0]!.form)).toMatchObject({ ExternalId: 'outer', DurationSeconds: '1800' });
});

test("a role's source may use single sign-on, in a file that the block names", async () => {
  const token = { accessToken: 'made-up', expiresAt: new Date(Date.now() + 3_600_000) };
  home.write(`.aws/sso/cache/${createHash('sha1').update('work').digest('hex')}.json`, JSON.stringify(token));
  // The SDK finds its cache of tokens by itself.
  const replaced = jest.replaceProperty(process, 'env', { ...process.env, HOME: home.folder });
  const settings = { profile: 'deploy', shared_config_files: ['~/sign-on'], endpoints: [{ sso: `${url}/sso` }] };
  expect(await signers(settings).finally(() => replaced.restore())).toBe('- sso deploy');
  expect(seen[0]!.path).toMatch(/^\/sso\/federation/);
});

test.each<[SessionSettings, Env]>([
  [{ profile: 'fips' }, {}],
  [{}, { AWS_USE_FIPS_ENDPOINT: 'TRUE' }],
])('FIPS is asked for by %j %j, and yields to an endpoint', async (settings, env) => {
  const { send } = await open({ ...settings, ...OWN }, { ...env, AWS_ENDPOINT_URL: '', AWS_ENDPOINT_URL_KMS: url });
  const settingsOf = (name: string) =>
    send({ name, notFound: {}, client: (given) => ({ send: () => given }) }, new DescribeKeyCommand({ KeyId: 'a' }));
  expect(await settingsOf('sts')).toMatchObject({ useFipsEndpoint: true, endpoint: undefined });
  expect(await settingsOf('kms')).toMatchObject({ useFipsEndpoint: false, endpoint: url });
});

test('an endpoint comes from the block, the environment, then the profile', async () => {
  const find = async (service: { name: string }, env: Env, given = {}) =>
    endpointsFrom(
      given,
      await loadProfiles({ profile: 'local' }, new Workdir(home.folder, { ...BASE, ...env })),
      env,
    )(service);
  const sts = { name: 'sts' };
  const older = { AWS_ENDPOINT_URL: 'all', AWS_STS_ENDPOINT: 'oldest', TF_AWS_STS_ENDPOINT: 'older' };
  expect(await find(sts, { ...older, AWS_ENDPOINT_URL_STS: 'own' }, { sts: 'block' })).toBe('https://block');
  expect(await find(sts, { ...older, AWS_ENDPOINT_URL_STS: 'own' })).toBe('https://own');
  expect(await find(sts, older)).toBe('https://older');
  expect(await find(logs, older)).toBe('https://all');
  expect(await find(logs, {})).toBe('http://127.0.0.1:2');
  expect(await find(sts, {})).toBe('http://127.0.0.1:1');
  expect(await find(sts, { AWS_IGNORE_CONFIGURED_ENDPOINT_URLS: 'true' })).toBeUndefined();
});

test.each([logs, elasticsearch, kms])('$name has the name that the SDK gives it', (service) => {
  const { config } = service.client({ region: 'eu-west-1' } as ClientSettings) as unknown as {
    config: { serviceId: string };
  };
  expect(service.sdkName ?? service.name).toBe(config.serviceId.toLowerCase().replace(/ /g, '_'));
});
