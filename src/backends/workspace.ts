import { rmSync } from 'node:fs';
import { collecting, fail } from '../language/syntax/diagnostics';
import { onDisk, readStoredText } from '../language/syntax/source';
import { writePrivateFile } from '../state/private-file';
import type { Workdir } from '../workdir';
import { DEFAULT_WORKSPACE } from './backend';
import { laterRecord } from './data-folder';

/** A workspace's name becomes part of a path or a key. Terraform also takes the few signs that a URL's path may hold. */
export function checkWorkspaceName(name: string, remedy = 'Use letters, digits, dashes and underscores.'): string {
  if (/^[\w.~!*'()$&+=:@-]+$/.test(name) && !/^\.+$/.test(name)) return name;
  fail('Invalid workspace name', `"${name}" cannot be a workspace. ${remedy}`);
}

export function selectWorkspace(workdir: Workdir, name: string): void {
  onDisk(workdir, workdir.data('environment'), 'written', (path) => writePrivateFile(path, name));
  rmSync(workdir.path(workdir.ownData('environment')), { force: true });
}

/** The record is Terraform's. A choice that is still in our own folder moves there, if it is the later one. */
function recordedWorkspace(workdir: Workdir): string | undefined {
  const latest = laterRecord(workdir, 'environment', 'environment');
  const name = latest && readStoredText(workdir, latest).trim();
  if (name) checkWorkspaceName(name, `Delete ${latest}, which names it, and select a workspace again.`);
  if (name && latest === workdir.ownData('environment')) collecting([], () => selectWorkspace(workdir, name));
  return name;
}

export function selectedWorkspace(workdir: Workdir): string {
  return checkWorkspaceName(workdir.env.TF_WORKSPACE || recordedWorkspace(workdir) || DEFAULT_WORKSPACE);
}
