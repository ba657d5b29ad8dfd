import { split } from 'shlex';
import { GATE, terraformData } from './support/blocks';
import { project } from './support/project';
import { until } from './support/waiting';

const failing = (when = 'create') => `provisioner "local-exec" {\n when = ${when}\n command = "test -e mended"\n}`;
const summaryIn = (output: string) => output.slice(output.lastIndexOf('\nThe apply ') + 1);
const commandIn = (output: string) => output.trimEnd().split('\n').at(-1)!.trim();
const CHAIN =
  terraformData('a') +
  terraformData('b', `input = terraform_data.a.id\n${failing()}`) +
  terraformData('c', 'count = 12\n input = terraform_data.b.id');

test('a failed apply ends with what finished, what failed and what was not tried', async () => {
  const p = project({ 'main.tf': CHAIN });
  const { stderr } = await p.expectExit(1, 'apply', '-auto-approve');
  const untried = Array.from({ length: 10 }, (_, index) => `  create   terraform_data.c[${index}]\n`).join('');
  expect(summaryIn(stderr)).toBe(`The apply stopped: 1 finished, 1 failed, 12 not tried.

Finished:
  create   terraform_data.a

Failed:
  create   terraform_data.b

Not tried:
${untried}  … and 2 more

See to the errors above. Then run this:
    tsiac apply -auto-approve
`);
  const { stdout } = await p.expectExit(1, 'apply', '-auto-approve', '-json');
  const last = JSON.parse(stdout.trimEnd().split('\n').at(-1)!);
  expect(last).toMatchObject({
    type: 'apply_stopped',
    finished: [{ addr: 'terraform_data.b', action: 'delete' }],
    failed: [{ addr: 'terraform_data.b', action: 'create' }],
    next_command: 'tsiac apply -auto-approve -json',
  });
  expect(last.not_tried).toHaveLength(12);
});

test('the next command keeps the flags, but for secrets and a -replace that is done', async () => {
  const variables = 'variable "note" {}\nvariable "token" { sensitive = true }\nvariable "password" {}\n';
  const a = terraformData('a', 'input = sensitive(var.password)');
  const p = project({
    'sub/main.tf': variables + CHAIN.replace(terraformData('a'), a),
    'sub/mended': '',
    'sub/my.tfvars': '',
  });
  const flags = [
    '-var',
    "note=it's $(x) `y`",
    '-var-file=my.tfvars',
    '-var=token=t',
    '-var=password=hunter2',
    '-lock=false',
  ];
  await p.ok('-chdir=sub', 'apply', '-auto-approve', ...flags);
  p.remove('sub/mended');
  const replaces = ['a', 'b', 'c[0]'].map((name) => `-replace=terraform_data.${name}`);
  const { stderr } = await p.expectExit(1, '-chdir=sub', 'apply', '-auto-approve', ...flags, ...replaces);
  expect(stderr).toContain('with <value> filled in');
  expect(split(commandIn(stderr))).toEqual([
    ...['tsiac', '-chdir=sub', 'apply', '-auto-approve', "-var=note=it's $(x) `y`", '-var-file=my.tfvars'],
    ...['-var=token=<value>', '-var=password=<value>', '-lock=false', ...replaces.slice(1)],
  ]);
});

test('the summary covers all rounds, and names the blocks that still wait', async () => {
  const waiting = (name: string, on: string, body = '') =>
    terraformData(name, `count = length(terraform_data.${on}.id) > 0 ? 1 : 0\n${body}`);
  const p = project({ 'main.tf': terraformData('a') + waiting('b', 'a', failing()) + waiting('c', 'b[0]') });
  expect(summaryIn(await p.refuses('apply', '-auto-approve'))).toMatch(
    /Finished:\n {2}create +terraform_data.a\n\nFailed:\n {2}create +terraform_data.b\[0\]\n\nNot tried:\n {2}plan +terraform_data.c\n/,
  );
});

test('a destroy and a saved plan each get their own next command, and an apply that never began gets none', async () => {
  const p = project({
    'main.tf': terraformData('a') + terraformData('b', `input = terraform_data.a.id\n${failing('destroy')}`),
  });
  expect(await p.refuses('apply', '-input=false')).not.toContain('not tried');
  await p.apply();
  expect(summaryIn(await p.refuses('destroy', '-auto-approve'))).toMatch(
    /Failed:\n {2}destroy +terraform_data.b\n\nNot tried:\n {2}destroy +terraform_data.a\n[^]*tsiac destroy -auto-approve\n$/,
  );
  await p.ok('plan', '-destroy', '-out=my plan');
  expect(commandIn(await p.refuses('apply', '-auto-approve', 'my plan'))).toBe("tsiac plan -out='my plan' -destroy");
});

test('an interrupted apply says how to go on', async () => {
  const p = project({ 'main.tf': terraformData('a', GATE) + terraformData('b', 'input = terraform_data.a.id') });
  const { child, result } = p.start('apply', '-auto-approve');
  await p.waitFor('waiting');
  child.kill('SIGINT');
  await until(
    () => p.printed.includes('Stopping'),
    () => p.printed,
  );
  p.write('release', '');
  expect(summaryIn((await result).stderr)).toMatch(
    /^The apply was interrupted: [^]*Not tried:\n {2}create +terraform_data.b\n[^]*run this:\n +tsiac apply -auto-approve\n$/,
  );
});
