import { statSync } from 'node:fs';
import { fixture, project } from './support/project';

describe('plan and apply', () => {
  test('-detailed-exitcode is 2 with changes, 0 without, and 1 on an error', async () => {
    const p = fixture('quickstart');
    await p.expectExit(2, 'plan', '--detailed-exitcode');
    await p.apply();
    await p.expectQuiet();
    await p.expectExit(1, 'plan', '-detailed-exitcode', '-var', 'imgae=v2');
    expect(p.printed).toContain('Did you mean "image"?');
    expect(p.printed).not.toContain('correct-horse');
  });

  test('apply asks first, and takes only yes', async () => {
    const p = fixture('quickstart');
    expect((await p.answer('y\n', 'apply')).code).toBe(1);
    expect(await p.refuses('apply', '-input=false')).toContain('-auto-approve');
    expect(p.exists('terraform.tfstate')).toBe(false);
    expect((await p.answer('yes\r\n', 'apply')).stdout).toContain('2 added');
  });

  test('each round of an apply asks again', async () => {
    const p = fixture('rules/unknown-keys');
    expect((await p.answer('yes\nno\n', 'apply')).code).toBe(1);
    expect((await p.ok('state', 'list')).stdout).toBe('terraform_data.cluster\n');
  });

  test('a saved plan applies what it showed, from its own copy of the configuration, once', async () => {
    const p = fixture('quickstart');
    const shown = (await p.ok('plan', '-out', 'my plan', '-var=image=v7')).stdout;
    expect(shown).toContain((await p.ok('show', 'my plan')).stdout);
    p.write('main.tf', 'broken {');
    expect(await p.refuses('apply', '-var=image=v8', 'my plan')).toContain('var.image');
    await p.ok('apply', 'my plan');
    expect((await p.ok('state', 'show', 'terraform_data.server')).stdout).toContain('"v7"');
    expect(await p.refuses('apply', 'my plan')).toContain('stale');
    expect(['my plan', 'terraform.tfstate'].map((name) => statSync(p.path(name)).mode & 0o777)).toEqual([0o600, 0o600]);
  });

  test('an apply stops where a value is no longer what the plan showed', async () => {
    const p = project({ 'main.tf': 'resource "terraform_data" "a" { input = file("text") }', text: 'one' });
    await p.ok('plan', '-out=saved');
    p.write('text', 'two');
    expect(await p.refuses('apply', 'saved')).toContain('input is no longer what the plan showed');
    expect(p.state().resources).toEqual([]);
  });

  test('an ephemeral variable reaches no file, and is demanded again', async () => {
    const p = project({
      'main.tf': `variable "token" { ephemeral = true }
        resource "terraform_data" "a" {
          provisioner "local-exec" { command = "echo \${var.token} > seen" }
        }`,
    });
    await p.ok('plan', '-out=saved', '-var=token=passing-s3cret');
    expect(await p.refuses('apply', 'saved')).toContain('var.token');
    await p.ok('apply', '-var=token=passing-s3cret', 'saved');
    expect(p.read('seen')).toBe('passing-s3cret\n');
    expect(p.read('saved') + p.read('terraform.tfstate') + p.printed).not.toContain('passing-s3cret');
  });

  test('-verify names what did not converge', async () => {
    const p = project({ 'main.tf': 'resource "terraform_data" "a" { input = uuid() }' });
    const { stdout } = await p.expectExit(2, 'apply', '-auto-approve', '-verify');
    expect(stdout).toContain('terraform_data.a: its input uses uuid()');
  });

  test("show -json has Terraform's shape, with causes added", async () => {
    const p = fixture('quickstart');
    await p.apply();
    const plan = await p.plan('-var=image=v2');
    expect(plan).toMatchObject({
      format_version: '1.2',
      applyable: true,
      complete: true,
      variables: { image: { value: 'v2' } },
    });
    expect(plan.resource_changes).toMatchObject([
      {
        address: 'terraform_data.login',
        change: {
          actions: ['update'],
          after_unknown: { input: { host: true } },
          before_sensitive: { output: true },
        },
        tsiac: {
          causes: [{ kind: 'upstream', address: 'terraform_data.server' }],
          unknown_origins: { 'input.host': 'terraform_data.server.id' },
        },
      },
      {
        change: { actions: ['delete', 'create'], replace_paths: [['triggers_replace']] },
        action_reason: 'replace_because_cannot_update',
      },
    ]);
    expect(plan.configuration.root_module.resources[1].expressions).toEqual({
      triggers_replace: { references: ['var.image'] },
    });
  });
});
