// The built-in AWS types store what version 6 of the official provider stores, which another version cannot read.
import { modulesUnder, type ModuleNode } from '../../config/model';
import { lockedVersion } from '../../install/plugins/installed';
import { readLockFile } from '../../install/plugins/lock-file';
import { parseConstraint } from '../../config/versions';
import { sourceOf } from './provider-sources';

function allowsSix(constraint: string): boolean {
  const fits = parseConstraint(constraint)!;
  const named = constraint.match(/\b6\.\d+\.\d+/g) ?? [];
  return (
    named.some(fits) || Array.from({ length: 200 }).some((_, minor) => fits(`6.${minor}.0`) || fits(`6.${minor}.99`))
  );
}

/** By the constraints of all modules together, or by the lock file. */
export function pinsAnotherVersion(root: ModuleNode, source: string): boolean {
  const constraints = modulesUnder(root).flatMap((node) =>
    [...node.module.requiredProviders].flatMap(
      ([name, { version }]) => (sourceOf(node, name) === source && version?.trim()) || [],
    ),
  );
  if (!allowsSix(constraints.join(','))) return true;
  const locked = lockedVersion(source, readLockFile(root.workdir));
  return locked !== undefined && !locked.startsWith('6.');
}
