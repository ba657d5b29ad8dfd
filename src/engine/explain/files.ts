// The files that a configuration reads, in the record of the last apply.
import { posix } from 'node:path';
import { newHash } from '../../digest';
import { ifPossible } from '../../if-possible';
import { fileSet, readPieces } from '../../language/functions/files';
import type { Value } from '../../language/values/value';
import { appendAt } from '../../maps';
import type { DataSource, FilesRead } from '../../providers/provider';
import type { Digests } from '../../state/last-apply';
import type { Workdir } from '../../workdir';
import type { Revision } from '../plan/plan';
import { textIn } from '../secrets/secrets';
import { MOST_PARTS } from './pieces';

/** One look at the disk: the contents of some files, or only which there are. */
export interface FileLook extends FilesRead {
  readonly takesContents: boolean;
}

const LARGEST_TEXT = 1 << 20;

/** Digests of the contents as they are, and with no regard to line endings. */
function contentsOf(paths: readonly string[], workdir: Workdir): [exact: string, loose: string] {
  const [exact, loose] = [newHash(), newHash()];
  let size = 0;
  const take = (bytes: Buffer): void => {
    exact.update(bytes);
    if ((size += bytes.length) <= LARGEST_TEXT) loose.update(bytes.toString('latin1').replaceAll('\r', ''), 'latin1');
  };
  for (const path of paths) ifPossible(() => readPieces(path, { workdir }, take));
  const digest = exact.digest('base64');
  return [digest, size > LARGEST_TEXT ? digest : loose.digest('base64')];
}

export function readingOf(name: string, args: readonly Value[], workdir: Workdir): FileLook {
  const [path, pattern] = args.map(textIn) as [string, string];
  if (name !== 'fileset') return { files: [path], takesContents: true };
  const files = ifPossible(() => fileSet(path, pattern, { workdir })) ?? [];
  return { folder: { path, pattern }, files, takesContents: false };
}

/** By path, each file; or where there are too many for that, each folder at the depth where they are few enough. */
function unitsOf({ folder, files }: FileLook): Map<string, string[]> {
  const within = (path: string): string => posix.join(folder?.path ?? '', path);
  for (let depth = files.reduce((most, file) => Math.max(most, file.split('/').length), 0); ; depth--) {
    const units = new Map<string, string[]>();
    for (const file of files.toSorted())
      appendAt(units, within(file.split('/').slice(0, depth).join('/')), within(file));
    if (units.size <= MOST_PARTS) return units;
  }
}

const listingOf = ({ folder, files }: FileLook): [name: string, content: string] => [
  `folder ${folder!.path} ${folder!.pattern}`,
  JSON.stringify(files.toSorted()),
];

export function addReading(digests: Digests, reading: FileLook, workdir: Workdir): void {
  if (reading.folder) digests.set(...listingOf(reading));
  for (const [path, files] of unitsOf(reading)) {
    if (reading.folder) digests.set(`${listingOf({ ...reading, files: [] })[0]} ${path}`, '');
    if (!reading.takesContents) continue;
    const [exact, loose] = contentsOf(files, workdir);
    digests.set(`file ${path}`, exact);
    digests.set(`text ${path}`, loose);
  }
}

export function editsOfReading(digests: Digests, reading: FileLook, workdir: Workdir): Revision[] {
  const listing = reading.folder && listingOf(reading);
  const hasOtherFiles = listing && digests.compare(...listing) === 'differs';
  const edits = [...unitsOf(reading)].flatMap(([path, files]): Revision | [] => {
    if (hasOtherFiles && !digests.has(`${listing[0]} ${path}`)) return { kind: 'file', path, how: 'added' };
    if (!reading.takesContents) return [];
    const [exact, loose] = contentsOf(files, workdir);
    if (digests.compare(`file ${path}`, exact) !== 'differs') return [];
    return { kind: 'file', path, how: digests.compare(`text ${path}`, loose) === 'same' ? 'endings' : 'contents' };
  });
  return hasOtherFiles && !edits[0]
    ? [{ kind: 'file', path: posix.normalize(reading.folder!.path), how: 'fewer' }]
    : edits;
}

/** What a data source has read, if its type can tell. */
export function readingBy(type: unknown, value: Value, workdir: Workdir): FileLook | undefined {
  const found = ifPossible(() => (type as DataSource).filesRead?.(value, workdir));
  return found && { ...found, takesContents: true };
}
