// What Terraform keeps in a folder, tsiac keeps in the same place.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { GATE, terraformData } from './support/blocks';
import { installed } from './support/installed';
import { BIN, fixture, project, type Project } from './support/project';
import { untilItSays } from './support/waiting';

let binary: string;
beforeAll(() => void (binary = installed('terraform')), 600_000);
const terraform = (p: Project, ...args: string[]) =>
  spawnSync(binary, args, { cwd: p.folder, encoding: 'utf8', env: { ...process.env, CHECKPOINT_DISABLE: '1' } });

test('Terraform is kept out while an apply runs, also after a snapshot was written', async () => {
  const p = project({
    'main.tf': terraformData('first') + terraformData('gate', `input = terraform_data.first.id\n${GATE}`),
  });
  const { child, result } = p.start('apply', '-auto-approve');
  await untilItSays(child, /gate: Creating/);
  await p.waitFor('waiting');
  expect(terraform(p, 'plan', '-no-color').stderr).toContain('Error acquiring the state lock');
  p.write('release', '');
  expect((await result).code).toBe(0);
  expect(terraform(p, 'plan', '-detailed-exitcode').status).toBe(0);
});

test('each tool follows the workspace that the other selected', async () => {
  const p = project({ 'main.tf': '' });
  await p.ok('workspace', 'new', 'ours');
  expect(terraform(p, 'workspace', 'show').stdout).toBe('ours\n');
  terraform(p, 'workspace', 'new', 'theirs');
  expect((await p.ok('workspace', 'show')).stdout).toBe('theirs\n');
});

test('a workspace that is recorded in our own folder stays selected', async () => {
  const p = fixture('formats/workspace');
  await p.expectQuiet();
  expect(terraform(p, 'workspace', 'show').stdout).toBe('staging\n');
});

test('a state that cannot be locked gives one clear error', async () => {
  const p = project({ 'main.tf': 'terraform {\n backend "local" { path = "file/state" }\n}', file: '' });
  expect((await p.refuses('plan')).match(/^Error.*/gm)).toEqual(['Error: Cannot lock the state']);
});

test('help for a reader that has gone is no error', async () => {
  const child = spawn(process.execPath, [BIN, 'test', '-help'], { stdio: ['ignore', 'pipe', 'ignore'] });
  child.stdout.destroy();
  expect(await once(child, 'exit')).toEqual([0, null]);
});

test('output that cannot be written is an error', () => {
  const p = project({ 'main.tf': terraformData('a') });
  const { status, stderr } = spawnSync('sh', ['-c', '"$0" "$1" plan >/dev/full', process.execPath, BIN], {
    cwd: p.folder,
  });
  expect([status, String(stderr)]).toEqual([1, expect.stringContaining('Cannot write the output')]);
});
