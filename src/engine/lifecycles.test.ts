// Random graphs and edits, with failures injected, against the invariants of planning and applying.
import fc from 'fast-check';
import { engine } from '../../test/support/engine';
import { fakeCloud, type FakeCall } from '../../test/support/fake-cloud';
import { hasErrors } from '../language/syntax/diagnostics';
import { declarationOf } from '../state/address';
import { hasChanges } from './plan/plan';

const BLOCKS = 6;
/** `SEED=new` takes a fresh one, which a failure prints. */
const SEED = process.env.SEED === 'new' ? Date.now() : Number(process.env.SEED ?? 20261225);
const RUNS = Number(process.env.RUNS ?? 120);

const block = fc.record({
  present: fc.integer({ min: 0, max: 5 }).map(Boolean),
  count: fc.option(fc.nat(2), { nil: undefined, freq: 2 }),
  createFirst: fc.integer({ min: 0, max: 4 }).map((draw) => draw === 0),
  soft: fc.nat(1),

  hard: fc.nat(1),
  links: fc.array(fc.constantFrom('none', 'none', 'soft', 'hard', 'local', 'depends_on'), {
    minLength: BLOCKS,
    maxLength: BLOCKS,
  }),
});
const step = fc.record({
  blocks: fc.array(block, { minLength: BLOCKS, maxLength: BLOCKS }),
  order: fc.shuffledSubarray([...Array(BLOCKS).keys()], { minLength: BLOCKS }),
  faults: fc.infiniteStream(fc.constantFrom(...Array(8).fill(undefined), 'before', 'halfway')),
  delays: fc.infiniteStream(fc.noBias(fc.nat(8))),
  fails: fc.boolean(),
  loses: fc.option(fc.nat(), { nil: undefined, freq: 2 }),
});

/** A block may depend only on those before it in `order`. */
function configuration(blocks: any[], order: number[]) {
  const dependencies = new Map<string, string[]>();
  const text = order.flatMap((index, position) => {
    const { present, count, createFirst, soft, hard, links } = blocks[index];
    if (!present) return [];
    const earlier = order.slice(0, position).filter((other) => blocks[other].present && links[other] !== 'none');
    dependencies.set(
      `fake_thing.r${index}`,
      earlier.map((other) => `fake_thing.r${other}`),
    );
    const linked = (kind: string, write: (other: number) => string) =>
      earlier.filter((other) => links[other] === kind).map(write);
    const ids = (other: number) => `fake_thing.r${other}[*].id`;
    return `
      locals { ids${index} = ${ids(index)} }
      resource "fake_thing" "r${index}" {
        ${count === undefined ? '' : `count = ${count}`}
        label = "fake_thing.r${index}"
        soft = flatten([${[`"v${soft}"`, ...linked('soft', ids), ...linked('local', (other) => `local.ids${other}`)]}])
        hard = flatten([${[`"v${hard}"`, ...linked('hard', ids)]}])
        depends_on = [${linked('depends_on', (other) => `fake_thing.r${other}`)}]
        lifecycle { create_before_destroy = ${createFirst} }
      }`;
  });
  return { text: text.join('\n'), dependencies };
}

function expectOrder(all: FakeCall[], configured: Map<string, string[]>, plan: any) {
  // Under create_before_destroy, an object whose create never finished is deleted just before its replacement.
  // Without it, one that is left over still goes last.
  const unfinished = [...plan.start.objects.values()]
    .filter(({ address, record, deposed }) =>
      plan.createFirst.includes(declarationOf(address)) ? record.tsiac?.unfinished : deposed,
    )
    .map(({ record }) => record.attributes.id);
  const calls = all.filter(({ id }) => !unfinished.includes(id));
  const of = (id: string, isDelete: boolean) =>
    calls.filter(({ label, action }) => label === id && action !== 'read' && (action === 'delete') === isDelete);
  const inOrder = (first: FakeCall[], second: FakeCall[]) => {
    for (const a of first)
      for (const b of second)
        if (a.ended > b.started) throw new Error(`${b.action} ${b.label} did not wait for ${a.action} ${a.label}`);
  };
  const pairs = [...configured].flatMap(([b, all]) => all.map((a) => [b, a]));
  for (const [b, a] of pairs) inOrder(of(a, false), of(b, false));
  for (const { address, record } of plan.start.objects.values()) {
    for (const a of record.dependencies ?? []) pairs.push([declarationOf(address), a]);
  }
  for (const [b, a] of pairs) {
    inOrder(of(b, true), of(a, true));
    for (const [deleted, written] of [
      [a, b],
      [b, a],
    ]) {
      if (plan.createFirst.includes(deleted)) inOrder(of(written, false), of(deleted, true));
      else inOrder(of(deleted, true), of(written, false));
    }
  }
}

async function live(steps: any[], keepsDirection: boolean) {
  const cloud = fakeCloud();
  const run = engine(cloud.providers);
  async function expectNothingOrphaned() {
    const stored = (await run.objects()).map(({ record }) => record.attributes.id);
    expect(stored.sort()).toEqual([...cloud.things.keys()].sort());
  }
  for (const [number, { blocks, order, faults, delays, fails, loses }] of steps.entries()) {
    const { text, dependencies } = configuration(blocks, keepsDirection ? [...order].sort() : order);
    if (loses !== undefined) cloud.things.delete([...cloud.things.keys()][loses % cloud.things.size]);
    cloud.delay = () => delays.next().value;
    const [plan, again] = [await run.plan(text), await run.plan(text)];
    expect({ ...again, time: 0, apply: 0 }).toEqual({ ...plan, time: 0, apply: 0 });
    cloud.calls.length = 0;
    cloud.fault = () => (fails && number < steps.length - 1 ? faults.next().value : undefined);
    const { diagnostics } = await plan.apply();
    cloud.fault = () => undefined;
    if (keepsDirection) expectOrder(cloud.calls, dependencies, plan);
    await expectNothingOrphaned();
    for (const { detail } of diagnostics) expect(detail).toMatch(/^injected/);
    if (hasErrors(diagnostics)) continue;
    expect(hasChanges(await run.plan(text))).toBe(false);
    const referred = [...cloud.things.values()].flatMap(({ soft, hard }) => [...soft, ...hard]);
    expect(referred.filter((id) => id.startsWith('id-') && !cloud.things.has(id))).toEqual([]);
  }
  await run.apply('', { mode: 'destroy' });
  expect([cloud.things.size, await run.objects()]).toEqual([0, []]);
}

const steps = fc.array(step, { minLength: 2, maxLength: 5 });

test('order is respected, nothing is orphaned, and the plan after a successful apply is empty', () =>
  fc.assert(
    fc.asyncProperty(steps, (each) => live(each, true)),
    { seed: SEED, numRuns: RUNS, endOnFailure: true },
  ));

test('dependencies that turn round cause no cycle and lose nothing', () =>
  fc.assert(
    fc.asyncProperty(steps, (each) => live(each, false)),
    { seed: SEED, numRuns: RUNS, endOnFailure: true },
  ));
