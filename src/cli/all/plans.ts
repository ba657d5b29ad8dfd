// Shows the plans of many roots, in the order in which they apply.
import { hasChanges } from '../../engine/plan/plan';
import type { Member } from '../../estate/estate';
import { type Plans, plansIn } from '../../estate/planning';
import type { Diagnostic } from '../../language/syntax/diagnostics';
import { estateMarkdown, type Part, rootHeading, renderPlanTotals } from '../../render/estate';
import { renderDrift } from '../../render/plan-text';
import { explainer } from '../../render/causes';
import type { Invocation } from '../command';
import { inRoot } from '../views/root';
import { terminalOf } from './session';

/** Tells whether all roots have a plan. */
export function tellFailures(plans: Plans): boolean {
  for (const [member, outcome] of plans) if (outcome.kind === 'failed') terminalOf(member).tell(outcome.diagnostics);
  return plansIn(plans).length === plans.size;
}

/** Tells whether all roots have a plan. */
export function showPlans(
  { terminal, flags }: Invocation,
  plans: Plans,
  warningsOf = (member: Member): readonly Diagnostic[] => terminalOf(member).told,
): boolean {
  const isMarkdown = flags.format === 'markdown';
  for (const [member, outcome] of isMarkdown ? [] : plans) {
    if (outcome.kind !== 'planned') continue;
    const [{ plan, typeOf }, { view, look }] = [outcome, terminalOf(member)];
    const hasNews = hasChanges(plan) || renderDrift({ look, typeOf, explain: explainer(plan) }, plan) !== '';
    if (hasNews && !view.send) terminal.say(rootHeading(member.name, look));
    if (hasNews || view.send) view.plan(plan, typeOf, []);
  }
  const isComplete = tellFailures(plans);
  if (isMarkdown) {
    const partOf = (member: Member): Part => ({
      look: terminalOf(member).look,
      diagnostics: warningsOf(member).map((each) => inRoot(member.name, each)),
    });
    terminal.give(estateMarkdown(plans, partOf, Boolean(flags.full)));
  }
  terminal.say(renderPlanTotals(plans, terminal.look));
  return isComplete;
}
