// What is said of many roots together: their list, and the end of a plan or an apply.
import { hasChanges, isListed } from '../engine/plan/plan';
import type { Fate } from '../estate/apply';
import type { Member } from '../estate/estate';
import { type PlanOutcome, type Plans, plansIn } from '../estate/planning';
import type { Diagnostic } from '../language/syntax/diagnostics';
import { renderDiagnostics } from './diagnostics';
import type { Document } from './json/values';
import { asOneLine, counted, type Look, plain, shortened } from './look';
import { BUDGET_BYTES, codeBlock, codeSpan, planMarkdown } from './markdown';
import { summaryLine } from './plan-summary';

type Waves = readonly (readonly Member[])[];

const namesOf = (members: Iterable<Member>): string[] => Array.from(members, ({ name }) => name).sort();

function table(rows: readonly (readonly [name: string, text: string])[]): string {
  const width = rows.reduce((most, [name]) => Math.max(most, name.length), 0);
  return rows.map(([name, text]) => `${asOneLine(`  ${name.padEnd(width)}  ${text}`).trimEnd()}\n`).join('');
}

export function renderRoster(waves: Waves, { paint }: Look): string {
  const members = waves.flat();
  if (!members[0]) return 'No root is affected.\n';
  const rows = members.map(
    ({ name, needs }) => [name, needs.size > 0 ? `reads ${namesOf(needs).join(', ')}` : ''] as const,
  );
  return `${paint('bold', `${counted(members.length, 'root')}:`)}\n${table(rows)}`;
}

export const rootsJson = (waves: Waves): Document => ({
  roots: waves.flatMap((members, wave) => members.map(({ name, needs }) => ({ name, needs: namesOf(needs), wave }))),
  waves: waves.map(namesOf),
});

export const rootHeading = (name: string, { paint }: Look): string =>
  `\n${paint('bold', `=== ${asOneLine(name)} ===`)}\n`;

function outcomeText(outcome: PlanOutcome): string | undefined {
  if (outcome.kind !== 'planned')
    return outcome.kind === 'failed' ? 'failed' : `not planned: it reads ${outcome.by.name}`;
  const { plan } = outcome;
  const counts = summaryLine(plan).slice('Plan: '.length, -1);
  if (plan.waiting[0]) return `${counts}, and some blocks wait`;
  return plan.changes.some(isListed) ? counts : hasChanges(plan) ? 'only the state changes' : undefined;
}

const rowsOf = (plans: Plans): [Member, string][] =>
  [...plans].flatMap(([member, outcome]): [Member, string][] => {
    const text = outcomeText(outcome);
    return text ? [[member, text]] : [];
  });

function verdictOn(plans: Plans): string {
  const planned = plansIn(plans);
  const [all, changing] = [counted(plans.size, 'root'), planned.filter(hasChanges).length];
  if (planned.length < plans.size)
    return `The plan failed: ${plans.size - planned.length} of ${all} could not be planned.`;
  if (plans.size === 0) return 'No changes. No root is affected.';
  if (changing === 0) return `No changes. Your infrastructure matches the configuration of ${all}.`;
  return `${summaryLine({ changes: planned.flatMap(({ changes }) => changes) })} It changes ${changing} of ${all}.`;
}

export function renderPlanTotals(plans: Plans, look: Look): string {
  const rows = rowsOf(plans).map(([{ name }, text]) => [name, text] as const);
  return `${rows[0] ? `${rootHeading('All roots', look)}\n${table(rows)}` : ''}\n${look.paint(rows[0] ? 'bold' : 'green', verdictOn(plans))}\n`;
}

const FATES = {
  applied: 'applied',
  failed: 'failed',
  interrupted: 'interrupted',
  waiting: 'applied, but for the blocks that wait',
};

export function renderFates(fates: ReadonlyMap<Member, Fate>, look: Look): string {
  const rows = [...fates].flatMap(([{ name }, fate]): [string, string][] =>
    fate.kind === 'unchanged'
      ? []
      : [[name, fate.kind === 'stopped' ? `not tried: it comes after ${fate.by.name}` : FATES[fate.kind]]],
  );
  const done = [...fates.values()].filter(({ kind }) => kind === 'applied').length;
  const verdict =
    done === rows.length ? look.paint('green', `Complete! ${done} of ${counted(fates.size, 'root')} changed.`) : '';
  return `${rows[0] ? `${rootHeading('All roots', look)}\n${table(rows)}` : ''}${verdict && `\n${verdict}\n`}`;
}

/** How one root is shown, and what was told of it. */
export interface Part {
  readonly look: Look;
  readonly diagnostics: readonly Diagnostic[];
}

/** Below this, a root's share of the comment would say nothing. */
const LEAST_ROOM = 1500;

function gravityOf(outcome: PlanOutcome): number {
  if (outcome.kind !== 'planned') return outcome.kind === 'failed' ? 2 : 0;
  return Number(outcome.plan.changes.some(({ action }) => action === 'delete' || action === 'replace'));
}

/** One comment. Each root gets an equal share of the room that is left, so a large one cannot crowd out the others. */
export function estateMarkdown(inOrder: Plans, partOf: (member: Member) => Part, isFull: boolean): string {
  // What comes last may be left out, so errors come first, and then the roots that destroy something.
  const plans = new Map([...inOrder].sort(([, a], [, b]) => gravityOf(b) - gravityOf(a)));
  const rows = rowsOf(plans);
  let text = `### ${verdictOn(plans)}\n\n`;
  const room = (): number => BUDGET_BYTES - Buffer.byteLength(text);
  const leftOut = (count: number, noun: string): string => `\n_${counted(count, noun)} left out for length._\n`;
  for (const [at, [{ name }, verdict]] of rows.entries()) {
    const isCrowded = room() < BUDGET_BYTES / 2;
    text += isCrowded
      ? leftOut(rows.length - at, 'more root')
      : `- ${codeSpan(asOneLine(name))}: ${codeSpan(asOneLine(verdict))}\n`;
    if (isCrowded) break;
  }
  const shown = [...plans].filter(
    ([member, outcome]) => outcome.kind !== 'stopped' && (outcomeText(outcome) ?? partOf(member).diagnostics[0]),
  );
  for (const [at, [member, outcome]] of shown.entries()) {
    if (room() < LEAST_ROOM) return text + leftOut(shown.length - at, 'more plan');
    const { look: own, diagnostics } = partOf(member);
    const [look, share] = [{ ...own, paint: plain }, Math.max(LEAST_ROOM, room() / (shown.length - at))];
    text += `\n## ${codeSpan(asOneLine(member.name))}\n\n`;
    text +=
      outcome.kind === 'planned'
        ? planMarkdown(outcome.plan, outcome.typeOf, look, diagnostics, isFull, share - 500)
        : codeBlock(
            shortened(look.secrets.maskKeys(renderDiagnostics(diagnostics, look)), Math.floor(share / 3)),
            'text',
          );
  }
  return text;
}
