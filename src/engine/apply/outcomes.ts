import { objectKey } from '../../state/state';
import type { Activity } from '../events';
import type { Change, Plan } from '../plan/plan';

export type Outcome = 'finished' | 'failed' | 'untried';

/** Half of a replacement, any other change, or the planning of a block that waits. */
export interface Step {
  readonly action: Activity['action'] | 'plan';
  readonly subject: string;
}

function stepsOf(change: Change): Step[] {
  const { action } = change;
  const actions = action === 'replace' ? (['delete', 'create'] as const) : action === 'no-op' ? [] : [action];
  return actions.map((each) => ({ action: each, subject: objectKey(change) }));
}

const keyOf = ({ action, subject }: Step): string => `${action} ${subject}`;

/** How far an apply has come, over all its rounds. */
export class Outcomes {
  hasBegun = false;
  private readonly steps = new Map<string, readonly [Step, Outcome]>();

  /** What is left to do is now the plan's changes and what waits in `shown`: a later plan may have less to do. */
  expect({ changes }: Plan, shown: Plan): void {
    this.hasBegun = true;
    for (const step of this.with('untried')) this.steps.delete(keyOf(step));
    const waits = shown.waiting.map(({ id }): Step => ({ action: 'plan', subject: id }));
    for (const step of [...changes.flatMap(stepsOf), ...waits]) this.steps.set(keyOf(step), [step, 'untried']);
  }

  async track(change: Change, half: 'delete' | 'create', work: Promise<boolean>): Promise<boolean> {
    const step = stepsOf(change).find(({ action }) => change.action !== 'replace' || action === half);
    const hasSucceeded = await work;
    if (step) this.steps.set(keyOf(step), [step, hasSucceeded ? 'finished' : 'failed']);
    return hasSucceeded;
  }

  with(wanted: Outcome): Step[] {
    return [...this.steps.values()].flatMap(([step, outcome]) => (outcome === wanted ? step : []));
  }
}
