// Commands run in this process, whose own folder and environment are decoys. Only the Workdir leads to the project.
import { chmodSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Output } from '../src/cli/output';
import { parseCommandLine } from '../src/cli/program';
import { runCommand } from '../src/cli/run';
import { PLATFORM } from '../src/install/plugins/installed';
import { lambdaPackage } from './aws/cases';
import { lambdaWith } from './aws/configuration';
import { useAws } from './support/aws';
import { requiring } from './support/blocks';
import { commitAll } from './support/git';
import { project, type Project } from './support/project';
import { USER, startLibraryHost } from './support/ssh';

const aws = useAws();
const [decoy, start] = [project(), process.cwd()];
Object.assign(process.env, { HOME: decoy.folder, TF_VAR_a: 'decoy', TF_DATA_DIR: 'decoy', TF_WORKSPACE: 'decoy' });

let printed = '';
jest.spyOn(Output.prototype, 'write').mockImplementation((text) => void (printed += text));
// A command's listeners are meant to end with its process.
for (const each of [process, process.stdout, process.stderr] as any[]) jest.spyOn(each, 'on').mockReturnThis();
beforeAll(() => process.chdir(decoy.folder));
afterAll(() => (jest.restoreAllMocks(), process.chdir(start)));

/** Each test may change neither the decoy folder nor the environment. */
let environment: object;
beforeEach(() => void ([printed, environment] = ['', { ...process.env }]));
afterEach(() => expect([readdirSync(decoy.folder), { ...process.env }]).toEqual([[], environment]));

const away = (files: Parameters<typeof project>[0], env = {}) =>
  project(files, {
    HOME: 'home',
    XDG_CACHE_HOME: undefined,
    TF_DATA_DIR: undefined,
    TF_WORKSPACE: undefined,
    WORD: 'ours',
    ...env,
  });

async function run(p: Project, ...words: string[]) {
  return runCommand((await parseCommandLine(words))!, p.workdir);
}

async function ok(p: Project, ...words: string[]) {
  if ((await run(p, ...words)) !== 0) throw new Error(printed);
}

async function apply(p: Project, state = 'terraform.tfstate') {
  await ok(p, 'apply', '-auto-approve');
  return JSON.parse(p.read(state)).outputs.result?.value;
}

const child = (source: string) => `module "child" { source = "${source}" }\n`;
const result = (...expressions: string[]) => `output "result" { value = [${expressions.join(', ')}] }\n`;

test('variables, modules, file functions and paths come from the Workdir', async () => {
  const p = away(
    {
      'main.tf':
        'variable "a" {}\nvariable "b" {}\n' +
        child('./child') +
        result('var.a', 'var.b', 'module.child.result', 'path.cwd', 'abspath("x")', 'file("~/note")'),
      'terraform.tfvars': 'b = "tfvars"',
      'home/note': 'at home',
      'child/text': '${file("child/inner")}',
      'child/inner': 'inner',
      'child/main.tf': result(
        'path.module',
        'templatefile("${path.module}/text", {})',
        'fileexists("child/text")',
        'fileset(path.module, "t*")',
        'filemd5("child/inner") == md5("inner")',
      ),
    },
    { TF_VAR_a: 'given' },
  );
  const ofChild = ['child', 'inner', true, ['text'], true];
  expect(await apply(p)).toEqual(['given', 'tfvars', ofChild, p.folder, p.path('x'), 'at home']);
  await ok(p, 'fmt', '-recursive');
  await ok(p, 'plan', '-out=plan', '-var-file=terraform.tfvars');
  await ok(p, 'apply', 'plan');
});

test('the local, archive, external and template providers and local-exec work in it', async () => {
  const p = away({
    'in/a': 'text',
    'main.tf': `
      resource "local_file" "copy" {\n source = "in/a"\n filename = "out/a"\n}
      data "local_file" "a" { filename = "in/a" }
      data "archive_file" "a" {\n type = "zip"\n source_dir = "in"\n output_path = "out/a.zip"\n}
      data "external" "a" {\n working_dir = "in"\n program = ["sh", "-c", "printf '{\\"a\\": \\"%s\\"}' $(cat a)$WORD"]\n}
      data "template_file" "a" { template = "$\${file(\\"in/a\\")}" }
      resource "terraform_data" "a" {\n provisioner "local-exec" { command = "printf $WORD > ran" }\n}
      ${result('data.local_file.a.content', 'data.external.a.result.a', 'data.template_file.a.rendered')}`,
  });
  expect(await apply(p)).toEqual(['text', 'textours', 'text']);
  expect([p.read('out/a'), p.exists('out/a.zip'), p.read('ran')]).toEqual(['text', true, 'ours']);
  await ok(p, 'plan', '-detailed-exitcode');
  p.edit('main.tf', /"copy"([^]*?)"out\/a"/, '"renamed"$1"${path.cwd}/out/a"');
  await apply(p);
  expect(p.exists('out/a')).toBe(true);
  await ok(p, 'destroy', '-auto-approve');
  expect(p.exists('out/a')).toBe(false);
});

