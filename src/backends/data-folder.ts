import { statSync } from 'node:fs';
import type { Workdir } from '../workdir';

/** Each tool keeps its own record of a choice, and the later one holds. Gives its path, if there is any. */
export function laterRecord(workdir: Workdir, ours: string, terraforms: string): string | undefined {
  const changedAt = (path: string): number => statSync(workdir.path(path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return [workdir.ownData(ours), workdir.data(terraforms)]
    .filter(changedAt)
    .sort((a, b) => changedAt(b) - changedAt(a))[0];
}

export const OWN_RECORD = 'backend.json';

/** The record of the backend that this folder last used. */
export const recordPath = (workdir: Workdir): string | undefined =>
  laterRecord(workdir, OWN_RECORD, 'terraform.tfstate');
