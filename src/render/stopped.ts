// The end of an apply that failed or was interrupted.
import type { Outcome, Outcomes, Step } from '../engine/apply/outcomes';
import type { Message } from './json/stream';
import { harmless, type Look } from './look';

export interface Stopped {
  readonly outcomes: Outcomes;
  readonly isInterrupted: boolean;
  /** The next command, and what leads up to it. */
  readonly advice: string;
  readonly command: string;
}

const TITLES = { finished: 'Finished', failed: 'Failed', untried: 'Not tried' };
const OUTCOMES = Object.keys(TITLES) as Outcome[];
const MOST_LISTED = { finished: 10, failed: 50, untried: 10 };

function headline({ outcomes, isInterrupted }: Stopped): string {
  const counts = OUTCOMES.map((each) => `${outcomes.with(each).length} ${TITLES[each].toLowerCase()}`);
  return `The apply ${isInterrupted ? 'was interrupted' : 'stopped'}: ${counts.join(', ')}.`;
}

const stepLine = ({ action, subject }: Step): string =>
  `  ${(action === 'delete' ? 'destroy' : action).padEnd(7)}  ${harmless(subject)}\n`;

export function renderStopped(stopped: Stopped, { paint }: Look): string {
  const lists = OUTCOMES.map((outcome) => {
    const [steps, most] = [stopped.outcomes.with(outcome), MOST_LISTED[outcome]];
    const more = steps.length > most ? `  … and ${steps.length - most} more\n` : '';
    return steps[0] ? `\n${TITLES[outcome]}:\n${steps.slice(0, most).map(stepLine).join('')}${more}` : '';
  });
  return `\n${paint('red', headline(stopped))}\n${lists.join('')}\n${stopped.advice}\n    ${stopped.command}\n`;
}

export function stoppedMessage(stopped: Stopped, { secrets }: Look): Message {
  const { outcomes, isInterrupted, command } = stopped;
  const listOf = (outcome: Outcome): Record<string, string>[] =>
    outcomes.with(outcome).map(({ action, subject }) => ({ addr: secrets.maskKeys(subject), action }));
  return {
    type: 'apply_stopped',
    text: headline(stopped),
    interrupted: isInterrupted,
    finished: listOf('finished'),
    failed: listOf('failed'),
    not_tried: listOf('untried'),
    next_command: command,
  };
}
