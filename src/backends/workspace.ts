import { readFileSync, rmSync } from 'node:fs';
import { collecting, fail } from '../language/syntax/diagnostics';
import { onDisk } from '../language/syntax/source';
import { writePrivateFile } from '../state/private-file';
import { DEFAULT_WORKSPACE } from './backend';
import { laterRecord, ownData, terraformData } from './data-folder';

/** A workspace's name becomes part of a path or a key. */
export function checkWorkspaceName(name: string): string {
  if (name !== '' && !/^\.+$/.test(name) && encodeURIComponent(name) === name) return name;
  fail('Invalid workspace name', `"${name}" cannot be a workspace. Use letters, digits, dashes and underscores.`);
}

export function selectWorkspace(name: string): void {
  const path = terraformData('environment');
  onDisk(path, 'written', () => writePrivateFile(path, name));
  rmSync(ownData('environment'), { force: true });
}

/** The record is Terraform's. A choice that is still in our own folder moves there, if it is the later one. */
function recordedWorkspace(): string | undefined {
  const latest = laterRecord('environment', 'environment');
  const name = latest && readFileSync(latest, 'utf8').trim();
  if (name && latest === ownData('environment')) collecting([], () => selectWorkspace(name));
  return name;
}

export function selectedWorkspace(): string {
  return checkWorkspaceName(process.env.TF_WORKSPACE || recordedWorkspace() || DEFAULT_WORKSPACE);
}
