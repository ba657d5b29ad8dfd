import { statSync, symlinkSync, truncateSync, utimesSync } from 'node:fs';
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

test('a file over 2 GiB is hashed in pieces, and reading it whole is refused with the limit', async () => {
  const p = project({ large: '' });
  truncateSync(p.path('large'), 2 ** 31 + 1);
  expect((await p.answer('filesha1("large")\n', 'console')).stdout).toContain(
    '5007e5ebf10d0a9f01aef1c26c066169456d95ea',
  );
  p.write('main.tf', 'output "o" { value = filebase64("large") }');
  expect(await p.refuses('plan')).toMatch(/main\.tf[^]*268435456\s+bytes/);
  p.write('main.tf', 'data "local_file" "a" { filename = "large" }');
  expect(await p.refuses('plan')).toMatch(/main\.tf[^]*201326592\s+bytes/);
});

test('a local file is copied from its source, and a source that is missing or the file itself empties nothing', async () => {
  const copying = (source: string) => `resource "local_file" "a" {\n filename = "to"\n source = "${source}"\n}`;
  for (const [source, code, left] of [
    ['from', 0, 'new'],
    ['./to', 0, 'old'],
    ['absent', 1, 'old'],
  ] as const) {
    const p = project({ 'main.tf': copying(source), from: 'new', to: 'old' });
    await p.expectExit(code, 'apply', '-auto-approve');
    expect(p.read('to')).toBe(left);
  }
});
