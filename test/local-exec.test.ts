import { project } from './support/project';

describe('local-exec', () => {
  test('takes an interpreter, a folder and an environment, and may be allowed to fail', async () => {
    const p = project({
      'sub/.keep': '',
      'main.tf': `resource "terraform_data" "a" {
        input = "kept"
        provisioner "local-exec" {
          command    = "exit 3"
          on_failure = continue
        }
        provisioner "local-exec" {
          interpreter = [${JSON.stringify(process.execPath)}, "-e"]
          command     = "fs.writeFileSync('made', process.env.TEXT); console.log('do' + 'ne')"
          working_dir = "sub"
          environment = { TEXT = self.output }
        }
      }`,
    });
    expect((await p.apply()).stdout).toContain('terraform_data.a (local-exec): done');
    expect(p.read('sub/made')).toBe('kept');
  });

  test('a failure taints its resource', async () => {
    const p = project({
      'main.tf':
        'resource "terraform_data" "a" {\n provisioner "local-exec" { command = "echo oops; test -e fixed" }\n}',
    });
    expect(await p.refuses('apply', '-auto-approve')).toMatch(/exited with status 1.*\noops/);
    p.write('fixed', '');
    expect((await p.apply()).stdout).toContain('because it is tainted');
    await p.expectQuiet();
  });

  test('a secret reaches a destroy-time command through self, and its output is withheld', async () => {
    const p = project({
      'main.tf': `resource "terraform_data" "a" {
        input = { key = sensitive("k3y") }
        provisioner "local-exec" {
          when    = destroy
          command = "echo \${self.output.key} | tee left"
        }
      }`,
    });
    await p.apply();
    await p.destroy();
    expect(p.read('left')).toBe('k3y\n');
    expect(p.printed).not.toContain('k3y');
  });
});
