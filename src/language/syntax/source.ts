import { readFileSync } from 'node:fs';
import { fail, sourceFile, type SourceFile } from './diagnostics';

/** Turns the system's refusal of a step into a diagnostic. */
export function onDisk<T>(path: string, verb: 'read' | 'written', step: () => T): T {
  try {
    return step();
  } catch (thrown) {
    const { code } = thrown as NodeJS.ErrnoException;
    const summary = verb === 'read' ? 'Unreadable file' : 'Unwritable file';
    fail(summary, `${path} cannot be ${verb} (${code}). Check its name, and your rights to it.`);
  }
}

export const readFileBytes = (path: string): Buffer => onDisk(path, 'read', () => readFileSync(path));

/** Throws a DiagnosticError. */
export function decodeSource(name: string, bytes: Uint8Array, quotable: boolean): SourceFile {
  try {
    return sourceFile(name, new TextDecoder('utf-8', { fatal: true }).decode(bytes), quotable);
  } catch {
    fail('Invalid file encoding', `${name} is not UTF-8 text. Save it again with the UTF-8 encoding.`);
  }
}

/** Throws a DiagnosticError. */
export const readSource = (path: string, quotable = true): SourceFile =>
  decodeSource(path, readFileBytes(path), quotable);

/** For a state or a plan, whose own parser tells what is wrong with other bytes. */
export const readStoredText = (path: string): string => new TextDecoder().decode(readFileBytes(path));
