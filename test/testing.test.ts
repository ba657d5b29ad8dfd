import { chmodSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { PLATFORM } from '../src/install/plugins/installed';
import { commitAll } from './support/git';
import { fixture, type Project, project } from './support/project';
import { until } from './support/waiting';

const FILE = 'tests/main.tftest.hcl';
const assert = (condition: string, message = 'It does not hold.') =>
  `assert {\n condition = ${condition}\n error_message = "${message}"\n}`;
const block = (head: string, ...lines: string[]) => `${head} {\n${lines.join('\n')}\n}\n`;
const run = (name: string, ...lines: string[]) => block(`run "${name}"`, ...lines);
const condition = (kind: string, text: string) => block(kind, `condition = ${text}`, 'error_message = "Refused."');
const PLAN = 'command = plan';

const suite = (main: string, tests: string[], others: Record<string, string> = {}) =>
  project({ 'main.tf': main, [FILE]: tests.join('\n'), ...others });

const eventsIn = (text: string) =>
  text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

/** Each run with its status, and the errors. */
async function outcome(p: Project, ...args: string[]) {
  const events = eventsIn((await p.run('test', '-json', ...args)).stdout);
  return events.flatMap(({ test_run: each, diagnostic }) =>
    each?.status ? `${each.run} ${each.status}` : diagnostic?.severity === 'error' ? diagnostic.summary : [],
  );
}

const leftFolders = (p: Project) => readdirSync(p.path('.terraform/tsiac/tests'));

describe('runs', () => {
  test('share a state by module or key, and take variables from all sources in order', async () => {
    const names = ['run', 'file', 'folder', 'flag', 'earlier'];
    const p = suite(
      `${names.map((name) => `variable "${name}" { default = "" }`).join('\n')}
       resource "terraform_data" "a" {}
       output "id" { value = terraform_data.a.id }
       output "all" { value = join(" ", [${names.map((name) => `var.${name}`).join()}]) }`,
      [
        block('variable "size"', 'type = number'),
        block('variables', 'run = "file"', 'file = "${upper("file")}${var.size + 1}"'),
        run('helper', 'module { source = "./tests/setup" }'),
        run(
          'first',
          block('variables', 'run = var.extra[0]', 'earlier = run.helper.place'),
          assert('output.all == "run FILE3 folder flag tests/setup"'),
        ),
        run('same', PLAN, assert('output.id == run.first.id')),
        run('apart', 'state_key = "other"', assert('output.id != run.first.id')),
        run('replaced', 'plan_options { replace = [terraform_data.a] }', assert('output.id != run.first.id')),
      ],
      {
        'tests/setup/main.tf': 'output "place" { value = path.root }',
        'tests/terraform.tfvars': 'file = "no"\nfolder = "folder"',
      },
    );
    const flags = ['folder=no', 'flag=flag', 'size=2', 'extra=["run"]', 'unused=1'].map((each) => `-var=${each}`);
    expect(await outcome(p, ...flags)).toEqual(
      ['helper', 'first', 'same', 'apart', 'replaced'].map((name) => `${name} pass`),
    );
    expect([p.exists('terraform.tfstate'), leftFolders(p)]).toEqual([false, []]);
  });

  test('go on after a false assertion, stop after an error, and are reported in JUnit', async () => {
    const p = suite('resource "terraform_data" "a" { input = 2 }', [
      run(
        'unknown_later',
        'state_key = "x"',
        assert('terraform_data.a.output + 1 == 4', 'Not <4> & \\u0007.\\r\\nMore.'),
      ),
      run('unknown', PLAN, assert('terraform_data.a.id != ""')),
      run('never'),
    ]);
    const output = await p.refuses('test', '-junit-xml=report.xml');
    expect(output).toContain('Not <4> & \\u0007.\nMore.\n  terraform_data.a.output + 1 is 3');
    expect(output).toContain('Failure! 0 passed, 2 failed, 1 skipped.');
    const xml = p.read('report.xml');
    expect(xml).toContain('tests="3" skipped="1" failures="1" errors="1"');
    expect(xml).toContain('<failure message="Not &#60;4&#62; &#38; \\u0007.">');
    expect(xml).toContain('<error message="Unknown condition">');
  });

  test('expect failures of variables, resources, outputs and checks', async () => {
    const main = [
      block('variable "n"', condition('validation', 'var.n != 1')),
      block(
        'resource "terraform_data" "a"',
        'count = 2',
        'input = var.n',
        block('lifecycle', condition('postcondition', 'self.output != 2 || count.index == 0')),
      ),
      block('output "o"', 'value = 0', condition('precondition', 'var.n != 3')),
      block('check "c"', condition('assert', 'var.n != 4')),
    ].join('');
    const expecting = (name: string, n: number, target: string, command = PLAN) =>
      run(name, command, `state_key = "${name}"`, `variables { n = ${n} }`, `expect_failures = [${target}]`);
    const p = suite(
      main,
      [
        expecting('variable', 1, 'var.n'),
        expecting('instance', 2, 'terraform_data.a[1]', ''),
        expecting('output', 3, 'output.o'),
        expecting('check', 4, 'check.c', ''),
        expecting('missing', 5, 'var.n', ''),
        expecting('unexpected', 4, ''),
      ],
      { 'tests/too_early.tftest.hcl': expecting('early', 1, 'var.n', '') },
    );
    expect(await outcome(p)).toEqual([
      ...['variable pass', 'instance pass', 'output pass', 'check pass'],
      ...['missing fail', 'Missing expected failure', 'unexpected error', 'Check "c" failed'],
      ...['early error', 'Invalid value for var.n'],
    ]);
  });

  test('share the state of a helper, however its folder is spelt', async () => {
    const p = suite(
      '',
      [
        run('first', 'module { source = "./setup" }'),
        run('same', 'module { source = "./tests/../setup/" }', assert('output.id == run.first.id')),
      ],
      { 'setup/main.tf': 'resource "terraform_data" "a" {}\noutput "id" { value = terraform_data.a.id }' },
    );
    expect(await outcome(p)).toEqual(['first pass', 'same pass']);
  });

  test('may assert on the object whose postcondition fails as expected', async () => {
    const failing = (name: string) =>
      block(
        `resource "terraform_data" "${name}"`,
        'input = 2',
        block('lifecycle', condition('postcondition', `self.${name} != 2`)),
      );
    const expecting = (name: string, command: string) => [
      run(name, command, `expect_failures = [terraform_data.${name}]`, assert(`terraform_data.${name}.${name} == 2`)),
    ];
    expect(await outcome(suite(failing('input'), expecting('input', PLAN)))).toEqual(['input pass']);
    expect(await outcome(suite(failing('output'), expecting('output', '')))).toEqual(['output pass']);
  });

  test("judge a check's data source by what the apply has left", async () => {
    const main = [
      'variable "text" { default = "a" }\nvariable "seen" { default = "made" }\n',
      block('resource "local_file" "f"', 'filename = "made"', 'content = var.text'),
      block(
        'check "c"',
        'data "local_file" "f" { filename = var.seen }',
        condition('assert', 'data.local_file.f.content == var.text'),
      ),
    ].join('');
    const missing = 'variables { seen = "missing" }';
    const p = suite(main, [
      run('created'),
      run('changed', 'variables { text = "b" }'),
      run('expected', missing, 'expect_failures = [check.c]'),
      run('unread', missing),
    ]);
    expect(await outcome(p)).toEqual([
      'created pass',
      'changed pass',
      'expected pass',
      'unread error',
      'Unreadable file',
    ]);
  });

  test('have short warnings under -compact-warnings', async () => {
    const p = suite('', [run('stray', PLAN, 'variables { nobody = 1 }')]);
    expect((await p.ok('test', '-compact-warnings')).stderr).toContain(`- Value for an undeclared variable at ${FILE}`);
  });

  test('overlap if they are parallel', async () => {
    const main = `variable "own" {}\nvariable "other" {}
      resource "terraform_data" "a" {
        provisioner "local-exec" { command = "touch \${var.own}; for i in $(seq 200); do [ -e \${var.other} ] && exit; sleep .05; done; false" }
      }`;
    const meeting = (own: string, other: string) =>
      run(own, `state_key = "${own}"`, block('variables', `own = "${own}"`, `other = "${other}"`));
    const p = suite(main, ['test { parallel = true }', meeting('a', 'b'), meeting('b', 'a')]);
    expect((await outcome(p)).sort()).toEqual(['a pass', 'b pass']);
  });
});

describe('files', () => {
  test('are found by folder, form and filter', async () => {
    const json = {
      run: { json: { command: 'plan', assert: [{ condition: '${output.o == 1}', error_message: 'No.' }] } },
    };
    const p = project({
      'main.tf': 'output "o" { value = 1 }',
      'a.tftest.hcl': run('hidden'),
      'a.tofutest.hcl': run('tofu'),
      'checks/b.tftest.json': JSON.stringify(json),
      [FILE]: run('usual'),
    });
    expect(await outcome(p)).toEqual(['tofu pass', 'usual pass']);
    expect(await outcome(p, '-test-directory=checks', '-filter=./checks/b.tftest.json')).toEqual(['json pass']);
    expect(await p.refuses('test', '-filter=tests/mian.tftest.hcl')).toContain(`Did you mean "${FILE}"?`);
    expect((await p.ok('test', '-test-directory=check')).stderr).toContain('check is not a folder');
    expect(await p.refuses('test', '-test-directory=../x')).toContain('Invalid -test-directory');
  });

  test("may be written in OpenTofu's ways", async () => {
    const repeated = ['alias = "each"', 'for_each = toset(["a", "b"])'];
    const main = `variable "size" { default = 2 }
      variable "twice" {}
      ${block('provider "aws"', ...repeated, 'region = each.key')}
      ${block('resource "aws_sns_topic" "t"', 'for_each = toset(["a"])', 'provider = aws.each[each.key]')}`;
    const p = suite(main, [
      block('mock_provider "aws"', ...repeated),
      'variables { twice = var.size * 2 }',
      run('same', PLAN, assert('var.twice == 4')),
      run('same', assert('aws_sns_topic.t["a"].id != ""')),
    ]);
    expect(await outcome(p)).toEqual(['same pass', 'same (run 2) pass']);
    p.edit(FILE, 'var.twice == 4', 'run.same == {}');
    expect(await outcome(p)).toEqual(['Duplicate block']);
  });

  test('are validated with their helpers, and a fault that all runs share skips them', async () => {
    const p = suite(
      'variable "v" {}',
      ['variables { v = var.nowhere }', run('a'), run('b', 'module { source = "./helper" }')],
      { 'helper/main.tf': 'output "o" { value = local.gone }' },
    );
    expect(await p.refuses('validate')).toContain('local.gone is not declared');
    expect(await outcome(p)).toEqual(['a skip', 'b skip', 'Undeclared reference']);
    p.write(FILE, run('a', 'skip_cleanup = true', 'comand = plan'));
    expect(await p.refuses('validate')).toMatch(/no argument "skip_cleanup"[^]*Did you mean "command"/);
    await p.ok('validate', '-no-tests');
  });

  test('have their helper modules installed by init', async () => {
    const repository = project({ 'main.tf': 'output "o" { value = path.module }' });
    commitAll(repository);
    const key = 'test.tests.main.far';
    const p = suite('', [
      run(
        'far',
        `module { source = "git::file://${repository.folder}" }`,
        assert(`output.o == ".terraform/modules/${key}"`),
      ),
    ]);
    expect(await outcome(p)).toEqual(['far error', 'Module not installed']);
    await p.ok('init');
    expect(await outcome(p)).toEqual(['far pass']);
  });
});

describe('mocks', () => {
  test('and overrides give results in order of precedence, at the time that they are asked to', async () => {
    const override = (target: string, url: string) =>
      block('override_resource', `target = ${target}`, `values = { url = "${url}" }`);
    const p = suite(
      `resource "aws_sqs_queue" "q" {
         count = 3
         name  = "q\${count.index}"
       }
       resource "aws_sns_topic" "t" {}
       data "aws_iam_policy_document" "waits" {
         statement { resources = [aws_sqs_queue.q[0].arn] }
       }
       module "m" { source = "./m" }`,
      [
        block('mock_provider "aws"', 'source = "mocks"', override('aws_sqs_queue.q[1]', 'mock')),
        override('aws_sqs_queue.q[2]', 'file'),
        block('override_module', 'target = module.m', 'outputs = { given = 1 }'),
        run('early', PLAN, assert('aws_sns_topic.t.arn == "EARLY" && module.m == { given = 1, other = null }')),
        run(
          'applied',
          override('aws_sqs_queue.q[2]', 'run'),
          assert('join(" ", aws_sqs_queue.q[*].url) == "type mock run"'),
          assert('length(distinct(aws_sqs_queue.q[*].id)) == 3'),
          assert('aws_sqs_queue.q[0].name == "q0" && length(data.aws_iam_policy_document.waits.json) == 8'),
        ),
        run('late', PLAN, 'state_key = "new"', assert('aws_sqs_queue.q[0].url == "type"')),
      ],
      {
        'mocks/aws.tfmock.hcl':
          block('mock_resource "aws_sqs_queue"', 'defaults = { url = "type", name = "ignored" }') +
          block('mock_resource "aws_sns_topic"', 'override_during = plan', 'defaults = { arn = upper("early") }'),
        'm/main.tf': 'output "given" { value = file("absent-${timestamp()}") }\noutput "other" { value = 2 }',
      },
    );
    expect(await outcome(p)).toEqual(['early pass', 'applied pass', 'late error', 'Unknown condition']);
  });

  test('give their results to a plan in a file that only OpenTofu reads', async () => {
    const main = ['null_resource', 'random_pet', 'terraform_data']
      .map((type) => `resource "${type}" "a" {}\n`)
      .join('');
    const text = [
      'mock_provider "null" {}\n',
      block('mock_provider "random"', 'mock_resource "random_pet" { defaults = { id = "pet" } }'),
      block('override_resource', 'target = terraform_data.a'),
      run(
        'plan',
        PLAN,
        assert('random_pet.a.id == "pet" && length("${null_resource.a.id}${terraform_data.a.id}") == 16'),
      ),
    ].join('');
    const p = project({ 'main.tf': main, 'a.tofutest.hcl': text, 'b.tftest.hcl': text });
    expect(await outcome(p)).toEqual(['plan pass', 'plan error', 'Unknown condition']);
  });

  test('hold for a helper that has another name for the provider', async () => {
    const p = suite(
      block('terraform', 'required_providers { disk = { source = "hashicorp/local" } }'),
      [
        'mock_provider "disk" {}',
        run('helper', 'module { source = "./setup" }', assert('!fileexists(local_file.f.filename)')),
      ],
      {
        'setup/main.tf': `provider "local" {}\n${block('resource "local_file" "f"', 'filename = "made"', 'content = "x"')}`,
      },
    );
    expect(await outcome(p)).toEqual(['helper pass']);
  });

  test('refuse a value of the wrong type, and warn of a target that is not there', async () => {
    const p = fixture('tested');
    p.edit('tests/names.tftest.hcl', '"111122223333" }', '[1] }');
    p.edit('tests/names.tftest.hcl', 'variables {', 'override_resource { target = aws_sqs_queue.job }\nvariables {');
    expect(await p.refuses('test')).toMatch(
      /Did you mean "aws_sqs_queue.jobs"[^]*account_id at tests\/names.tftest.hcl:2 is unsuitable/,
    );
  });

  test('start no binary once its schema is cached, even where only a helper and a test need it', async () => {
    const p = suite(
      '',
      [
        'mock_provider "demo" {}',
        run('a', 'module { source = "./helper" }', 'variables { wanted = 1 }', assert('length(module.m[0].note) == 8')),
      ],
      {
        'helper/main.tf': 'variable "wanted" { default = 0 }\nmodule "m" {\n source = "./m"\n count = var.wanted\n}',
        'helper/m/main.tf': `${block('terraform', block('required_providers', 'demo = { source = "example.com/x/demo" }'))}
        resource "demo_thing" "t" {
          name  = "t"
          rules = [{ port = 1 }]
        }
        output "note" { value = demo_thing.t.rules[0].note }`,
      },
    );
    const binary = `mirror/example.com/x/demo/1.0.0/${PLATFORM}/terraform-provider-demo`;
    p.write(
      binary,
      `#!/bin/sh\ntouch started\nexec "${process.execPath}" "${join(__dirname, 'support/plugin-v6.js')}"\n`,
    );
    chmodSync(p.path(binary), 0o755);
    p.env.XDG_CACHE_HOME = p.path('cache');
    await p.ok('init', '-plugin-dir=mirror');
    await p.ok('test');
    p.remove('started');
    expect([await outcome(p), p.exists('started')]).toEqual([['a pass'], false]);
  });
});

describe('the clean-up', () => {
  const file = (...lines: string[]) =>
    block('resource "local_file" "f"', 'filename = "made"', 'content = "x"', ...lines);
  const exec = (command: string, ...lines: string[]) =>
    block('provisioner "local-exec"', `command = "${command}"`, ...lines);
  const WAITS = block(
    'resource "terraform_data" "slow"',
    'depends_on = [local_file.f]',
    exec('touch waiting; until [ -e go ] || [ ! -e waiting ]; do sleep .05; done'),
  );

  test('destroys the last state first, after a failure and in spite of prevent_destroy', async () => {
    const logs = (name: string) =>
      block('resource "terraform_data" "a"', exec(`echo ${name} >> order`, 'when = destroy'));
    const fails = block(
      'resource "terraform_data" "b"',
      'depends_on = [local_file.f, terraform_data.a]',
      exec('false'),
    );
    const p = suite(
      logs('main') + file('lifecycle { prevent_destroy = true }') + fails,
      [run('setup', 'module { source = "./setup" }'), run('main')],
      { 'setup/main.tf': logs('setup') },
    );
    expect(await p.refuses('test')).toContain('1 passed, 1 failed');
    expect([p.read('order'), p.exists('made'), leftFolders(p)]).toEqual(['main\nsetup\n', false, []]);
  });

  test('follows an interrupt', async () => {
    const p = suite(file() + WAITS, [run('a'), run('b')]);
    const { child, result } = p.start('test');
    await p.waitFor('waiting');
    child.kill('SIGINT');
    await until(
      () => p.printed.includes('Stopping'),
      () => p.printed,
    );
    p.write('go', '');
    expect(await result).toMatchObject({ code: 1, stdout: expect.stringContaining('run "b"... skip') });
    expect([p.exists('made'), leftFolders(p)]).toEqual([false, []]);
  });

  test('of a killed test is done by the next, with the file as it was, and not while that test lives', async () => {
    const p = suite(file() + WAITS, [run('a')]);
    const { child, result } = p.start('test');
    await p.waitFor('waiting');
    p.write(FILE, `mock_provider "local" {}\n${run('a', PLAN)}`);
    await p.ok('test');
    expect(p.exists('made')).toBe(true);
    process.kill(-child.pid!, 'SIGKILL');
    p.write('go', '');
    await result;
    expect((await p.ok('test')).stdout).toContain(`Destroying what an earlier test of ${FILE} has left`);
    expect([p.exists('made'), leftFolders(p)]).toEqual([false, []]);
  });

  test('names what it could not destroy, and keeps that encrypted for another try', async () => {
    const encryption = block(
      'terraform',
      block(
        'encryption',
        'key_provider "pbkdf2" "k" { passphrase = "a passphrase that is long enough" }',
        'method "aes_gcm" "m" { keys = key_provider.pbkdf2.k }',
        'state { method = method.aes_gcm.m }',
      ),
    );
    const p = suite(encryption + file(exec('test -e mended', 'when = destroy')), [run('a')]);
    const events = eventsIn((await p.expectExit(1, 'test', '-json')).stdout);
    expect(events.find(({ test_cleanup: each }) => each).test_cleanup).toEqual({
      failed_resources: [{ instance: 'local_file.f' }],
    });
    expect(events.at(-1).test_summary).toMatchObject({ status: 'error', passed: 1 });
    const folder = `.terraform/tsiac/tests/${leftFolders(p)[0]}`;
    for (const name of ['0.tfstate', 'notes.json']) expect(p.read(`${folder}/${name}`)).toContain('encrypted_data');
    p.write('mended', '');
    p.remove(FILE);
    await p.ok('test');
    expect([p.exists('made'), leftFolders(p)]).toEqual([false, []]);
  });

  test('destroys a real object that a later run overrides or mocks, and leaves alone what an override names', async () => {
    const overriding = 'override_resource { target = local_file.f }';
    const mocking = [
      block('mock_provider "local"', 'alias = "mock"'),
      run('real'),
      run('mocked', 'providers = { local = local.mock }'),
    ];
    const p = suite(file(), [run('real'), run('overridden', overriding)], {
      'tests/mock.tftest.hcl': mocking.join(''),
    });
    expect(await outcome(p, `-filter=${FILE}`)).toEqual(['real pass', 'overridden pass']);
    expect(p.exists('made')).toBe(false);
    expect(await outcome(p, '-filter=tests/mock.tftest.hcl')).toEqual([
      'real pass',
      'mocked error',
      'A mock cannot take over a real object',
    ]);
    expect(p.exists('made')).toBe(false);
    p.write('made', 'x');
    p.write(FILE, overriding + '\n' + run('overridden'));
    await p.ok('test', `-filter=${FILE}`);
    expect(p.read('made')).toBe('x');
  });
});

test('a line with bad syntax is not quoted, since it may set a secret', async () => {
  const p = suite('variable "key" { sensitive = true }', [block('variables', 'key = "made-up-secret" +* 1'), run('a')]);
  expect(await p.refuses('test')).toContain(`${FILE} line 2`);
  expect(p.printed + (await p.run('test', '-json')).output).not.toContain('made-up-secret');
});

test('a broken error_message fails its run, though the assertion holds', async () => {
  const p = suite('output "a" { value = 1 }', [run('a', PLAN, assert('output.a == 1', '${output.b}'))]);
  expect(await outcome(p)).toEqual(expect.arrayContaining(['a error', 'Undeclared reference']));
});

test('no secret is printed, in any form of report', async () => {
  const main = `variable "password" { sensitive = true }
    variable "token" {
      sensitive = true
      type      = string
    }
    resource "aws_ssm_parameter" "p" {
      name  = "p"
      type  = "SecureString"
      value = var.password
    }
    resource "aws_iam_access_key" "k" { user = "u" }
    resource "terraform_data" "copy" {
      for_each = toset(["key"])
      input    = { nested = [var.token] }
    }
    output "password" {
      value     = var.password
      sensitive = true
    }`;
  const assertions = [
    assert('output.password == "guess-SECRET"', 'It is ${var.password}.'),
    assert('terraform_data.copy["key"].input == {}'),
    assert('length(var.token) == 0'),
  ];
  const p = suite(
    main,
    [
      block(
        'mock_provider "aws"',
        block(
          'mock_resource "aws_iam_access_key"',
          'defaults = sensitive({ secret = "mock-SECRET", create_date = "date-SECRET" })',
        ),
      ),
      'variables { password = "file-SECRET" }',
      run('helper', 'module { source = "./helper" }'),
      run('plan', PLAN, ...assertions),
      run('apply', ...assertions, assert('aws_iam_access_key.k == null')),
      run('broken', 'variables { token = ["run-SECRET"] }'),
    ],
    { 'helper/main.tf': 'variable "password" {}\noutput "o" { value = var.password }' },
  );
  const flags = ['test', '-verbose', '-var=token=flag-SECRET', '-junit-xml=report.xml'];
  const [text, json] = [await p.refuses(...flags), await p.refuses(...flags, '-json')];
  expect(text).toContain('1 passed, 3 failed');
  expect(eventsIn(json).find((each) => each.test_plan).test_plan.output_changes.password).toMatchObject({
    after: null,
    after_sensitive: true,
  });
  expect(json).toContain('"test_state"');
  expect(text + json + p.read('report.xml')).not.toContain('SECRET');
});
