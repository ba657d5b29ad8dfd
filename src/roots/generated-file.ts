import { lstatSync, writeFileSync } from 'node:fs';
import { fail } from '../language/syntax/diagnostics';
import { onDisk } from '../language/syntax/source';
import type { Workdir } from '../workdir';

/** Checks the name that a flag gives for generated blocks, before any work is done. Gives what writes them. */
export function generatedFile(workdir: Workdir, flag: string, path: string): (text: string) => void {
  if (!path || path.endsWith('.json')) fail(`Invalid ${flag}`, 'Name a new .tf file.');
  if (lstatSync(workdir.path(path), { throwIfNoEntry: false }))
    fail('The file exists already', `${path} is never overwritten. Give ${flag} a new name.`);
  return (text) => onDisk(workdir, path, 'written', (file) => writeFileSync(file, text, { flag: 'wx' }));
}
