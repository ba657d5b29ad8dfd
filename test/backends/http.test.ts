import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { text } from 'node:stream/consumers';
import { certificate } from '../support/certificate';
import { useGitLab } from '../support/gitlab';
import { rootAt, SECRET } from '../support/place';
import { listen } from '../support/servers';
import { tunnelTo } from '../support/tunnel';
import { expectNoSecret, holdsForATeam } from './week';

const gitlab = useGitLab();
const bare = (address: string) => ({ type: 'http', settings: { address, retry_max: 0 }, env: {} });

holdsForATeam(gitlab.place, { hasWorkspaces: false });

test('a lock, write or unlock whose answer was lost is a success', async () => {
  const lost = new Set(['POST /lost/lock', 'POST /lost', 'DELETE /lost/lock']);
  gitlab.losesAnswerTo = ({ method, url }) => lost.delete(`${method} ${url!.split('?')[0]}`);
  await rootAt(gitlab.place('lost')).apply();
  expect([lost.size, gitlab.locks.has('lost')]).toEqual([0, false]);
  expect(gitlab.states.get('lost')).toContain('terraform_data');
});

test('a refused read, and a write that a redirect would turn into a read, are errors', async () => {
  expect(await rootAt(gitlab.place(), { password: 'wrong' }).refuses('init')).toContain('status 401');
  const moved = createServer(({ url }, response) =>
    (url === '/old' ? response.writeHead(301, { location: '/new' }) : response.writeHead(204)).end(),
  );
  const p = rootAt(bare(`http://127.0.0.1:${await listen(moved)}/old`));
  expect(await p.refuses('apply', '-auto-approve')).toMatch(/nothing was changed.*status 301/);
});

test('a server may print the state in its own way, and a login in a sensitive address stays off the disk', async () => {
  let state = '';
  const server = createServer(async (request, response) => {
    const { authorization, 'x-team': team } = request.headers;
    if (authorization !== `Basic ${btoa(`ci:${SECRET}`)}` || team !== 'a') return response.writeHead(401).end();
    if (request.method === 'PUT') state = JSON.stringify(JSON.parse(await text(request)));
    response.end(state);
  });
  const address = `http://ci:${SECRET}@127.0.0.1:${await listen(server)}/state?token=${SECRET}`;
  const p = rootAt(
    bare('${var.address}'),
    { update_method: 'PUT', headers: { 'X-Team': 'a' } },
    { TF_VAR_address: address },
  );
  p.write('variables.tf', 'variable "address" { sensitive = true }');
  await p.apply();
  await p.expectQuiet();
  p.remove('backend.tf');
  expect(await p.refuses('init', '-force-copy')).toContain('its query was not recorded');
  expectNoSecret(p);
});

test('both sides can prove who they are by certificate', async () => {
  const { key, cert } = certificate();
  const port = await listen(createTlsServer({ key, cert, ca: cert, requestCert: true }, gitlab.serve));
  const place = gitlab.place('tls', `https://127.0.0.1:${port}`);
  const own = { TF_HTTP_CLIENT_CERTIFICATE_PEM: cert, TF_HTTP_CLIENT_PRIVATE_KEY_PEM: key };
  expect(await rootAt(place, {}, own).refuses('init')).toContain('self-signed');
  await rootAt(place, { client_ca_certificate_pem: cert }, own).ok('init');
  await rootAt(place, { skip_cert_verification: true }, own).ok('init');
});

test('SSL_CERT_FILE is trusted for a proxy too, and a client certificate reaches the server behind it', async () => {
  const { key, cert, certFile } = certificate('state.test');
  const port = await listen(createTlsServer({ key, cert, ca: cert, requestCert: true }, gitlab.serve));
  const place = gitlab.place('tunnel', 'https://state.test');
  const HTTPS_PROXY = await tunnelTo(port, { key, cert });
  const env = { HTTPS_PROXY, TF_HTTP_CLIENT_CERTIFICATE_PEM: cert, TF_HTTP_CLIENT_PRIVATE_KEY_PEM: key };
  expect(await rootAt(place, {}, env).refuses('init')).toContain('self-signed');
  await rootAt(place, {}, { ...env, SSL_CERT_FILE: certFile }).ok('init');
});

test('a bad variable is named, and never quoted', async () => {
  const p = rootAt({ ...bare(''), env: { TF_HTTP_ADDRESS: `ftp://${SECRET}`, TF_HTTP_RETRY_WAIT_MAX: 'long' } });
  expect(await p.refuses('init')).toMatch(/TF_HTTP_RETRY_WAIT_MAX[^]*comes from TF_HTTP_ADDRESS/);
  expect(p.printed).not.toContain(SECRET);
});

test('a -backend-config for a text stays text, however it starts, and one for a map is an expression', async () => {
  const seen = new Set<string>();
  const server = createServer(({ headers }, response) => {
    seen.add(`${atob(headers.authorization!.slice('Basic '.length))} ${headers['x-team']}`);
    response.writeHead(404).end();
  });
  const p = rootAt(bare(`http://127.0.0.1:${await listen(server)}/state`));
  const settings = ['username=[ci', 'password={"a":"${b}"}', 'headers={ X-Team = "a" }'];
  await p.ok('init', ...settings.map((each) => `-backend-config=${each}`));
  await p.ok('plan');
  expect([...seen]).toEqual(['[ci:{"a":"${b}"} a']);
});
