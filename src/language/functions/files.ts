import { closeSync, openSync, readSync, readdirSync, realpathSync, statSync, type Stats } from 'node:fs';
import { posix, resolve, sep } from 'node:path';
import { MAX_TEXT } from '../values/limits';
import { BOOL, STRING, setOf } from '../values/types';
import { setValue, stringValue } from '../values/value';
import { define, ExcessError, type Family, type FunctionHost, refuse } from './define';
import { decodeUtf8 } from './encoding';
import { string } from './parameters';
import { onText } from './strings';

type Placed = Pick<FunctionHost, 'workdir'>;

const absolute = (path: string, { workdir }: Placed): string => resolve(workdir.folder, path).replaceAll(sep, '/');

const clean = (path: string): string => posix.normalize(path).replace(/(?<=.)\/$/, '');

function expandHome(path: string, { workdir }: Placed): string {
  if (!path.startsWith('~')) return path;
  return /^~($|[/\\])/.test(path)
    ? clean(`${workdir.home}/${path.slice(1)}`)
    : refuse('only your own home, ~/, can be expanded', 0);
}

const piece = Buffer.allocUnsafeSlow(1 << 16);

/** Hands on a file of any size in pieces, each of which is valid only during its call. */
export function readPieces(path: string, host: Placed, take: (bytes: Buffer) => unknown): void {
  let file: number | undefined;
  try {
    file = openSync(absolute(expandHome(path, host), host), 'r');
    for (let count; (count = readSync(file, piece)) > 0;) take(piece.subarray(0, count));
  } catch (thrown) {
    const { code } = thrown as NodeJS.ErrnoException;
    if (code === 'EISDIR') refuse(`${JSON.stringify(path)} is a folder, not a file`, 0);
    if (code !== 'ENOENT') throw thrown;
    const remedy = 'if a resource creates it, use an attribute of that resource instead';
    refuse(`there is no file ${JSON.stringify(path)}; it must exist before the run starts, so ${remedy}`, 0);
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

function readBytes(path: string, host: Placed): Buffer {
  const pieces: Buffer[] = [];
  let size = 0;
  readPieces(path, host, (bytes) => {
    if ((size += bytes.length) > MAX_TEXT)
      throw new ExcessError(`the file is too large, and the limit is ${MAX_TEXT} bytes; filesha256 takes any size`);
    pieces.push(Buffer.from(bytes));
  });
  return Buffer.concat(pieces);
}

export function readText(path: string, host: Placed): string {
  const remedy = 'use filebase64 for its content, or filebase64sha256, filesha256 or filemd5 for a hash of it';
  return decodeUtf8(readBytes(path, host)) ?? refuse(`${JSON.stringify(path)} is not UTF-8 text; ${remedy}`, 0);
}

/** Node's versions disagree on which errors `throwIfNoEntry` covers, so the caller names those that mean "not there". */
function statOf(path: string, ...absent: string[]): Stats | undefined {
  try {
    return statSync(path);
  } catch (thrown) {
    const { code } = thrown as NodeJS.ErrnoException;
    if (absent.includes(code!)) return undefined;
    if (code === 'ENOTDIR') refuse('the path leads through a file, as if that were a folder', 0);
    throw thrown;
  }
}

function fileExists(path: string, host: Placed): boolean {
  const found = statOf(absolute(expandHome(path, host), host), 'ENOENT');
  if (found && !found.isFile()) refuse(`${JSON.stringify(path)} exists, but is not a regular file`, 0);
  return found !== undefined;
}

/** The regular files down to a depth. Links are followed, except back into a folder that is being walked. */
function* filesUnder(path: string, depth: number, above: readonly string[] = []): Generator<string> {
  const found = statOf(path, 'ENOENT', 'ENOTDIR');
  if (found?.isFile()) yield path;
  if (depth === 0 || !found?.isDirectory()) return;
  const real = realpathSync(path);
  if (above.includes(real)) return;
  for (const name of readdirSync(path)) yield* filesUnder(posix.join(path, name), depth - 1, [...above, real]);
}

/** Terraform's globs know only `*`, `**`, `?`, classes and braces, so the rest of the library's syntax is escaped. */
function toLibraryGlob(pattern: string): string {
  return pattern.replace(/\\.|\[(?:\\.|[^\]\\])+\]|\{([^{},]*)\}|[()|!+@"[]/g, (token, only?: string) => {
    if (token === '[') refuse('a [ in the pattern is never closed', 1);
    if (only !== undefined) return toLibraryGlob(only);
    return token.length === 1 ? `\\${token}` : token.replace(/^\[!/, '[\\!');
  });
}

export function fileSet(folder: string, pattern: string, host: Placed): string[] {
  const steps = clean(`./${pattern}`).split('/');
  if (steps.some((step) => /(?<!\\)\{[^}]*$/.test(step)))
    refuse('a { in the pattern must be closed before the next /', 1);
  const firstWild = steps.findIndex((step) => /[*?[{\\]/.test(step));
  const wild =
    firstWild < 0 ? [] : steps.splice(firstWild).map((step) => (step === '**' ? step : step.replace(/\*+/g, '*')));
  const [root, glob] = [absolute(folder, host), wild.join('/')];
  const start = posix.join(root, ...steps);
  const matches =
    glob &&
    (require('picomatch') as typeof import('picomatch'))(toLibraryGlob(glob), {
      dot: true,
      literalBrackets: false,
      flags: 's',
    });
  return [...filesUnder(start, glob.includes('**') ? Infinity : wild.length)]
    .filter((file) => !matches || matches(posix.relative(start, file)))
    .map((file) => posix.relative(root, file));
}

export const fileFunctions: Family = {
  file: onText(readText),
  filebase64: onText((path, host) => readBytes(path, host).toString('base64')),
  fileexists: define([string], BOOL, fileExists),
  fileset: define([string, string], setOf(STRING), (folder, pattern, host) =>
    setValue(STRING, fileSet(folder, pattern, host).map(stringValue)),
  ),
  abspath: onText(absolute),
  basename: onText((path) => posix.basename(path) || (path ? '/' : '.')),
  dirname: onText((path) => clean(path.slice(0, path.lastIndexOf('/') + 1))),
  pathexpand: onText(expandHome),
};
