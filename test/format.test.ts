import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { sourceFile } from '../src/language/syntax/diagnostics';
import { formatSource } from '../src/language/syntax/format';
import { project } from './support/project';

// Each `after` is what Terraform 1.15 made of its `before`.
const cases = readFileSync(join(__dirname, 'format.jsonl'), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

describe('fmt writes the same bytes as Terraform', () => {
  const p = project(Object.fromEntries(cases.map(({ before }, index) => [`${index}.tf`, before])));
  beforeAll(() => p.ok('fmt'));
  test.each(cases.map((each, index) => ({ ...each, index })))('in the case "$name"', ({ after, index }) => {
    expect(p.read(`${index}.tf`)).toBe(after);
  });
});

test('a rewrite that would break the file is not made', () => {
  expect(formatSource(sourceFile('main.tf', 'a="${(x)+\n(y)}"\n'))).toBe('a = "${(x) +\n(y)}"\n');
});

test('-check names the files and writes none, and only -recursive goes into folders that are not hidden', async () => {
  const messy = ['a.tfvars', 'main.tf', 'sub/b.tf', '.terraform/c.tf', 'notes.txt'];
  const p = project({ ...Object.fromEntries(messy.map((name) => [name, 'a=1\n'])), 'tidy.tf': 'a = 1\n' });
  expect((await p.expectExit(3, 'fmt', '-check')).stdout).toBe('a.tfvars\nmain.tf\n');
  expect((await p.ok('fmt', '-write=false', '-diff', 'main.tf')).stdout).toMatch(
    /^main.tf\n--- old\/main.tf\n\+\+\+ new\/main.tf\n@@ .* @@\n-a=1\n\+a = 1\n$/,
  );
  expect(p.read('main.tf')).toBe('a=1\n');
  expect((await p.ok('fmt', '-recursive', '-list=false')).stdout).toBe('');
  expect(messy.filter((name) => p.read(name) === 'a = 1\n')).toEqual(['a.tfvars', 'main.tf', 'sub/b.tf']);
});

test('- formats standard input', async () => {
  expect(await project().answer('a=1\n', 'fmt', '-')).toMatchObject({ code: 0, stdout: 'a = 1\n' });
  expect(await project().answer('a=1\n', 'fmt', '-check', '-')).toMatchObject({ code: 3, stdout: '' });
});

test('a file with a syntax error is left alone and not quoted, and the others are formatted', async () => {
  const p = project({ 'bad.tfvars': 'password="hunter2" x\n', 'good.tf': 'a=1\n' });
  const { output } = await p.expectExit(2, 'fmt', '.', 'missing');
  expect(output).toMatch(/on bad.tfvars line 1[^]*missing cannot be read/);
  expect(output).not.toContain('hunter2');
  expect([p.read('bad.tfvars'), p.read('good.tf')]).toEqual(['password="hunter2" x\n', 'a = 1\n']);
});
