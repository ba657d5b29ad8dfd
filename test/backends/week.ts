// What a team does with any backend on a server, beside the real Terraform.
import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { GATE, terraformData } from '../support/blocks';
import { installed } from '../support/installed';
import { backendBlock, remoteState, rootAt, SECRET, type Place } from '../support/place';
import type { Project } from '../support/project';

const ENCRYPTION = `terraform {
  encryption {
    key_provider "pbkdf2" "a" {
      passphrase = "a-made-up-passphrase"
      iterations = 200000
    }
    method "aes_gcm" "a" { keys = key_provider.pbkdf2.a }
    state { method = method.aes_gcm.a }
    remote_state_data_sources {
      default { method = method.aes_gcm.a }
    }
  }
}`;

export function expectNoSecret(p: Project) {
  const files = readdirSync(p.path('.terraform/tsiac'), { recursive: true, withFileTypes: true });
  const stored = files.filter((each) => each.isFile()).map((each) => readFileSync(join(each.parentPath, each.name)));
  expect([p.printed, ...stored].join('\n')).not.toContain(SECRET);
}

/** `lockOutlivesRun` is false where the server drops the lock of a run that is gone. */
export function holdsForATeam(
  fresh: () => Place | Promise<Place>,
  { hasWorkspaces = true, lockOutlivesRun = true } = {},
) {
  let binary: string;
  beforeAll(() => void (binary = installed('terraform')), 600_000);
  const terraform = (p: Project, ...args: string[]) =>
    new Promise<string>((resolve) =>
      execFile(binary, args, { cwd: p.folder, env: { ...p.workdir.env, TF_CLI_ARGS: '-no-color' } }, (error, ...said) =>
        resolve(`exit ${error?.code ?? 0}\n${said.join('')}`),
      ),
    );

  test('tsiac and Terraform take turns, and keep each other out', async () => {
    const p = rootAt(await fresh());
    p.write('ours.tf', terraformData('ours', GATE));
    const ours = p.apply();
    await p.waitFor('waiting');
    expect(await terraform(p, 'init')).toMatch(/^exit 0/);
    expect(await terraform(p, 'plan')).toContain('Error acquiring the state lock');
    p.write('release', '');
    await ours;

    ['waiting', 'release'].forEach(p.remove);
    p.write('theirs.tf', terraformData('theirs', GATE));
    const theirs = terraform(p, 'apply', '-auto-approve');
    await p.waitFor('waiting');
    expect(await p.refuses('plan')).toContain('The state is locked');
    p.write('release', '');
    expect(await theirs).toContain('1 added, 0 changed, 0 destroyed');
    await p.expectQuiet();

    if (!hasWorkspaces) return expect(await p.refuses('workspace', 'new', 'blue')).toContain('has no workspaces');
    await p.ok('workspace', 'new', 'blue');
    expect(await terraform(p, 'workspace', 'new', 'green+$&=:@')).toMatch(/^exit 0/);
    expect(await terraform(p, 'workspace', 'list')).toMatch(/default\s+blue\s+\* green\+/);
    await p.apply('-target=terraform_data.one');
    expect(await terraform(p, 'state', 'list')).toContain('terraform_data.one');
    await p.ok('workspace', 'delete', 'blue');
    expect((await p.ok('workspace', 'list')).stdout).toMatch(/default\s+\* green/);
    expectNoSecret(p);
  });

  test('after a kill, what was created is known, also in another folder', async () => {
    const place = await fresh();
    const [p, elsewhere] = [rootAt(place, {}, { TF_LOG: 'trace' }), rootAt(place)];
    p.write('main.tf', 'resource "local_file" "made" {\n filename = "made"\n content = "text"\n}');
    p.write('gate.tf', terraformData('gate', `input = local_file.made.id\n${GATE}`));
    const { child, result } = p.start('apply', '-auto-approve');
    await p.waitFor('waiting');
    process.kill(-child.pid!, 'SIGKILL');
    await result;
    expect((await elsewhere.ok('state', 'pull')).stdout).toMatch(/local_file/);
    if (lockOutlivesRun) {
      const [, id] = /force-unlock (\S+)/.exec(await p.refuses('plan'))!;
      expect(await p.refuses('force-unlock', '-force', crypto.randomUUID())).toContain('No such lock');
      await p.ok('force-unlock', '-force', id);
    }
    expect((await p.ok('plan', '-lock-timeout=30s')).stdout).toMatch(/terraform_data.gate is tainted[^]*1 to add/);
    expectNoSecret(p);
  });

  test('an encrypted state moves there, is read by another root, and moves back', async () => {
    const place = await fresh();
    const [p, reader] = [rootAt(place), rootAt(place)];
    p.write('backend.tf', '');
    p.write('more.tf', `${ENCRYPTION}\noutput "greeting" { value = "héllo" }`);
    await p.apply();
    p.write('backend.tf', backendBlock(place));
    await p.ok('init', '-force-copy');
    expect(await reader.refuses('plan')).toContain('encrypted');
    reader.remove('.terraform');
    reader.write('backend.tf', `${ENCRYPTION}\n${remoteState(place)}`);
    reader.write('main.tf', 'output "heard" { value = data.terraform_remote_state.it.outputs.greeting }');
    expect((await reader.ok('plan')).stdout).toContain('héllo');
    p.remove('backend.tf');
    await p.ok('init', '-force-copy');
    await p.expectQuiet();
    expectNoSecret(p);
  });
}
