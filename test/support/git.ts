import { execFileSync } from 'node:child_process';
import type { Project } from './project';

const SETTINGS = ['user.name=Test', 'user.email=test@example.com', 'commit.gpgsign=false', 'tag.gpgsign=false'];

export function git(p: Project, ...args: string[]) {
  const flags = SETTINGS.flatMap((setting) => ['-c', setting]);
  return execFileSync('git', [...flags, ...args], { cwd: p.folder, encoding: 'utf8' }).trim();
}

/** Commits all files on the branch `main`, in a new repository if there is none, and gives the commit's hash. */
export function commitAll(p: Project) {
  if (!p.exists('.git')) git(p, 'init', '-qb', 'main');
  git(p, 'add', '.');
  git(p, 'commit', '-qm', 'Change');
  return git(p, 'rev-parse', 'HEAD');
}
