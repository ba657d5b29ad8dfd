import { execFile } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Workdir } from '../../workdir';

/** A git hook sets these, and they would point our commands at the user's own repository. */
const OTHER_REPOSITORY = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };

async function runGit(workdir: Workdir, args: string[]): Promise<void> {
  try {
    const env = { ...workdir.env, ...OTHER_REPOSITORY };
    await promisify(execFile)('git', ['-c', 'protocol.ext.allow=never', ...args], { cwd: workdir.folder, env });
  } catch (thrown) {
    const { code, stderr } = thrown as { code: unknown; stderr: string };
    throw new Error(code === 'ENOENT' ? 'Install git, and put it on the PATH.' : `git said:\n${stderr.trim()}`);
  }
}

/** The URL must have passed `parseSource`, so that no part of it reads as an option. */
export async function clone(workdir: Workdir, source: URL, folder: string): Promise<void> {
  const git = (...args: string[]): Promise<void> => runGit(workdir, args);
  const [ref, depth] = [source.searchParams.get('ref'), Number(source.searchParams.get('depth'))];
  const url = new URL(source);
  url.search = '';
  const shallow = depth > 0 ? [`--depth=${depth}`] : [];
  await git('clone', '--quiet', ...shallow, '--', url.href, folder);
  if (ref && depth > 0) await git('-C', folder, 'fetch', '--quiet', ...shallow, '--', 'origin', ref);
  if (ref) await git('-C', folder, 'checkout', '--quiet', depth > 0 ? 'FETCH_HEAD' : ref, '--');
  await git('-C', folder, 'submodule', '--quiet', 'update', '--init', '--recursive', ...shallow);
  // It is most of the size, and it holds the URL with its password.
  rmSync(join(folder, '.git'), { recursive: true });
}
