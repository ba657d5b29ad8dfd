import { statSync, symlinkSync, utimesSync } from 'node:fs';
import { project } from '../support/project';

test('a local file that is edited or deleted is made again, and a destroy removes it', async () => {
  const p = project({
    'main.tf': `resource "local_file" "each" {
      for_each        = toset(["edited", "deleted", "kept"])
      filename        = "out/\${each.key}"
      content         = each.key
      file_permission = "0600"
    }`,
  });
  await p.apply();
  expect(statSync(p.path('out/kept')).mode & 0o777).toBe(0o600);
  p.write('out/edited', 'other');
  p.remove('out/deleted');
  expect((await p.apply()).output).toContain('2 added, 0 changed, 0 destroyed');
  expect([p.read('out/edited'), p.read('out/deleted')]).toEqual(['edited', 'deleted']);
  await p.destroy();
  expect(p.exists('out/kept')).toBe(false);
});

const archiving = (name, folder) => `data "archive_file" "${name}" {
  type        = "zip"
  source_dir  = "${folder}"
  output_path = "${folder}/bundle.zip"
}\n`;

test("an archive's hash follows its files, not their times nor an earlier archive among them", async () => {
  const p = project({
    'main.tf': `${archiving('code', 'src')} output "hash" { value = data.archive_file.code.output_md5 }`,
    'src/a.txt': 'alpha',
  });
  await p.apply();
  utimesSync(p.path('src/a.txt'), 1e9, 1e9);
  await p.expectQuiet();
  p.write('src/a.txt', 'alphA');
  await p.expectExit(2, 'plan', '-detailed-exitcode');
});

test('a folder that is missing, empty or linked to itself is refused', async () => {
  const folders = ['missing', 'empty', 'loop'];
  const p = project({
    'main.tf': folders.map((name) => archiving(name, name)).join(''),
    'empty/bundle.zip': '',
    'loop/a': '',
  });
  symlinkSync('.', p.path('loop/self'));
  const output = await p.refuses('plan');
  for (const summary of ['Unreadable source', 'Empty archive', 'Links form a loop']) expect(output).toContain(summary);
});
