import type { Root } from '../roots/root';
import type { Workdir } from '../workdir';
import type { Flag, Flags } from './flags';
import { Terminal } from './terminal';

export interface Invocation {
  readonly terminal: Terminal;
  readonly flags: Flags;
  readonly operands: readonly string[];
  readonly workdir: Workdir;
  readonly root: Root;
}

/** Gives the exit code, or throws a DiagnosticError, which makes it 1. */
export type Run = (invocation: Invocation) => Promise<number>;

export interface CommandSpec {
  /** Such as `state show`. */
  readonly name: string;
  /** Such as `<ADDRESS>` or `[FILE]`. */
  readonly operands?: string;
  readonly summary: string;
  readonly example: string;
  readonly flags: readonly Flag[];
  load(): Promise<{ run: Run }>;
}
