import { distinctDiagnostics } from '../engine/failures';
import { HIDDEN } from '../engine/secrets/net';
import type { Secrets } from '../engine/secrets/secrets';
import { type Diagnostic, placeOf, positionOf, type Range, warning } from '../language/syntax/diagnostics';
import { appendAt } from '../maps';
import { asOneLine, counted, harmless, type Look, shortened } from './look';

const MOST_SHOWN = 50;
const WIDEST_LINE = 160;
const LONGEST_DETAIL = 4000;

/** The text of a range, with secret literals starred out. */
export function maskedSource({ file, start, end }: Range, secrets: Secrets): string {
  const characters = file.text.slice(start, end).split('');
  for (const hidden of file.secrets) {
    if (hidden.start < end && hidden.end > start)
      characters.fill('\0', Math.max(0, hidden.start - start), hidden.end - start);
  }
  // A mask inside a longer literal would tell the secret to anyone who can read the file.
  return characters
    .join('')
    .replace(/"((?:[^"\\]|\\.)*)"|^\s*(\S+)$|\b(\d+)\b/g, (found, ...groups: (string | undefined)[]) => {
      const literal = groups[0] ?? groups[1] ?? groups[2]!;
      return secrets.has(literal) ? found.replace(literal, HIDDEN) : found;
    })
    .replace(/\0+/g, '********');
}

export function maskedDetail({ detail, origin }: Diagnostic, secrets: Secrets): string {
  if (origin === 'configuration') return detail;
  return origin === 'outside' ? secrets.maskOutside(detail) : secrets.mask(detail);
}

/** The first line of a range, with secret literals starred out, and a line that points at the range. */
function snippet({ file, start, end }: Range, { secrets }: Look): string[] {
  const { line, column } = positionOf(file, start);
  const lineStart = start - column + 1;
  const lineEnd = lineStart + file.text.slice(lineStart).search(/\r?\n|$/);
  const part = (from: number, to: number): string =>
    harmless(maskedSource({ file, start: from, end: to }, secrets)).replaceAll('\t', '  ');
  const stop = Math.min(end, lineEnd);
  const [whole, before, marked] = [part(lineStart, lineEnd), part(lineStart, start), part(start, stop)];
  const cut = Math.max(0, before.length - WIDEST_LINE / 2);
  const shown = `${cut ? '…' : ''}${whole.slice(cut, cut + WIDEST_LINE)}${whole.length > cut + WIDEST_LINE ? '…' : ''}`;
  const gutter = `  ${line}: `;
  const indent = gutter.length + before.length - cut + Number(cut > 0);
  return [gutter + shown, ' '.repeat(indent) + '^'.repeat(Math.min(Math.max(1, marked.length), WIDEST_LINE / 2))];
}

function place(range: Range, look: Look): string[] {
  const { file, start } = range;
  if (file.name === '') return [];
  const block = file.outline.find((span) => span.start <= start && start < span.end);
  const heading = harmless(
    `  on ${file.name} line ${positionOf(file, start).line}${block && file.quotable ? `, in ${block.header}` : ''}`,
  );
  return file.quotable ? [`${heading}:`, ...snippet(range, look)] : [heading];
}

function renderDiagnostic(diagnostic: Diagnostic, look: Look): string {
  const { severity, summary, range, address, root } = diagnostic;
  const { paint, secrets } = look;
  const label = severity === 'error' ? paint('red', 'Error:') : paint('yellow', 'Warning:');
  const context = [
    ...(root ? [asOneLine(`  in the root ${root}`)] : []),
    ...(address ? [`  with ${address}`] : []),
    ...(range ? place(range, look) : []),
  ];
  const body = shortened(harmless(maskedDetail(diagnostic, secrets).replaceAll('\r\n', '\n')), LONGEST_DETAIL);
  return ['', `${label} ${paint('bold', harmless(summary))}`, '', ...context, body, ''].join('\n');
}

export function renderDiagnostics(diagnostics: readonly Diagnostic[], look: Look): string {
  const left = diagnostics.length - MOST_SHOWN;
  const shown = diagnostics.slice(0, MOST_SHOWN).map((diagnostic) => renderDiagnostic(diagnostic, look));
  return shown.join('') + (left > 0 ? `\n… and ${counted(left, 'more message')}.\n` : '');
}

/** The first of each kind comes first, so that a warning on many blocks cannot crowd out a failed check. */
function byNovelty(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  const firsts = new Map(diagnostics.toReversed().map((each) => [each.summary, each]));
  return [...new Set([...[...firsts.values()].reverse(), ...diagnostics])];
}

/** The warnings as plain data that is safe to show later, when the run's secrets are no longer known. */
export function detachedWarnings(diagnostics: readonly Diagnostic[], secrets: Secrets): Diagnostic[] {
  const warnings = distinctDiagnostics(diagnostics.filter(({ severity }) => severity === 'warning'));
  return byNovelty(warnings).map((each) => {
    const where = [each.address, each.range?.file.name && placeOf(each.range)].filter(Boolean).join(', ');
    const [summary, detail] = [each.summary + (where && ` (${where})`), maskedDetail(each, secrets)];
    return { ...warning(secrets.maskKeys(summary), secrets.maskKeys(detail)), origin: 'configuration' };
  });
}

export function renderCompactWarnings(warnings: readonly Diagnostic[], { paint }: Look): string {
  const bySummary = new Map<string, Diagnostic[]>();
  for (const each of warnings) appendAt(bySummary, each.summary, each);
  const lines = Array.from(bySummary, ([summary, [first, ...others]]) => {
    const where = first!.range?.file.name ? ` at ${placeOf(first!.range)}` : '';
    return harmless(`- ${summary}${where}${others[0] ? ` (and ${others.length} more)` : ''}\n`);
  });
  return `\n${paint('yellow', 'Warnings:')}\n${lines.join('')}For the details, run without -compact-warnings.\n`;
}
