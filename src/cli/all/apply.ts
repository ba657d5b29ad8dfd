import { INTERRUPTED } from '../../engine/failures';
import { hasChanges } from '../../engine/plan/plan';
import { applyEstate, type EstateApply, type Fate, isDone } from '../../estate/apply';
import type { Estate, Member } from '../../estate/estate';
import { openEstatePlan } from '../../estate/plan-file';
import { plansIn } from '../../estate/planning';
import { DiagnosticError, fail } from '../../language/syntax/diagnostics';
import { readStoredText } from '../../language/syntax/source';
import { renderFates, renderRoster } from '../../render/estate';
import { planOptionsOf } from '../../roots/plan-options';
import { isEstatePlan } from '../../roots/saved-plan';
import { outputsOf } from '../../state/codec';
import { approve, refuseChangesToSaved } from '../approval';
import type { Invocation, Run } from '../command';
import { textView } from '../views/text';
import { showPlans } from './plans';
import { findAndList, terminalOf, withEstate } from './session';

async function applyAll(whole: Invocation, estate: Estate, saved?: EstateApply['saved']): Promise<void> {
  const { spec, terminal, flags } = whole;
  const fates = new Map<Member, Fate>();
  const request: EstateApply = {
    options: planOptionsOf(spec.name === 'destroy' ? { ...flags, destroy: true } : flags),
    saved,
    async approve(plans, round) {
      if (round > 1) terminal.say(`\nRound ${round}: planning what waited.\n`);
      if (!showPlans(whole, plans))
        fail(
          'Not all roots have a plan',
          `So nothing ${round > 1 ? 'more ' : ''}was applied. See to the errors above, or leave a root out with -exclude-root.`,
        );
      const changing = plansIn(plans).find(hasChanges);
      if (changing) await approve(whole, changing);
    },
    applied: (member, plan, tally, { contents }) => terminalOf(member).view.applied(plan, tally, outputsOf(contents)),
  };
  await applyEstate(estate, request, fates).finally(
    () => fates.size > 0 && terminal.say(renderFates(fates, terminal.look)),
  );
  if ([...fates.values()].every(isDone)) return;
  if (terminal.signal.aborted) throw new DiagnosticError([INTERRUPTED]);
  const next = saved ? 'plan and apply again' : 'run the same command again';
  fail('The apply is not complete', `All finished work is recorded. See to any errors above, and ${next}.`);
}

export const applySaved = (whole: Invocation, text: string): Promise<void> =>
  withEstate(whole, async (estate) => {
    const { terminal, flags, operands } = whole;
    if (flags.includeRoot ?? flags.excludeRoot ?? flags.changedSince)
      fail('A saved plan cannot be changed', 'Choose the roots with the plan command.');
    // A live board is for one root.
    if (!flags.json) terminal.view = textView(terminal.streams, flags);
    const saved = await openEstatePlan(estate, operands[0]!, text);
    terminal.say(renderRoster(estate.waves(), terminal.look));
    await applyAll(whole, estate, saved);
  });

export const run: Run = (whole) => {
  const [path] = whole.operands;
  if (path !== undefined) {
    refuseChangesToSaved(whole.flags);
    const text = readStoredText(whole.root.workdir, path);
    if (isEstatePlan(text)) return applySaved(whole, text);
    fail('The plan is for one root', `${path} was not made with -all. Apply it without that flag.`);
  }
  return withEstate(whole, async (estate) => {
    await findAndList(whole, estate, true);
    await applyAll(whole, estate);
  });
};
