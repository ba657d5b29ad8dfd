import { readFileSync } from 'node:fs';
import type { Workdir } from '../../workdir';
import { fail, sourceFile, type SourceFile } from './diagnostics';

/** Gives the step the path for the system, and turns the system's refusal into a diagnostic. */
export function onDisk<T>(workdir: Workdir, path: string, verb: 'read' | 'written', step: (path: string) => T): T {
  try {
    return step(workdir.path(path));
  } catch (thrown) {
    const { code } = thrown as NodeJS.ErrnoException;
    const summary = verb === 'read' ? 'Unreadable file' : 'Unwritable file';
    fail(summary, `${path} cannot be ${verb} (${code}). Check its name, and your rights to it.`);
  }
}

export const readFileBytes = (workdir: Workdir, path: string): Buffer =>
  onDisk(workdir, path, 'read', (file) => readFileSync(file));

/** Throws a DiagnosticError. */
export function decodeSource(name: string, bytes: Uint8Array, quotable: boolean): SourceFile {
  try {
    return sourceFile(name, new TextDecoder('utf-8', { fatal: true }).decode(bytes), quotable);
  } catch {
    fail('Invalid file encoding', `${name} is not UTF-8 text. Save it again with the UTF-8 encoding.`);
  }
}

/** Throws a DiagnosticError. */
export const readSource = (workdir: Workdir, path: string, quotable = true): SourceFile =>
  decodeSource(path, readFileBytes(workdir, path), quotable);

/** For a state or a plan, whose own parser tells what is wrong with other bytes. */
export const readStoredText = (workdir: Workdir, path: string): string =>
  new TextDecoder().decode(readFileBytes(workdir, path));
