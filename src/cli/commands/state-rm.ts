import { destinationOf } from '../../engine/plan/move-statements';
import { targetIn } from '../../roots/plan-options';
import { sortedObjects } from '../../state/format';
import { objectKey } from '../../state/state';
import type { Run } from '../command';
import { refuseMissing, showEdit } from '../state-edit';

export const run: Run = (invocation) =>
  showEdit(invocation, 'state rm', (contents) => {
    const all = sortedObjects(contents.objects.values());
    const removed = invocation.operands.flatMap((text) => {
      const target = targetIn(text);
      // What a move would take: only the last step of an address stands for all its keys.
      const named = all.filter(({ address }) => destinationOf(address, target, target));
      return named.length > 0 ? named.map(objectKey) : refuseMissing(text, contents);
    });
    for (const key of removed) contents.objects.delete(key);
    return removed.map((key) => `${invocation.flags.dryRun ? 'Would remove' : 'Removed'} ${key}`);
  });
