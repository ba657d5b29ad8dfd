// Finds the test files of a root.
import { readdirSync } from 'node:fs';
import { posix, win32 } from 'node:path';
import { fail } from '../language/syntax/diagnostics';
import { compareText } from '../language/values/order';
import type { Workdir } from '../workdir';

export interface Where {
  readonly testDirectory?: string | undefined;
}

const TEST_FILE = /^[^.#].*\.(tf|tofu)test\.(hcl|json)$/s;

export const normalPath = (path: string): string => posix.join(path.replaceAll('\\', '/'), '.');

function testFolder({ testDirectory = 'tests' }: Where): string {
  const folder = normalPath(testDirectory);
  if (!win32.isAbsolute(folder) && !/^\.\.(\/|$)/.test(folder)) return folder;
  fail('Invalid -test-directory', 'It must be a relative path to a folder inside the root module.');
}

export function filesIn(workdir: Workdir, folder: string, pattern: RegExp): string[] {
  if (!workdir.isFolder(folder)) return [];
  return readdirSync(workdir.path(folder), { withFileTypes: true })
    .filter((entry) => !entry.isDirectory() && pattern.test(entry.name))
    .map(({ name }) => posix.join(folder, name))
    .sort(compareText);
}

/** As in OpenTofu, a `.tofutest` file takes the place of the `.tftest` file of the same name. */
export function testFileNames(workdir: Workdir, where: Where): string[] {
  const names = [...new Set(['.', testFolder(where)])].flatMap((folder) => filesIn(workdir, folder, TEST_FILE));
  const isReplaced = (name: string): boolean => names.includes(name.replace(/\.tftest(?=\.\w+$)|$/, '.tofutest'));
  return names.filter((name) => !isReplaced(name)).sort(compareText);
}
