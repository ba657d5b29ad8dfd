import { hasChanges } from '../../engine/plan/plan';
import { printEstatePlan } from '../../estate/plan-file';
import { planEstate, plansIn, type RootPlan } from '../../estate/planning';
import { detachedWarnings } from '../../render/diagnostics';
import { planOptionsOf } from '../../roots/plan-options';
import type { Run } from '../command';
import { savePlan } from '../commands/plan';
import { showPlans } from './plans';
import { findAndList, terminalOf, withEstate } from './session';

export const run: Run = (whole) =>
  withEstate(whole, async (estate) => {
    const { flags } = whole;
    const options = planOptionsOf(flags);
    await findAndList(whole, estate, true);
    const plans = await planEstate(estate, options);
    if (!showPlans(whole, plans)) return 1;
    if (flags.out !== undefined) {
      const saved = Array.from(plans, async ([member, outcome]) => {
        const warnings = detachedWarnings(terminalOf(member).told, member.root.secrets);
        return [member, await (outcome as RootPlan).toSave(warnings)] as const;
      });
      await savePlan(whole, flags.out, await printEstatePlan(new Map(await Promise.all(saved))));
    }
    return flags.detailedExitcode && plansIn(plans).some(hasChanges) ? 2 : 0;
  });
