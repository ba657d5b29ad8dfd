import { execFileSync } from 'node:child_process';
import { readdirSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:https';
import { gzipSync } from 'node:zlib';
import { Header } from 'tar';
import { commitAll, git } from './support/git';
import { fixture, project } from './support/project';
import { listen } from './support/servers';
import { zipOf } from './support/zip';

const MODULES = '.terraform/modules';
const moduleSaying = (text) => `output "text" { value = "${text}" }\n`;

function calling(calls: Record<string, string | [string, string]>) {
  const blocks = Object.entries(calls).map(([name, given]) => {
    const [source, version] = [given].flat();
    return `module "${name}" {\n  source = "${source}"\n  ${version ? `version = "${version}"` : ''}\n}\n`;
  });
  const texts = Object.keys(calls).map((name) => `module.${name}.text`);
  return `${blocks.join('')}output "texts" { value = "<\${join(" ", [${texts}])}>" }\n`;
}

function tarOf(...entries) {
  const blocks = entries.flatMap(({ text = '', ...fields }) => {
    const header = new Header({ type: 'File', mode: 0o644, size: text.length, ...fields });
    header.encode();
    return [header.block, Buffer.from(text), Buffer.alloc(-text.length & 511)];
  });
  return gzipSync(Buffer.concat([...blocks, Buffer.alloc(1024)]));
}

describe('git', () => {
  const library = project();
  const source = `git::file://${library.folder}//greeting`;
  function commit(text) {
    library.write('greeting/main.tf', moduleSaying(text));
    return commitAll(library);
  }

  test('a ref is a tag, a commit or a branch, which is kept until -upgrade', async () => {
    const first = commit('one');
    commit('two');
    git(library, 'tag', 'v2');
    commit('three');
    const calls = {
      commit: `${source}?ref=${first}`,
      tag: `${source}?ref=v2&depth=1`,
      branch: `${source}?ref=main`,
      again: `${source}?ref=main`,
      path: library.path('greeting'),
    };
    const app = project({ 'main.tf': calling(calls) });
    expect(await app.refuses('plan')).toContain('tsiac init');
    expect((await app.ok('init')).output.match(/Downloading/g)).toHaveLength(3);
    commit('four');
    await app.ok('init');
    expect((await app.ok('plan')).output).toContain('<one two three three four>');
    app.write('main.tf', calling({ branch: calls.branch }));
    await app.ok('init', '-upgrade');
    expect((await app.ok('plan')).output).toContain('<four>');
    const installed = readdirSync(app.path(MODULES));

    app.edit('main.tf', 'ref=main', 'ref=missing');
    expect(await app.refuses('init')).toContain('missing');
    expect(await app.refuses('plan')).toContain('no longer fits');
    expect(readdirSync(app.path(MODULES))).toEqual(installed);
  });
});

test("Terraform's downloads serve for as long as they fit", async () => {
  const Modules = [
    { Key: '', Source: '', Dir: '.' },
    { Key: 'net', Source: 'registry.terraform.io/acme/net/aws', Version: '1.2.0', Dir: '.terraform/modules/net' },
  ];
  const app = project({
    'main.tf': calling({ net: ['acme/net/aws', '~> 1.0'] }),
    '.terraform/modules/modules.json': JSON.stringify({ Modules }),
    '.terraform/modules/net/main.tf': moduleSaying('theirs'),
  });
  expect((await app.ok('plan')).output).toContain('<theirs>');
  app.edit('main.tf', '~> 1.0', '~> 2.0');
  expect(await app.refuses('plan')).toContain('tsiac init');
});

const recordsOf = (app) => JSON.parse(app.read(`${MODULES}/modules.json`)).Modules;

test('init records every module as Terraform does, and path.module is the recorded folder', async () => {
  const library = project({
    'outer/main.tf':
      'module "in" { source = "../inner" }\noutput "text" { value = "${path.module} ${module.in.text}" }',
    'inner/main.tf': moduleSaying('${path.module}'),
  });
  commitAll(library);
  const [cloned, linked] = [`git::file://${library.folder}//outer`, `${library.folder}//inner`];
  const app = project({ 'main.tf': calling({ cloned, linked }) });
  await app.ok('init');
  expect(recordsOf(app)).toEqual([
    { Key: '', Source: '', Dir: '.' },
    { Key: 'cloned', Source: cloned, Dir: `${MODULES}/cloned/outer` },
    { Key: 'cloned.in', Source: '../inner', Dir: `${MODULES}/cloned/inner` },
    { Key: 'linked', Source: linked, Dir: `${MODULES}/linked/inner` },
  ]);
  expect((await app.ok('plan')).output).toContain(
    `<${MODULES}/cloned/outer ${MODULES}/cloned/inner ${MODULES}/linked/inner>`,
  );
  await app.ok('init', '-upgrade');
  expect(library.exists('inner/main.tf')).toBe(true);
  app.write(`${MODULES}/modules.json`, '{"Modules":[{"Key":"cloned"');
  await app.ok('init');
  expect(recordsOf(app)).toHaveLength(4);
});

test('a module that version 0.1 installed keeps its folder, which init tells Terraform of', async () => {
  const app = fixture('formats/modules');
  await app.expectQuiet();
  await app.ok('init');
  await app.expectQuiet();
  expect(recordsOf(app)[1].Dir).toBe('.terraform/tsiac/modules/net/sub');
  expect(readdirSync(app.path('.terraform/tsiac/modules'))).toEqual(['net']);
});

test('a linked module is where its link leads, for its siblings, for path.module and in a saved plan', async () => {
  const app = project({
    'root/main.tf': calling({ service: './service' }),
    'root/labels/main.tf': moduleSaying('the wrong sibling'),
    'library/service/main.tf':
      'module "l" { source = "../labels" }\noutput "text" { value = "${path.module} ${module.l.text}" }',
    'library/labels/main.tf': moduleSaying('${path.module}'),
  });
  symlinkSync('../library/service', app.path('root/service'));
  await app.ok('-chdir=root', 'plan', '-out=saved');
  app.remove('library');
  expect((await app.ok('-chdir=root', 'apply', 'saved')).output).toContain('<../library/service ../library/labels>');
  expect(await app.refuses('-chdir=root', 'plan')).toContain('Module not found');
});

test('a .tofu file is read in place of the .tf file of its name, and overrides as that would', async () => {
  const resource = (name) => `resource "terraform_data" "${name}" {}\n`;
  const app = project({
    'a.tf': resource('hidden'),
    'a.tofu': `${resource('a')}terraform { required_version = "~> 1.11.0" }`,
    'a.tf.json': '{"resource": {"terraform_data": {"kept": {}}}}',
    'b.tf.json': 'hidden',
    'b.tofu.json': '{"resource": {"terraform_data": {"b": {}}}}',
    'a_override.tofu': 'resource "terraform_data" "a" { for_each = toset([tofu.workspace]) }',
  });
  expect(await app.changes()).toEqual(['a["default"]', 'b', 'kept'].map((name) => `terraform_data.${name}:create`));
  app.write('c.tofu', 'locals {\nc=1\n}\n');
  expect((await app.ok('fmt')).stdout).toContain('c.tofu');
});

describe('over HTTPS', () => {
  const home = project();
  const routes = new Map();
  const env = { NODE_EXTRA_CA_CERTS: home.path('cert.pem'), HOME: home.folder, TF_CLI_CONFIG_FILE: '', no_proxy: '*' };
  let host: string;

  beforeAll(async () => {
    const request =
      'req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
    execFileSync('openssl', request.split(' '), { cwd: home.folder, stdio: 'ignore' });
    const keys = { key: home.read('key.pem'), cert: home.read('cert.pem') };
    const server = createServer(keys, ({ url, headers: { authorization } }, response) => {
      const { status = 200, headers, body, needs } = routes.get(url) ?? { status: 404 };
      if (needs !== authorization) response.writeHead(401).end();
      else response.writeHead(status, headers).end(body);
    });
    host = `127.0.0.1:${await listen(server)}`;
  });

  test('a registry gives the newest version that fits, and its token goes to no download', async () => {
    const needs = 'Bearer made-up-token';
    const versions = ['1.9.0', '1.10.0', '1.11.0-rc1', '2.0.0'].map((version) => ({ version }));
    routes
      .set('/.well-known/terraform.json', { needs, body: '{"modules.v1": "/api/"}' })
      .set('/api/acme/net/aws/versions', { needs, body: JSON.stringify({ modules: [{ versions }] }) })
      .set('/api/acme/net/aws/1.10.0/download', {
        needs,
        status: 204,
        headers: { 'x-terraform-get': '/one//*?archive=tar.gz' },
      })
      .set('/api/acme/net/aws/2.0.0/download', { needs, body: JSON.stringify({ location: `https://${host}/two.zip` }) })
      .set('/one', { body: tarOf({ path: 'net-1.10/inner/main.tf', text: moduleSaying('1.10') }) })
      .set('/two.zip', { body: zipOf(['main.tf', moduleSaying('2.0')]) });
    const calls = {
      discovered: [`${host}/acme/net/aws//inner`, '~> 1.0'],
      configured: 'my-modules.invalid/acme/net/aws',
    };
    const app = project({ 'main.tf': calling(calls) }, env);
    home.write(
      '.terraformrc',
      `host "my-modules.invalid" {\n  services = { "modules.v1" = "https://${host}/api" }\n}\n`,
    );
    expect(await app.refuses('init')).toContain('Check the credentials');

    home.write(
      '.terraform.d/credentials.tfrc.json',
      JSON.stringify({ credentials: { [host]: { token: 'made-up-token' } } }),
    );
    app.env.TF_TOKEN_my__modules_invalid = 'made-up-token';
    await app.ok('init');
    expect((await app.ok('plan')).output).toContain('<1.10 2.0>');
    app.edit('main.tf', '~> 1.0', '>= 3');
    expect(await app.refuses('init')).toContain('None of the 4 versions');
    expect(app.printed).not.toContain('made-up-token');
  });

  test('a page redirects to an archive, and credentials in a URL are sent but never printed', async () => {
    const needs = `Basic ${btoa('me:made-up-password')}`;
    routes
      .set('/page?terraform-get=1', { needs, headers: { 'x-terraform-get': './moved.tgz' } })
      .set('/moved.tgz', { needs, body: tarOf({ path: 'main.tf', text: moduleSaying('moved') }) });
    const site = `https://me:made-up-password@${host}`;
    const app = project({ 'main.tf': calling({ paged: `${site}/page` }) }, env);
    await app.ok('init');
    expect((await app.ok('plan')).output).toContain('<moved>');
    expect(app.read(`${MODULES}/modules.json`)).not.toContain('made-up');
    app.write('main.tf', calling({ zip: `${site}/absent.zip?key=made-up-key`, git: `git::${site}/absent.git` }));
    expect((await app.refuses('init')).match(/Module download failed/g)).toHaveLength(2);
    expect(app.printed).not.toContain('made-up');
  });

  test('an archive cannot write or link outside its folder', async () => {
    const outside = project();
    const upward = `${'../'.repeat(12)}${outside.folder.slice(1)}`;
    const link = (path, linkpath) => ({ path, linkpath, type: 'SymbolicLink' });
    const archives = {
      'up.tgz': tarOf({ path: `${upward}/file` }),
      'absolute.tgz': tarOf({ path: outside.path('file') }),
      'through.tgz': tarOf(link('link', upward), { path: 'link/file' }),
      'chain.tgz': tarOf(link('here', '.'), link('up', 'here/..')),
      'up.zip': zipOf([`${upward}/file`, '']),
      'through.zip': zipOf(['link', outside.folder, 0o120777], ['link/file', '']),
      'link.zip': zipOf(['link', outside.folder, 0o120777]),
      'page.zip': '<html>',
      'page.tgz': '<html>',
    };
    for (const [name, body] of Object.entries(archives)) routes.set(`/${name}`, { body });
    const calls = Object.keys(archives).map((name) => [name.replace('.', '_'), `https://${host}/${name}`]);
    const app = project({ 'main.tf': calling(Object.fromEntries(calls)) }, env);
    expect((await app.refuses('init')).match(/cannot\s+be\s+unpacked/g)).toHaveLength(calls.length);
    expect([...readdirSync(outside.folder), ...readdirSync(app.path(MODULES))]).toEqual([]);
  });
});
