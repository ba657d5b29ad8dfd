import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { join, normalize } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { collecting, fail, type Diagnostic } from '../../language/syntax/diagnostics';
import { formatSource } from '../../language/syntax/format';
import { decodeSource, onDisk, readFileBytes } from '../../language/syntax/source';
import { compareText } from '../../language/values/order';
import type { Workdir } from '../../workdir';
import type { Invocation, Run } from '../command';

const FORMATTED = /\.(tf|tofu|tfvars|(tftest|tofutest|tfmock)\.hcl)$/;
const IGNORED = /^\.|^#.*#$/;

function filesAt(workdir: Workdir, path: string, isRecursive: boolean): string[] {
  if (!onDisk(workdir, path, 'read', (file) => statSync(file)).isDirectory()) {
    if (FORMATTED.test(path)) return [normalize(path)];
    fail(
      'Unsupported file',
      `fmt takes .tf, .tofu, .tfvars, .tftest.hcl, .tofutest.hcl and .tfmock.hcl files, and ${path} is none of them.`,
    );
  }
  return onDisk(workdir, path, 'read', (folder) => readdirSync(folder, { withFileTypes: true }))
    .filter((entry) => !IGNORED.test(entry.name) && (entry.isDirectory() ? isRecursive : FORMATTED.test(entry.name)))
    .sort((a, b) => compareText(a.name, b.name))
    .flatMap((entry) =>
      entry.isDirectory() ? filesAt(workdir, join(path, entry.name), true) : join(path, entry.name),
    );
}

function unifiedDiff(name: string, before: string, after: string): string {
  const { createTwoFilesPatch } = require('diff') as typeof import('diff');
  const patch = createTwoFilesPatch(`old/${name}`, `new/${name}`, before, after, undefined, undefined, { context: 3 });
  return patch.slice(patch.indexOf('--- '));
}

/** Tells whether the file is laid out in another way. */
function formatFile({ terminal, flags, root }: Invocation, name: string, bytes: Buffer): boolean {
  const { check, diff, list = true, write = true } = flags;
  const before = bytes.toString();

  // Without the schemas nothing tells which literals are secret, so an error quotes no line.
  const after = formatSource(decodeSource(name, bytes, false));
  if (!check && !diff && !list && !write) terminal.give(after);
  if (after === before) return false;
  if (list) terminal.give(`${name}\n`);
  if (write && !check) onDisk(root.workdir, name, 'written', (file) => writeFileSync(file, after));
  if (diff) terminal.give(unifiedDiff(name, before, after));
  return true;
}

export const run: Run = async (invocation) => {
  const { terminal, flags, operands, root } = invocation;
  const diagnostics: Diagnostic[] = [];
  let differs = false;
  function format(how: Invocation, name: string, read: () => Buffer): void {
    if (collecting(diagnostics, () => formatFile(how, name, read()))) differs = true;
  }
  if (operands.includes('-')) {
    if (operands.length > 1) fail('Too many paths', 'Give either - or paths.');
    const bytes = await buffer(process.stdin);
    format({ ...invocation, flags: { ...flags, list: false, write: false } }, '<stdin>', () => bytes);
  } else {
    for (const path of operands.length > 0 ? operands : ['.']) {
      const names = collecting(diagnostics, () => filesAt(root.workdir, path, flags.recursive ?? false));
      for (const name of names ?? []) format(invocation, name, () => readFileBytes(root.workdir, name));
    }
  }
  terminal.tell(diagnostics);
  return diagnostics.length > 0 ? 2 : flags.check && differs ? 3 : 0;
};
