// init against a provider registry and a network mirror on loopback, which serve the real time provider.
import { createHash } from 'node:crypto';
import { cpSync, readFileSync, readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import * as openpgp from 'openpgp';
import { PLATFORM } from '../src/config/plugins/installed';
import { requiring } from './support/blocks';
import { installed } from './support/installed';
import { project } from './support/project';
import { listen } from './support/servers';
import { zipOf } from './support/zip';

const FILE = `terraform-provider-time_0.14.0_${PLATFORM}.zip`;
const OURS = 'registry.opentofu.org/hashicorp/time';
const THEIRS = 'registry.terraform.io/hashicorp/time';
const sha256 = (bytes: Buffer) => createHash('sha256').update(bytes).digest('hex');

let served: Record<string, unknown>;
let changed: Record<string, unknown>;
let asked: string[];
let origin: string;
let unpacked: string;
const server = createServer(({ url }, response) => {
  asked.push(url!);
  const body = changed[url!] ?? served[url!];
  if (!body) response.writeHead(404).end();
  else response.end(body instanceof Uint8Array ? body : JSON.stringify(body));
});

beforeAll(async () => {
  unpacked = join(installed('provider-binaries'), THEIRS, '0.14.0', PLATFORM);
  const zip = zipOf(...readdirSync(unpacked).map((name) => [name, readFileSync(join(unpacked, name)), 0o100755]));
  const sums = Buffer.from(
    `${'0'.repeat(64)}  terraform-provider-time_0.14.0_plan9_arm.zip\n${sha256(zip)}  ${FILE}\n`,
  );
  const keys = await openpgp.generateKey({ userIDs: [{ name: 'test' }], format: 'object' });
  const message = await openpgp.createMessage({ binary: new Uint8Array(sums) });
  const signature = await openpgp.sign({ message, signingKeys: keys.privateKey, detached: true, format: 'binary' });
  served = {
    '/v1/hashicorp/time/versions': { versions: ['0.9.0', '0.14.0', '1.0.0'].map((version) => ({ version })) },
    [`/v1/hashicorp/time/0.14.0/download/${PLATFORM.replace('_', '/')}`]: {
      filename: FILE,
      download_url: '/zip',
      shasums_url: '/sums',
      shasums_signature_url: '/signature',
      signing_keys: { gpg_public_keys: [{ ascii_armor: keys.publicKey.armor() }] },
    },
    '/zip': zip,
    '/sums': sums,
    '/signature': Buffer.from(signature),
    [`/mirror/${THEIRS}/index.json`]: { versions: { '0.14.0': {} } },
    [`/mirror/${THEIRS}/0.14.0.json`]: { archives: { [PLATFORM]: { url: '/zip', hashes: [`zh:${sha256(zip)}`] } } },
  };
  origin = `http://127.0.0.1:${await listen(server)}`;
});
beforeEach(() => void ([changed, asked] = [{}, []]));

function timeProject(installation = 'direct {}', env = {}) {
  const settings = `host "registry.opentofu.org" {\n services = { "providers.v1" = "${origin}/v1/" }\n}\nprovider_installation {\n ${installation}\n}`;
  const main = `${requiring('time', 'hashicorp/time', '~> 0.9')}resource "time_static" "a" {}`;
  return project({ 'main.tf': main, 'cli.tfrc': settings }, { TF_CLI_CONFIG_FILE: 'cli.tfrc', ...env });
}

test("the newest version that fits is verified and locked beside Terraform's entry, and the state keeps Terraform's address", async () => {
  const p = timeProject();
  const theirs = `# Theirs.\n\nprovider "${THEIRS}" {\n  version = "0.14.0"\n  hashes = [\n    "h1:another+build=",\n  ]\n}\n`;
  p.write('.terraform.lock.hcl', theirs);
  expect((await p.ok('init')).stdout).toMatch(
    /Installing registry.opentofu.org\S+ 0.14.0[^]*Signed by key [\dA-F]{16}[^]*Downloaded [\d.]+ of/,
  );
  const lock = p.read('.terraform.lock.hcl');
  expect(lock).toContain(theirs.replace('# Theirs.\n', ''));
  expect(lock).toMatch(
    new RegExp(
      `^# Theirs.\n\nprovider "${OURS}" {\n.*\n  constraints = "~> 0.9"\n.*\n    "h1:.*\n    "zh:0{64}",\n    "zh:`,
    ),
  );
  await p.apply();
  expect(p.state().resources[0].provider).toBe(`provider["${THEIRS}"]`);
  asked = [];
  await p.ok('init', '-lockfile=readonly');
  expect(asked).toEqual([]);
  p.edit('main.tf', '~> 0.9', '>= 1.0');
  expect(await p.refuses('plan')).toContain('init -upgrade');
});

test.each([
  [
    'a package that its checksums do not list',
    () => ({ '/zip': Buffer.concat([served['/zip'] as Buffer]).fill(1, 10, 11) }),
    'none of the checksums that its source gives',
  ],
  [
    'checksums that the signature does not cover',
    () => ({ '/sums': Buffer.concat([served['/sums'] as Buffer, Buffer.from('\n')]) }),
    'signature',
  ],
])('%s is refused, and nothing is installed', async (_, change, message) => {
  changed = change();
  const p = timeProject();
  expect(await p.refuses('init')).toContain(message);
  expect([p.exists('.terraform.lock.hcl'), p.exists(`.terraform/tsiac/providers/${OURS}/0.14.0/${PLATFORM}`)]).toEqual([
    false,
    false,
  ]);
});

test('a package that the lock file does not know is refused', async () => {
  const p = timeProject();
  p.write('.terraform.lock.hcl', `provider "${OURS}" {\n version = "0.14.0"\n hashes = ["h1:other="]\n}`);
  expect(await p.refuses('init')).toContain('none of the checksums in .terraform.lock.hcl');
});

test('a network mirror comes before the registry, and the plugin cache saves a second download', async () => {
  const env = { TF_PLUGIN_CACHE_DIR: project().folder };
  const [first, second] = [1, 2].map(() =>
    timeProject(`network_mirror { url = "${origin}/mirror/" }\n direct {}`, env),
  );
  await first.ok('init');
  second.write('.terraform.lock.hcl', first.read('.terraform.lock.hcl'));
  await second.ok('init');
  await second.ok('validate');
  expect(asked.filter((url) => !url.startsWith('/mirror'))).toEqual(['/zip']);
});

test('a binary that Terraform has installed is used without init', async () => {
  const p = timeProject();
  cpSync(unpacked, p.path(`.terraform/providers/${THEIRS}/0.14.0/${PLATFORM}`), { recursive: true });
  p.write('.terraform.lock.hcl', `provider "${THEIRS}" { version = "0.14.0" }`);
  expect(await p.changes()).toEqual(['time_static.a:create']);
});

test("the two entries of a provider keep to one version, which Terraform's names", async () => {
  const p = timeProject();
  const entry = (address: string, version: string) => `provider "${address}" { version = "${version}" }\n`;
  cpSync(unpacked, p.path(`.terraform/providers/${THEIRS}/0.9.0/${PLATFORM}`), { recursive: true });
  p.write('.terraform.lock.hcl', entry(THEIRS, '0.9.0'));
  await p.ok('init', '-upgrade');
  expect(p.read('.terraform.lock.hcl')).not.toContain('0.9.0');
  expect((await p.ok('init')).stdout).toContain('0.14.0, which is installed');
  p.write('.terraform.lock.hcl', entry(THEIRS, '0.15.0') + entry(OURS, '0.14.0'));
  expect(await p.refuses('plan')).toContain('tsiac init');
});
