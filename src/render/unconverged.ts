import { isListed, isPending, type Plan, waitText } from '../engine/plan/plan';
import { objectKey } from '../state/state';
import { explainer } from './causes';
import type { Look } from './look';

/** What a plan would still change straight after an apply. */
export function renderUnconverged(plan: Plan, { paint }: Look): string {
  const explain = explainer(plan);
  const lines = [
    ...plan.changes
      .filter(isListed)
      .flatMap((change) => change.causes.map((cause) => `${objectKey(change)}: ${explain.step(cause, change)}`)),
    ...plan.outputs.filter(isPending).map(({ name }) => `output.${name}`),
    ...plan.waiting.map((wait) => `${wait.id}: ${waitText(wait)}`),
  ];
  return `\n${paint('red', 'The apply did not converge.')} The next plan would change:\n${lines.map((line) => `  ${line}\n`).join('')}`;
}
