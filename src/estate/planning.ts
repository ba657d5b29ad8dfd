// Plans many roots together. Each starts at once, and waits only where it reads the outputs of another.
import { diagnose } from '../engine/failures';
import type { TypeLookup } from '../engine/inspect';
import type { Foresight, Plan, PlanOptions } from '../engine/plan/plan';
import { type Diagnostic, error, fail, textOf } from '../language/syntax/diagnostics';
import type { Value } from '../language/values/value';
import { type Planned, planWith, type Prepared, prepare, savable } from '../roots/planning';
import { withLockedState } from '../roots/state';
import type { StateStore } from '../state/store';
import type { Estate, Member } from './estate';
import { foresightOf } from './foresight';
import { stateIdIn } from './survey';
import { turns } from './turns';

const PLANS_AT_ONCE = 32;

export interface RootPlan extends Planned {
  readonly typeOf: TypeLookup;
}

export type PlanOutcome =
  | ({ readonly kind: 'planned' } & RootPlan)
  | { readonly kind: 'failed'; readonly diagnostics: readonly Diagnostic[] }
  /** It reads a root that has no plan. */
  | { readonly kind: 'stopped'; readonly by: Member };

/** In order of waves. */
export type Plans = ReadonlyMap<Member, PlanOutcome>;

export const plansIn = (plans: Plans): Plan[] =>
  [...plans.values()].flatMap((each) => (each.kind === 'planned' ? each.plan : []));

/** A root that is ready to be planned, under its lock. */
export type Held = Prepared & { readonly store: StateStore; readonly options: PlanOptions };
/** A lock that is not held yet must not be taken before `turn`. */
export type Hold = <T>(member: Member, work: (held: Held) => Promise<T>, turn: Promise<unknown>) => Promise<T>;

/** Says where the output has gone that a reader's error is about. */
function removalsBehind(
  diagnostics: readonly Diagnostic[],
  reader: Member,
  read: ReadonlyMap<Member, Plan>,
): Diagnostic[] {
  const words = new Set(
    diagnostics.flatMap(({ detail, range }) => `${detail} ${range ? textOf(range) : ''}`.split(/[^\w-]+/)),
  );
  return [...read].flatMap(([owner, { outputs }]) =>
    outputs
      .filter(({ action, name }) => action === 'delete' && words.has(name))
      .map(({ name }) => {
        const detail = `${owner.name} would no longer have the output "${name}", and ${reader.name} reads it. Keep it until no root does.`;
        return error('An output is still in use', detail);
      }),
  );
}

/** A root that is destroyed already evaluates nothing: its providers may be configured from outputs that are gone too. */
function unlessCleared({ options, store: { contents }, environment }: Held): PlanOptions {
  if (options.mode !== 'destroy' || contents.objects.size + contents.unanswered.size + contents.outputs.size > 0)
    return options;
  return { ...options, skip: [...environment.graph.declarations.keys()] };
}

async function planOnce(estate: Estate, hold: Hold): Promise<{ plans: Plans; isOrdered: boolean }> {
  const members = estate.waves().flat();
  const owners = new Map(members.map((member) => [member.stateId, member]));
  const [outcomes, foresights] = [new Map<Member, Promise<PlanOutcome>>(), new Map<Member, Foresight | undefined>()];
  const locked = new Map<Member, Promise<unknown>>();
  let isOrdered = true;

  async function planMember(member: Member, onLocked: () => void): Promise<PlanOutcome> {
    const [read, known] = [new Map<Member, Plan>(), new Set(member.needs)];
    let stopper: Member | undefined;
    async function foresee({ project }: Prepared, config: Value): Promise<Foresight | undefined> {
      const id = await stateIdIn(project, config).catch(() => undefined);
      const owner = id === undefined ? undefined : owners.get(id);
      if (!owner || owner === member) return undefined;
      if (!known.has(owner)) {
        member.needs.add(owner);
        isOrdered = false;
        return undefined;
      }
      const outcome = await outcomes.get(owner)!;
      if (outcome.kind !== 'planned') fail('Not planned', `It reads ${(stopper = owner).name}, which has no plan.`);
      read.set(owner, outcome.plan);
      // A destroy goes the other way, so its readers find what is stored.
      return outcome.plan.mode === 'destroy' ? undefined : foresights.get(owner);
    }
    // So no root holds its lock while one that it reads waits for another run, which may be waiting for this lock.
    const turn = Promise.all(Array.from(known, (need) => locked.get(need)));
    try {
      return await hold(
        member,
        async (held) => {
          onLocked();
          let typeOf: TypeLookup | undefined;
          const options = { ...unlessCleared(held), foresee: (config: Value) => foresee(held, config) };
          const plan = await planWith(held, held.store, options, (_, lookup) => void (typeOf = lookup));
          foresights.set(member, foresightOf(member, plan));
          return { kind: 'planned', typeOf: typeOf!, ...savable(held.project, held.store, plan) };
        },
        turn,
      );
    } catch (thrown) {
      const diagnostics = diagnose(thrown, {}, 'Cannot plan');
      if (stopper) return { kind: 'stopped', by: stopper };
      return { kind: 'failed', diagnostics: [...diagnostics, ...removalsBehind(diagnostics, member, read)] };
    }
  }

  const inTurn = turns(PLANS_AT_ONCE);
  for (const member of members) {
    const start = (onLocked: () => void): unknown =>
      outcomes.set(member, inTurn(member.project, () => planMember(member, onLocked)).finally(onLocked));
    locked.set(member, new Promise<void>(start));
  }
  const settled = await Promise.all(outcomes.values());
  return { plans: new Map(members.map((member, at) => [member, settled[at]!])), isOrdered };
}

/** A plan may find a read of another root that the survey could not tell. All are then planned in the new order. */
export async function planHeld(estate: Estate, hold: Hold): Promise<Plans> {
  for (;;) {
    const { plans, isOrdered } = await planOnce(estate, hold);
    if (isOrdered) return plans;
  }
}

/** Each root is locked only while it is planned. */
export function planEstate(estate: Estate, options: PlanOptions, isQuiet = false): Promise<Plans> {
  return planHeld(estate, async ({ root }, work, turn) => {
    const prepared = await prepare(root, options, isQuiet);
    await turn;
    return withLockedState(prepared.project, 'plan', (store) => work({ ...prepared, store, options }));
  });
}
