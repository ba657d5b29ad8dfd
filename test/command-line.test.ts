// Flags, help and completion.
import { execFileSync } from 'node:child_process';
import { COMMANDS } from '../src/cli/catalogue';
import { parseCommandLine } from '../src/cli/program';
import { project } from './support/project';

test('-chdir and TF_CLI_ARGS work', async () => {
  const p = project(
    { 'in here/main.tf': 'variable "a" {}\noutput "a" { value = var.a }' },
    { TF_CLI_ARGS_apply: "-auto-approve -var 'a=b c'" },
  );
  await p.ok('-chdir=in here', 'apply');
  expect((await p.ok('-chdir=in here', 'output')).stdout).toBe('a = "b c"\n');
});

test('-compact-warnings gives a line for each kind of warning, and an unknown flag is refused by name', async () => {
  const p = project({ 'main.tf': 'locals {}\n', 'terraform.tfvars': 'a = 1\nb = 2\n' });
  const { stderr } = await p.ok('plan', '-compact-warnings', '-no-color', '-input=false', '-lock-timeout=1m');
  expect(stderr).toContain('- Value for an undeclared variable at terraform.tfvars:1 (and 1 more)\n');
  expect(await p.refuses('plan', '-stat=other')).toContain("-stat'");
  expect(await p.refuses('plan', '-refresh=some')).toContain('-refresh takes only true, false or affected');
});

test('what CI scripts pass to init and validate works, and what tsiac lacks is refused by name', async () => {
  const p = project({ 'main.tf': 'locals {}\n' });
  await p.ok('init', '-input=false', '-lockfile=readonly');
  await p.ok('validate', '-no-tests', '-no-color');
  expect(await p.refuses('init', '-ignore-remote-version')).toContain('no -ignore-remote-version flag');
});

test('bash completes commands, subcommands and flags', async () => {
  const { stdout: script } = await project().ok('completion', 'bash');
  const lines = ['pl', '-chdir = plan state sh', 'fmt -check -rec', 'providers s', 'apply sav'];
  const tries = lines.map(
    (line) => `COMP_WORDS=(tsiac ${line}); COMP_CWORD=${line.split(' ').length}; _tsiac; echo "\${COMPREPLY[*]}"`,
  );
  const offered = execFileSync('bash', ['-c', script + tries.join('\n')], { encoding: 'utf8' });
  expect(offered).toBe('plan\nshow\n-recursive\nschema\n\n');
});

test.each(COMMANDS)('the help of $name has an example, which that command accepts', async (spec) => {
  const write = jest.spyOn(console, 'log').mockImplementation(() => undefined);
  await expect(parseCommandLine([...spec.name.split(' '), '--help'])).rejects.toMatchObject({ exitCode: 0 });
  const help = write.mock.calls.join('\n');
  write.mockRestore();
  const [, example] = /\nExample:\n {2}tsiac ([^>\n]+)/.exec(help)!;
  expect((await parseCommandLine(example.trim().split(' ')))?.spec).toBe(spec);
});

test.each(['login', 'state identities'])("Terraform's %s is refused by name", async (command) => {
  expect(await project().refuses(...command.split(' '), '-json', 'a')).toContain(`tsiac has no "${command}" command`);
});
