// Applies many roots: all are locked and planned, one approval is given, and each goes once those before it are done.
import { applyPlan } from '../engine/apply/applier';
import type { Tally } from '../engine/apply/applying';
import { diagnose, INTERRUPTED } from '../engine/failures';
import { hasChanges, type Plan, type PlanOptions, waitText } from '../engine/plan/plan';
import type { SavedPlan } from '../engine/plan/plan-file';
import { mapConcurrently, schedule } from '../engine/schedule';
import { fail, hasErrors } from '../language/syntax/diagnostics';
import { appendAt } from '../maps';
import { forNextRound, isHopeless } from '../roots/apply';
import { check } from '../roots/context';
import { prepare } from '../roots/planning';
import { checkFresh, prepareSaved } from '../roots/saved-plan';
import { loadLocked, slotOf } from '../roots/state';
import type { StateStore } from '../state/store';
import type { Estate, Member } from './estate';
import { blame, withLocks } from './locks';
import { type Held, planHeld, type Plans, plansIn } from './planning';
import { turns } from './turns';

const APPLIES_AT_ONCE = 10;

export type Fate =
  | { readonly kind: 'applied' | 'unchanged' | 'failed' | 'interrupted' }
  /** All that its plan showed is done, and some blocks could not be planned yet. */
  | { readonly kind: 'waiting' }
  | { readonly kind: 'stopped'; readonly by: Member };

export const isDone = ({ kind }: Fate): boolean => kind === 'applied' || kind === 'unchanged';

export interface EstateApply {
  readonly options: PlanOptions;
  readonly saved?: ReadonlyMap<Member, SavedPlan> | undefined;
  /** Shows the plans of a round. Throws if they are not to be applied. */
  approve(plans: Plans, round: number): Promise<void>;
  applied(member: Member, plan: Plan, tally: Tally, store: StateStore): void;
}

/** Does the same for each root, and goes on only if none fails. */
async function forAll<T>(members: readonly Member[], work: (member: Member) => Promise<T>): Promise<Map<Member, T>> {
  const [inTurn, faults] = [turns(members.length || 1), [] as unknown[]];
  const results = await mapConcurrently(members, (member) =>
    inTurn(member.project, () => work(member)).catch((thrown) => void faults.push(blame(member, thrown))),
  );
  if (faults[0]) throw faults[0];
  return new Map(members.map((member, at) => [member, results[at]!]));
}

/** A root that fails, or is left waiting, stops those that come after it and no other. */
async function applyInOrder(
  plans: ReadonlyMap<Member, Plan>,
  ready: ReadonlyMap<Member, Held>,
  request: EstateApply,
  fates: Map<Member, Fate>,
): Promise<void> {
  const before = new Map<Member, Member[]>();
  for (const [member, { mode }] of plans) {
    for (const need of [...member.needs].filter((each) => plans.has(each)))
      appendAt(before, ...((mode === 'destroy' ? [need, member] : [member, need]) as [Member, Member]));
  }
  const inTurn = turns(APPLIES_AT_ONCE);
  async function applyOne(member: Member): Promise<Fate> {
    const [plan, { environment, store }, { user }] = [plans.get(member)!, ready.get(member)!, member.root];
    const by = before.get(member)?.find((each) => !isDone(fates.get(each)!));
    if (by) return { kind: 'stopped', by };
    if (user.signal.aborted) return { kind: 'interrupted' };
    try {
      const { tally, diagnostics } = await applyPlan(environment, plan, store, request.saved !== undefined);
      check(user, diagnostics);
      if (hasChanges(plan)) request.applied(member, plan, tally, store);
      const hasChanged = hasChanges(plan) || fates.get(member)?.kind === 'waiting';
      return { kind: plan.waiting[0] ? 'waiting' : hasChanged ? 'applied' : 'unchanged' };
    } catch (thrown) {
      // The whole run says once that it was interrupted.
      const faults = diagnose(thrown, {}, 'Cannot apply').filter(({ summary }) => summary !== INTERRUPTED.summary);
      user.tell(faults);
      return { kind: user.signal.aborted && !hasErrors(faults) ? 'interrupted' : 'failed' };
    }
  }
  await schedule(
    plans.keys(),
    (member) => before.get(member) ?? [],
    async (member) => Boolean(fates.set(member, await inTurn(ready.get(member)!.project, () => applyOne(member)))),
  );
}

/** What waited is planned in another round, and with it the roots that it held back. */
async function applyInRounds(
  estate: Estate,
  ready: Map<Member, Held>,
  request: EstateApply,
  fates: Map<Member, Fate>,
): Promise<void> {
  const isDue = (member: Member): boolean => {
    const fate = fates.get(member)!;
    return fate.kind === 'waiting' || (fate.kind === 'stopped' && isDue(fate.by) && ![...member.needs].some(isLost));
  };
  const isLost = (member: Member): boolean => !isDue(member) && !isDone(fates.get(member)!);
  for (let round = 1; estate.members[0]; round++) {
    const outcomes = await planHeld(estate, (member, work) => work(ready.get(member)!));
    const plans = new Map(
      [...outcomes].flatMap(([member, each]) => (each.kind === 'planned' ? [[member, each.plan]] : [])),
    );
    const stuck = [...plans.keys()].find((member) => plans.get(member)!.waiting[0]);
    if (stuck && isHopeless(round, plansIn(outcomes))) {
      const wait = plans.get(stuck)!.waiting[0]!;
      const detail = `After ${round - 1} rounds, ${wait.id} in ${stuck.name} cannot be planned, because ${waitText(wait)}.`;
      fail('Some blocks still wait', detail);
    }
    await request.approve(outcomes, round);
    await applyInOrder(plans, ready, request, fates);
    for (const [member, plan] of plans) {
      const held = ready.get(member)!;
      if (fates.get(member)!.kind === 'waiting')
        ready.set(member, { ...held, options: forNextRound(held.options, plan) });
    }
    const due = new Set(estate.members.filter(isDue));
    estate.keep((member) => due.has(member));
  }
}

/** Keeps `fates` up to date, also when it throws. */
export async function applyEstate(estate: Estate, request: EstateApply, fates: Map<Member, Fate>): Promise<void> {
  const { saved, options } = request;
  const members = estate.waves().flat();
  const prepared = await forAll(members, (member) =>
    saved ? prepareSaved(member.root, saved.get(member)!) : prepare(member.root, options),
  );
  const slots = await forAll(members, (member) => slotOf(prepared.get(member)!.project));
  await withLocks(slots, async () => {
    const ready = await forAll(members, async (member) => {
      const store = await loadLocked(member.root, slots.get(member)!);
      if (saved) checkFresh(saved.get(member)!, store);
      return { ...prepared.get(member)!, store, options };
    });
    if (!saved) return applyInRounds(estate, ready, request, fates);
    const plans = members.map(
      (member) => [member, { ...saved.get(member)!.plan, variables: ready.get(member)!.variables }] as const,
    );
    return applyInOrder(new Map(plans), ready, request, fates);
  });
}
