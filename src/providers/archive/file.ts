import {
  closeSync,
  copyFileSync,
  createReadStream,
  mkdirSync,
  openSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { compareText } from '../../language/values/order';
import type { Workdir } from '../../workdir';
import { checksumFields, checksumsOf } from '../local/checksums';
import { dataSource } from '../native/data-source';
import { blocks, bool, number, set, string, type Found, type Planned } from '../native/fields';
import type { Hosted } from '../native/provider';
import { resource } from '../native/resource';
import type { Rules } from '../native/validate';
import { type FilesRead, ProviderError } from '../provider';
import { fileEntry, folderEntries, textEntry, type Entry } from './entries';
import { writeTarGz } from './tar';
import { writeZip } from './zip';

const CONTENTS = ['source', 'source_content', 'source_content_filename'];

/** A leading 0 means octal, and a number without one is decimal. */
const modeOf = (text: string): number => Number(text.replace(/^0(?=\d)/, '0o'));

const argument = string().optional().forcesReplacement();
const entryName = argument.check((name) => (/[^/]$/.test(name) ? undefined : 'must name a file'));
const { output_sha1, ...checksums } = checksumFields('output', ...CONTENTS);

const schema = {
  ...checksums,
  output_sha: output_sha1,
  output_size: number()
    .computed()
    .derivedFrom(...CONTENTS),
  type: argument.required().oneOf('zip', 'tar.gz'),
  output_path: argument.required(),
  output_file_mode: argument.check((text) =>
    /^(0[ox])?[\da-f]*$/i.test(text) && modeOf(text) < 8 ** 7 ? undefined : 'must be a mode such as "0644"',
  ),
  source: blocks({ content: argument.required(), filename: entryName.required() }, 'set').forcesReplacement(),
  source_content: argument,
  source_content_filename: entryName,
  source_file: argument,
  source_dir: argument,
  excludes: set(string()).optional().forcesReplacement(),
  exclude_symlink_directories: bool().optional().forcesReplacement(),
};
type Config = Planned<typeof schema>;

const rules: Rules<keyof typeof schema> = {
  exactlyOneOf: [['source', 'source_content_filename', 'source_file', 'source_dir']],
  atMostOneOf: [['excludes', 'source_content', 'source_file']],
  needs: [['source_content', 'source_content_filename']],
};

function entriesOf(config: Config, workdir: Workdir): Entry[] {
  const { source_dir, source_file, source_content = '', source_content_filename, excludes = [] } = config;
  if (source_content_filename !== undefined) return [textEntry(source_content_filename, source_content)];
  try {
    if (source_file !== undefined) return [fileEntry(workdir.path(source_file))];
    if (source_dir !== undefined) {
      const skipsLinkedFolders = config.exclude_symlink_directories ?? false;
      return folderEntries(workdir.path(source_dir), {
        excludes,
        skipsLinkedFolders,
        output: workdir.path(config.output_path),
      });
    }
  } catch (thrown) {
    const { code, path } = thrown as NodeJS.ErrnoException;
    if (!code) throw thrown;
    const detail = `${path} cannot be read (${code}). If a resource makes it, name that resource in depends_on.`;
    throw new ProviderError('Unreadable source', detail, [source_file === undefined ? 'source_dir' : 'source_file']);
  }
  const texts = new Map(config.source.map(({ filename, content }) => [filename, content]));
  return [...texts].sort(([a], [b]) => compareText(a, b)).map(([name, text]) => textEntry(name, text));
}

/** The archive is made elsewhere, so that a failure, or another instance with the same path, never sees half of one. */
async function write(config: Config, { signal, workdir }: Hosted): Promise<Found<typeof schema>> {
  const [{ type, output_file_mode }, output] = [config, workdir.path(config.output_path)];
  const entries = entriesOf(config, workdir);
  const scratch = workdir.scratch();
  const staged = join(scratch, 'archive');
  const file = openSync(staged, 'w');
  try {
    const mode = output_file_mode ? modeOf(output_file_mode) : undefined;
    await (type === 'zip' ? writeZip : writeTarGz)(entries, {
      mode,
      signal,
      emit: (bytes) => writeFileSync(file, bytes),
    });
    const { output_sha1: output_sha, ...others } = await checksumsOf('output', createReadStream(staged));
    mkdirSync(dirname(output), { recursive: true });
    copyFileSync(staged, output);
    return { ...others, output_sha, output_size: statSync(staged).size };
  } finally {
    closeSync(file);
    rmSync(scratch, { recursive: true });
  }
}

const build: typeof write = (config, host) => write(config, host).catch(host.workdir.rethrow);

function filesRead(config: Config, workdir: Workdir): FilesRead | undefined {
  const { source_file, source_dir, excludes = [] } = config;
  if (source_dir === undefined) return source_file === undefined ? undefined : { files: [source_file] };
  const files = entriesOf(config, workdir).map(({ name }) => name);
  return { folder: { path: source_dir, pattern: `not ${excludes.join()}` }, files };
}

export const archiveFileData = dataSource({ ...rules, schema, writesFiles: true, filesRead, read: build });

/** As in the official provider, a refresh makes the archive again, and a delete leaves it. */
export const archiveFile = resource({ ...rules, schema, create: build, read: build, adopt: () => 'absent' });
