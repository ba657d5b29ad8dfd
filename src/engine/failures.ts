import { rangeAt, type BoundBody } from '../config/bind';
import { DiagnosticError, error, messageOf, type Diagnostic } from '../language/syntax/diagnostics';
import { ProviderError, type Problem } from '../providers/provider';

/** What a provider's complaint is about: an instance, and the block that configures it. */
export interface Subject {
  readonly address?: string | undefined;
  readonly body?: BoundBody | undefined;
}

export function diagnosticFor({ summary, detail, path, isWarning }: Problem, { address, body }: Subject): Diagnostic {
  return {
    severity: isWarning ? 'warning' : 'error',
    summary,
    detail,
    address,
    origin: 'outside',
    range: body && rangeAt(body, path ?? []),
  };
}

/** Turns anything that was thrown into diagnostics. `summary` is for an error that brings none of its own. */
export function diagnose(
  thrown: unknown,
  subject: Subject = {},
  summary = 'The operation failed',
): readonly Diagnostic[] {
  if (thrown instanceof DiagnosticError) {
    return thrown.diagnostics.map((each) => ('address' in each ? each : { ...each, address: subject.address }));
  }
  if (thrown instanceof ProviderError) return [diagnosticFor(thrown, subject)];
  return [diagnosticFor({ summary, detail: messageOf(thrown) }, subject)];
}

/** The instances of one block often share a fault. It is told once. */
export function distinctDiagnostics(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  const seen = new Set<string>();
  return diagnostics.filter(({ summary, detail, range, address }) => {
    const key = [summary, detail, ...(range ? [range.file.name, range.start] : [address])].join('\n');
    return !seen.has(key) && seen.add(key);
  });
}

export const INTERRUPTED = error(
  'Interrupted',
  'The run was stopped before it was complete. All finished work is recorded.',
);
