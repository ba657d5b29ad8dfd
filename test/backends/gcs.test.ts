import { createServer } from 'node:https';
import { text } from 'node:stream/consumers';
import { certificate } from '../support/certificate';
import { useGcs } from '../support/gcs';
import { remoteState, rootAt, SECRET } from '../support/place';
import { listen } from '../support/servers';
import { tunnelTo } from '../support/tunnel';
import { expectNoSecret, holdsForATeam } from './week';

const gcs = useGcs();
beforeEach(() => void (gcs.asked.length = 0));

holdsForATeam(gcs.place);

test('a write that comes too soon is sent again, and a lock opens to the ID that Terraform tells', async () => {
  const p = rootAt(gcs.place('/busy//'));
  const generation = await gcs.put('busy/default.tflock', '{"ID": "another"}');
  await p.ok('force-unlock', '-force', generation);
  const statuses = [429, 503];
  gcs.refusal = ({ method, url }) => method === 'POST' && url!.includes('tfstate') && statuses.shift();
  await p.apply();
  expect(statuses).toEqual([]);
});

test("a missing bucket, or an object under another's key, is never an empty state", async () => {
  expect(await rootAt(gcs.place(), { bucket: 'mistyped' }).refuses('init')).toContain('status 404');
  const p = rootAt(gcs.place(), {}, { GOOGLE_ENCRYPTION_KEY: 'key.txt' });
  p.write('key.txt', `${btoa('k'.repeat(32))}\n`);
  await p.apply();
  delete p.env.GOOGLE_ENCRYPTION_KEY;
  expect(await p.refuses('plan')).toContain('status 400');
});

test('a key logs in, a federated identity does, and either can act as another account', async () => {
  const { key, cert, certFile } = certificate('*.google.test');
  const logins: string[] = [];
  const google = createServer({ key, cert }, async (request, response) => {
    if (request.headers.host === 'storage.google.test') return gcs.serve(request, response);
    logins.push(`${request.url} ${request.headers.authorization} ${await text(request)}`);
    const tokens = {
      access_token: 'federated',
      expires_in: 600,
      accessToken: 'borrowed',
      expireTime: '2099-01-01T00:00:00Z',
    };
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(tokens));
  });
  const env = {
    NODE_EXTRA_CA_CERTS: certFile,
    HTTPS_PROXY: await tunnelTo(await listen(google)),
    GOOGLE_CLOUD_UNIVERSE_DOMAIN: 'google.test',
  };
  const p = rootAt({ ...gcs.place(), env }, { impersonate_service_account_delegates: ['via@a.test'] });
  const account = { type: 'service_account', client_email: 'ci@a.test', private_key: key };
  p.write('.config/gcloud/application_default_credentials.json', JSON.stringify(account));
  await p.ok('init');
  expect(atob(gcs.asked[0].split('.').at(-2)!)).toContain('ci@a.test');

  p.write('oidc', SECRET);
  const exchange = { audience: 'pool', subject_token_type: 'jwt', token_url: 'https://sts.google.test/v1/token' };
  const federated = { type: 'external_account', ...exchange, credential_source: { file: p.path('oidc') } };
  Object.assign(p.env, {
    GOOGLE_CREDENTIALS: JSON.stringify(federated),
    GOOGLE_IMPERSONATE_SERVICE_ACCOUNT: 'deploy@a.test',
  });
  await p.ok('init');
  expect(logins.join('\n')).toMatch(
    /subject_token=made-up.*\n.*deploy@a.test:generateAccessToken Bearer federated .*Accounts\/via@/,
  );
  expect(gcs.asked.at(-1)).toContain('Bearer borrowed');

  p.env.GOOGLE_CREDENTIALS = `{"private_key": ${SECRET}`;
  expect(await p.refuses('init')).toContain('must be a key in JSON');
  expectNoSecret(p);
});

test('a login in the endpoint is never shown', async () => {
  const p = rootAt(gcs.place(), { storage_custom_endpoint: gcs.origin.replace('//', `//me:${SECRET}@`) });
  expect(await p.refuses('plan')).toContain(`at ${gcs.origin}`);
  expect(p.printed).not.toContain(SECRET);
});

test('a remote state that is not there yet gives its defaults and a warning, but a missing bucket is an error', async () => {
  const place = gcs.place();
  const p = rootAt(place);
  const reading = remoteState(place).replace('config =', 'defaults = { zone = "a" }\n$&');
  p.write('backend.tf', '');
  p.write('main.tf', `${reading}output "zone" { value = data.terraform_remote_state.it.outputs.zone }`);
  expect((await p.ok('plan')).output).toMatch(/^(?=[^]*Remote state not found)[^]*zone = "a"/);
  p.edit('main.tf', gcs.bucket, 'mistyped');
  expect(await p.refuses('plan')).toContain('Cannot read the state');
});
