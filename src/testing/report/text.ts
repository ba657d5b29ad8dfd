// A suite's progress for people, in Terraform's lines.
import { dirname } from 'node:path';
import { type Diagnostic, hasErrors } from '../../language/syntax/diagnostics';
import { renderCompactWarnings, renderDiagnostics } from '../../render/diagnostics';
import { harmless, type Look, type Tone } from '../../render/look';
import { renderPlan } from '../../render/plan-text';
import { renderState } from '../../render/state-text';
import { countOf, type Remains, type Reporter, type Shown, type Status, type SuiteResult } from '../results';

const TONES: Readonly<Record<Status, Tone>> = { skip: 'dim', pass: 'green', fail: 'red', error: 'red' };

export const statusText = (status: Status, { paint }: Look): string =>
  paint(TONES[status], status === 'error' ? 'fail' : status);

export const PROGRESS = { starting: 'in progress', teardown: 'tearing down' };

export function summaryText({ status, files }: SuiteResult, { paint }: Look): string {
  const runs = files.flatMap((file) => file.runs);
  const verdict = status === 'fail' || status === 'error' ? paint('red', 'Failure!') : paint('green', 'Success!');
  const [failed, skipped] = [countOf(runs, 'fail') + countOf(runs, 'error'), countOf(runs, 'skip')];
  return `${verdict} ${countOf(runs, 'pass')} passed, ${failed} failed${skipped > 0 ? `, ${skipped} skipped` : ''}.`;
}

export function remainsText(file: string, { run, path, objects }: Remains): string {
  const lines = objects.map(
    ({ instance, deposed }) => `  - ${instance}${deposed ? ` (deposed object ${deposed})` : ''}\n`,
  );
  return harmless(
    `These objects of run "${run}" in ${file} were not destroyed:\n${lines.join('')}` +
      `They are recorded in ${path}, and the next tsiac test tries again. If you delete them yourself, remove ${dirname(path)}.\n`,
  );
}

function shownText(shown: Shown, look: Look): string {
  if ('plan' in shown) return `${renderPlan(shown.plan, shown.typeOf, look, 'usual')}\n`;
  return `\n${renderState(shown.objects, shown.outputs, look)}\n`;
}

export function textReporter(
  look: Look,
  out: (text: string) => void,
  err: (text: string) => void,
  isCompact = false,
): Reporter {
  const warned = new Set<string>();
  /** A module's warnings would be the same in each of its runs. */
  function tell(diagnostics: readonly Diagnostic[]): void {
    const texts = diagnostics.filter((each) => {
      const text = renderDiagnostics([each], look);
      return each.severity === 'error' || (!warned.has(text) && warned.add(text));
    });
    const render = isCompact && !hasErrors(texts) ? renderCompactWarnings : renderDiagnostics;
    if (texts[0]) err(`${render(texts, look)}\n`);
  }
  return {
    found: () => undefined,
    file: (name, progress) => out(`${harmless(name)}... ${look.paint('dim', PROGRESS[progress])}\n`),
    runStarted: () => undefined,
    runEnded(_file, { name, status, shown, diagnostics }) {
      out(`  run "${name}"... ${statusText(status, look)}\n${shown ? shownText(shown, look) : ''}`);
      tell(diagnostics);
    },
    remains: (file, remains) => err(`\n${remainsText(file, remains)}`),
    fileEnded({ name, status, diagnostics }) {
      tell(diagnostics);
      out(`${harmless(name)}... ${statusText(status, look)}\n`);
    },
    ended: (result) => out(`\n${summaryText(result, look)}\n`),
  };
}
