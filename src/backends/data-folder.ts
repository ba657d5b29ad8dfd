import { statSync } from 'node:fs';
import { join } from 'node:path';

/** A path in the folder that Terraform keeps its records in. We only read these. */
export const terraformData = (...parts: string[]): string => join(process.env.TF_DATA_DIR || '.terraform', ...parts);

/** A path in the one part of that folder that we write. */
export const ownData = (...parts: string[]): string => terraformData('tsiac', ...parts);

/** Each tool keeps its own record of a choice, and the later one holds. Gives its path, if there is any. */
export function laterRecord(ours: string, terraforms: string): string | undefined {
  const changedAt = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return [ownData(ours), terraformData(terraforms)].filter(changedAt).sort((a, b) => changedAt(b) - changedAt(a))[0];
}

export const OWN_RECORD = 'backend.json';

/** The record of the backend that this folder last used. */
export const recordPath = (): string | undefined => laterRecord(OWN_RECORD, 'terraform.tfstate');