test.each([
  ['resource "local_file" "a" {\n source = "gone"\n filename = "a"\n}', "open 'gone'"],
  ['data "archive_file" "a" {\n type = "zip"\n source_file = "gone"\n output_path = "a"\n}', '\ngone cannot be read'],
])('a failure names a path as it was written (%#)', async (text, message) => {
  const p = away({ 'main.tf': text });
  expect(await run(p, 'apply', '-auto-approve')).toBe(1);
  expect(printed).toContain(message);
  expect(printed).not.toContain(p.folder);
});

test('workspaces, backend records, other states and a rescued state are kept in it', async () => {
  const p = away(
    { 'main.tf': `terraform {\n backend "local" {}\n}\n${result('terraform.workspace')}`, given: 'path = "kept"' },
    { TF_DATA_DIR: 'data' },
  );
  await ok(p, 'init', '-backend-config=given');
  expect(await apply(p, 'kept')).toEqual(['default']);
  await ok(p, 'workspace', 'new', 'other');
  expect(p.read('data/environment')).toBe('other');
  const state = 'terraform.tfstate.d/other/terraform.tfstate';
  p.write(
    'more.tf',
    `data "terraform_remote_state" "a" {\n backend = "local"\n config = { path = "kept" }\n}
     resource "terraform_data" "a" {\n provisioner "local-exec" { command = "cp ${state}.journal seen; echo >> ${state}" }\n}`,
  );
  expect(await run(p, 'apply', '-auto-approve')).toBe(1);
  expect(printed).toContain(`\n${state} could not be written`);
  expect([p.exists('seen'), p.read('errored.tfstate')]).toEqual([true, expect.stringContaining('"default"')]);
});

test('of two runs in one process, one is locked out, even once the state file is gone', async () => {
  const wait = 'rm terraform.tfstate; touch held; until [ -e go ]; do sleep 0.05; done';
  const p = away({
    'main.tf': `resource "terraform_data" "a" {\n provisioner "local-exec" { command = "${wait}" }\n}`,
  });
  const first = run(p, 'apply', '-auto-approve');
  await p.waitFor('held');
  const second = await run(p, 'plan');
  p.write('go', '');
  await first;
  expect([second, printed]).toEqual([1, expect.stringContaining('The state is locked')]);
  await ok(p, 'plan');
});

test('git, a mirror, the lock file and a provider binary use its folder and environment', async () => {
  const repository = project({ 'main.tf': result('path.module') });
  commitAll(repository);
  const binary = `mirror/example.com/test/demo/1.0.0/${PLATFORM}/terraform-provider-demo`;
  const p = away(
    {
      'main.tf':
        requiring('demo', 'example.com/test/demo') +
        child('git::file:///only/by/the/settings') +
        `resource "demo_thing" "a" { name = "a" }\n${result('module.child.result')}`,
      rc: 'provider_installation {\n filesystem_mirror { path = "mirror" }\n}',
      [binary]: `#!/bin/sh\nprintf $WORD > ran\nexec "${process.execPath}" "${join(__dirname, 'support/plugin-v6.js')}"`,
    },
    {
      TF_CLI_CONFIG_FILE: 'rc',
      GIT_CONFIG_COUNT: '1',
      GIT_CONFIG_KEY_0: `url.file://${repository.folder}.insteadOf`,
      GIT_CONFIG_VALUE_0: 'file:///only/by/the/settings',
    },
  );
  chmodSync(p.path(binary), 0o755);
  await ok(p, 'init');
  expect(await apply(p)).toEqual([['.terraform/modules/child']]);
  expect([p.read('ran'), p.exists('.terraform.lock.hcl'), p.exists('home/.cache/tsiac')]).toEqual(['ours', true, true]);
});

test('the remote provisioners read and remember in it', async () => {
  const [{ port }, target] = [await startLibraryHost({ password: 'made-up' }), project()];
  const p = away({
    'home/sent': 'text',
    script: `cp ${target.path('sent')} ${target.path('copy')}`,
    'main.tf': `resource "terraform_data" "a" {
      connection {\n host = "127.0.0.1"\n port = ${port}\n user = "${USER}"\n password = "made-up"\n}
      provisioner "file" {\n source = "~/sent"\n destination = "${target.folder}"\n}
      provisioner "remote-exec" { script = "script" }
    }`,
  });
  await apply(p);
  expect([target.read('copy'), p.exists('.terraform/tsiac/known_hosts')]).toEqual(['text', true]);
});

test("AWS's files, credential_process and a function's package are found in it", async () => {
  const p = away(
    {
      'main.tf': lambdaWith('').replace(/source_code_hash = .*/, ''),
      'app.zip': lambdaPackage('first'),
      config: '[profile ours]\nregion = eu-west-1',
      'home/.aws/credentials': '[ours]\ncredential_process = cat $WORD.json',
      'ours.json': '{"Version": 1, "AccessKeyId": "test", "SecretAccessKey": "test"}',
    },
    {
      ...aws.env,
      AWS_PROFILE: 'ours',
      AWS_CONFIG_FILE: 'config',
      ...{ AWS_SHARED_CREDENTIALS_FILE: undefined, AWS_ACCESS_KEY_ID: undefined, AWS_REGION: undefined },
    },
  );
  await apply(p);
  p.write('app.zip', lambdaPackage('next'));
  expect(await run(p, 'plan', '-detailed-exitcode')).toBe(2);
});
