// The commands beside plan and apply: console, graph, providers, refresh, validate, version and get.
import { readdirSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { isUnfinished } from '../src/cli/console-lines';
import { renderDot, renderMermaid } from '../src/render/graph';
import { commitAll } from './support/git';
import { project } from './support/project';
import { onTerminal } from './support/terminal';

const FILES = {
  'main.tf': `
    terraform {
      required_providers {
        random = { source = "hashicorp/random", version = ">= 3.0" }
      }
    }
    variable "name" {}
    variable "token" {
      default   = "very-secret-token"
      sensitive = true
    }
    resource "terraform_data" "first" { input = { size = 2, token = var.token } }
    resource "local_file" "note" {
      filename = "note.txt"
      content  = "hello"
    }
    module "app" {
      source = "./app"
      size   = terraform_data.first.output.size
    }`,
  'app/main.tf': `
    variable "size" {}
    resource "terraform_data" "second" {
      count = 2
      input = var.size
    }
    output "sizes" { value = terraform_data.second[*].output }`,
};

describe('on an applied configuration', () => {
  const p = project(FILES);
  const ask = (text: string) => p.answer(text, 'console');
  beforeAll(() => p.apply('-var=name=a'));

  test('the console reads the state, joins lines, and leaves a missing variable unknown', async () => {
    const { stdout } = await ask('1\n\n[\n  sum(module.app.sizes), # both\n  var.name,\n]\nexit\n2\n');
    expect(stdout).toBe('[\n  4,\n  (known after apply),\n]\n');
  });

  test('the console prints no secret, and an error ends a pipe', async () => {
    const shown = await ask('[terraform_data.first.output, upper(var.token)]');
    expect(shown.stdout).toContain('"token" = (sensitive value)');
    const failed = await ask('tonumber(var.token)\n1\n');
    expect(failed).toMatchObject({ code: 1, stdout: '' });
    expect(shown.output + failed.output).not.toContain('very-secret');
  });

  test('a script can read what jsonencode gives in the console', async () => {
    const { stdout } = await ask('jsonencode(["home/$${aws:username}", "%%{a}", format("$%s", "$${b}")])\n');
    expect(JSON.parse(JSON.parse(stdout))).toEqual(['home/${aws:username}', '%{a}', '$${b}']);
  });

  test('the console tells types', async () => {
    expect((await ask('type(tolist([{ a = 1 }]))\n')).stdout).toBe('list(object({\n    a: number,\n}))\n');
  });

  test('on a terminal the console holds no lock, outlives an error, completes names and recalls lines', async () => {
    const terminal = onTerminal(p, 'console');
    await terminal.waitFor('> ');
    await p.expectQuiet('-var=name=a');
    const dialogue = [
      ['nope\r', 'Invalid reference'],
      ['local_file.note.filen', 'filen'],
      ['\t', 'ame'],
      ['\r', '"note.txt"'],
      ['\x1b[A\r', '"note.txt"'],
    ];
    for (const [keys, awaited] of dialogue) {
      terminal.type(keys);
      await terminal.waitFor(awaited);
    }
    terminal.type('exit\r');
    await terminal.ended;
    expect(terminal.printed.match(/Error:|"note.txt"/g)).toEqual(['Error:', '"note.txt"', '"note.txt"']);
  });

  test('the graph follows values through modules, and labels the actions of a plan', async () => {
    expect((await p.ok('graph')).stdout).toContain('"module.app.terraform_data.second" -> "terraform_data.first";');
    await p.ok('plan', '-var=name=a', '-replace=local_file.note', '-out=saved');
    const { stdout } = await p.ok('graph', '-format=mermaid', '-plan=saved');
    expect(stdout).toMatch(/^flowchart RL\n {2}n0\["local_file.note<br>replace"\]\n[^]*n1 --> n2\n {2}style n0 fill/);
  });

  test('with -plan the console has the planned values, and modules lists the calls', async () => {
    const text = '[terraform_data.first.input.size, terraform_data.first.output]';
    p.write('override.tf', 'resource "terraform_data" "first" { input = { size = 3 } }');
    expect((await p.answer(text, 'console', '-plan', '-var=name=a')).stdout).toMatch(/^\[\n {2}3,\n/);
    p.remove('override.tf');
    expect((await p.ok('modules')).stdout).toContain('└── "app"[./app]\n');
    expect(JSON.parse((await p.ok('modules', '-json')).stdout).modules).toEqual([
      { key: 'app', source: './app', version: '' },
    ]);
  });

  test('providers lists what each module and the state need, and their schemas', async () => {
    expect((await p.ok('providers')).stdout).toMatch(
      /├── provider\[\S+\/random\] >= 3.0\n[^]*└── module.app\n {4}└── provider\[\S+\/terraform\]\n[^]*state:\n\n.*local/,
    );
    const { provider_schemas: schemas } = JSON.parse((await p.ok('providers', 'schema', '-json')).stdout);
    expect(Object.keys(schemas).map((source) => source.split('/')[2])).toEqual(['local', 'random', 'terraform']);
    expect(schemas['terraform.io/builtin/terraform'].resource_schemas.terraform_data.block.attributes.input).toEqual({
      type: 'dynamic',
      description_kind: 'plain',
      optional: true,
    });
  });

  test('refresh records what is gone without asking, and creates nothing', async () => {
    p.remove('note.txt');
    await p.ok('refresh', '-var=name=a', '-input=false');
    expect(p.read('terraform.tfstate')).not.toContain('local_file');
    expect(p.exists('note.txt')).toBe(false);
  });
});

test('an expression is unfinished only if more lines could complete it', () => {
  const unfinished = ['[1,\n', 'f(\n', '{\na = 1\n', '<<E\nx\n', '1 +\n', '"${\n', '/* a\n'];
  const others = ['1\n', '1 2\n', '"a\n', '[1}\n', '<<E\nx\nE\n', '{a =\n'];
  expect([...unfinished, ...others].filter(isUnfinished)).toEqual(unfinished);
});

test('a name in a graph stays text', () => {
  const dependencies = new Map([['a"]\\<b>._c_', []]]);
  expect(renderDot(dependencies, undefined)).toContain('[label="a\\"]\\\\<b>._c_"]');
  expect(renderMermaid(dependencies, undefined)).toContain('n0["a#34;#93;#92;#60;b#62;.#95;c#95;"]');
});

test('validate -json gives places and masked lines, for bad syntax too', async () => {
  const p = project({
    'main.tf': '# é\nresource "local_sensitive_file" "a" {\n  filename = "a"\n  content = "hunter2-${var.no}"\n}\n',
  });
  const { stdout, stderr } = await p.expectExit(1, 'validate', '-json');
  expect(JSON.parse(stdout)).toMatchObject({
    valid: false,
    error_count: 1,
    diagnostics: [
      { range: { filename: 'main.tf', start: { line: 4, column: 24, byte: 83 } }, snippet: { start_line: 4 } },
    ],
  });
  expect(stdout + stderr).not.toContain('hunter2');
  p.write('main.tf', 'a = ');
  expect(JSON.parse((await p.expectExit(1, 'validate', '-json')).stdout).valid).toBe(false);
});

test('version -json tells the version of the language, and get sets up no backend', async () => {
  const p = project({ 'main.tf': 'terraform {\n  backend "s3" {}\n}\n' });
  expect(JSON.parse((await p.ok('version', '-json')).stdout).terraform_version).toMatch(/^1\.15\./);
  await p.ok('get', '-update');
  expect(p.exists('.terraform/terraform.tfstate')).toBe(false);
});

test('graph -draw-cycles marks the edges of a cycle, on which -type alone fails', async () => {
  const p = project({ 'main.tf': 'locals {\n a = local.b\n b = local.a\n c = local.a\n}' });
  expect(await p.refuses('graph', '-type=plan')).toContain('Cycle');
  for (const type of ['plan', 'plan-destroy']) {
    const { stdout } = await p.ok('graph', `-type=${type}`, '-draw-cycles');
    expect(stdout).toContain('"local.a" -> "local.b" [color=red');
    expect(stdout).toContain('"local.c" -> "local.a";');
  }
});

test('graph -type=plan-destroy leads from a resource to what is deleted before it', async () => {
  const p = project({
    'main.tf': `resource "terraform_data" "a" {}
      data "local_file" "between" { filename = terraform_data.a.id }
      locals { content = data.local_file.between.content }
      resource "terraform_data" "b" { input = local.content }`,
  });
  const { stdout } = await p.ok('graph', '-type=plan-destroy', '-format=mermaid');
  expect(stdout).toBe('flowchart RL\n  n0["terraform_data.a"]\n  n1["terraform_data.b"]\n  n0 --> n1\n');
});

test('metadata functions gives fixed and repeated parameters, and the result', async () => {
  const { function_signatures: all } = JSON.parse((await project().ok('metadata', 'functions', '-json')).stdout);
  expect(all['core::format']).toMatchObject({
    return_type: 'string',
    parameters: [{ name: 'format', type: 'string' }],
    variadic_parameter: { name: 'args', type: 'dynamic', is_nullable: true },
  });
  const parameters = Object.values<any>(all).flatMap((each) => [each.parameters ?? [], each.variadic_parameter ?? []]);
  expect(parameters.flat().filter(({ name }) => !name)).toEqual([]);
  expect([all.try.return_type, all.tonumber.return_type]).toEqual(['dynamic', 'number']);
});

test('init -from-module refuses an example whose call of ../ would now lead elsewhere', async () => {
  const origin = project({ 'example/main.tf': 'module "m" { source = "../" }', 'main.tf': '' });
  commitAll(origin);
  const p = project({ 'unrelated.tf': '', 'new/x': '' });
  p.remove('new/x');
  const flag = `-from-module=git::${pathToFileURL(origin.folder)}//example`;
  expect(await p.refuses('-chdir=new', 'init', flag)).toMatch(/outside the copy[^]*main.tf line 1/);
});

test('init -from-module fills an empty folder from a repository, and -json tells of it in events', async () => {
  const origin = project({ 'app/main.tf': 'module "m" { source = "./m" }', 'app/m/main.tf': '', 'other.tf': '' });
  commitAll(origin);
  const [p, flag] = [project(), `-from-module=git::${pathToFileURL(origin.folder)}//app`];
  const events = (await p.ok('init', '-json', flag)).stdout.trim().split('\n');
  expect(events.map((line) => JSON.parse(line).type)).toEqual(['version', 'log', 'init_output']);
  expect(readdirSync(p.folder).sort()).toEqual(['.terraform', 'm', 'main.tf']);
  expect(JSON.parse((await p.refuses('init', '-json', flag)).split('\n')[1]).diagnostic.summary).toContain('not empty');
});
