import { makePlan } from '../engine/plan/planner';
import { fail } from '../language/syntax/diagnostics';
import { contains } from '../state/address';
import { check, type RootContext } from './context';
import { planOptionsOf, targetIn } from './plan-options';
import { prepare } from './planning';
import { editState } from './state';

// Accepts the differences that came back after they were applied, or takes that back.

/** Gives a line for each instance. */
export async function accept(context: RootContext, text: string, undoes: boolean): Promise<string[]> {
  const target = targetIn(text);
  const prepared = await prepare(context, { isQuiet: true });
  return editState(prepared.project, 'accept', async (contents) => {
    const { environment, variables } = prepared;
    const basis = { identity: { lineage: '', serial: 0 }, contents };
    const made = undoes ? undefined : await makePlan(environment, basis, variables, planOptionsOf({ target: [text] }));
    check(context.user, made?.diagnostics ?? []);
    const recurring = new Map(
      made?.plan!.changes.map((each) => [each.previousAddress ?? each.address.text, each.recurring]),
    );
    const lines = [...contents.objects].flatMap(([key, object]) => {
      const { address, record } = object;
      const pairs = undoes ? record.tsiac?.accepted : recurring.get(key);
      if (!pairs || !contains(target, address)) return [];
      const accepted = undoes ? undefined : { ...record.tsiac?.accepted, ...pairs };
      contents.objects.set(key, { ...object, record: { ...record, tsiac: { ...record.tsiac, accepted } } });
      return `${key}: the difference in ${Object.keys(pairs).join(', ')} ${undoes ? 'counts again' : 'is accepted, until either value changes'}.`;
    });
    if (lines[0]) return lines;
    if (undoes) fail('Nothing to take back', `No difference of ${text} is accepted.`);
    fail(
      'Nothing to accept',
      `No difference of ${text} has come back after it was applied. Apply first, or use ignore_changes.`,
    );
  });
}
