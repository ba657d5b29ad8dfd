import { waitText } from '../../engine/plan/plan';
import { fail } from '../../language/syntax/diagnostics';
import { didYouMean } from '../../language/syntax/suggest';
import { renderWhy } from '../../render/why';
import { planOptionsOf, targetIn } from '../../roots/plan-options';
import { contains, formatTarget, withoutKeys } from '../../state/address';
import type { Run } from '../command';

export const run: Run = async ({ root, terminal, flags, operands }) => {
  const [text, options] = [operands[0]!, planOptionsOf(flags)];
  const target = targetIn(text);
  const { plan } = await root.plan(options);
  const subjects = plan.changes.filter(({ address }) => contains(target, address));
  const id = formatTarget(withoutKeys(target));
  const waits = plan.waiting.filter((wait) => `${wait.id}.`.startsWith(`${id}.`) || id.startsWith(`${wait.id}.`));
  if (subjects.length + waits.length === 0) {
    const known = plan.changes.map(({ address }) => address.text);
    fail('No such instance', `Neither the configuration nor the state has ${text}.${didYouMean(text, known)}`);
  }
  terminal.say(
    renderWhy(plan, subjects, terminal.look) +
      waits.map((wait) => `${wait.id} waits\n  because ${waitText(wait)}\n`).join(''),
  );
};
