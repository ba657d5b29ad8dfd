import { destinationOf } from '../../engine/plan/move-statements';
import { renameDependencies } from '../../engine/plan/moves';
import { fail } from '../../language/syntax/diagnostics';
import { targetIn } from '../../roots/plan-options';
import { formatTarget, type Target } from '../../state/address';
import { sortedObjects } from '../../state/format';
import { objectKey } from '../../state/state';
import type { Run } from '../command';
import { refuseMissing, showEdit } from '../state-edit';

const kindOf = ({ resource }: Target): string =>
  resource ? `a ${resource.mode === 'data' ? 'data source' : 'resource'} of type ${resource.type}` : 'a module';

export const run: Run = (invocation) => {
  const [from, to] = invocation.operands.map(targetIn) as [Target, Target];
  const [source, destination] = [formatTarget(from), formatTarget(to)];
  if (kindOf(from) !== kindOf(to)) {
    fail('Invalid move', `${source} is ${kindOf(from)}, and ${destination} is ${kindOf(to)}. Both must be the same.`);
  }
  if (source === destination) fail('Invalid move', 'The two addresses are the same.');
  return showEdit(invocation, 'state mv', (contents) => {
    const { objects } = contents;
    const moves = sortedObjects(objects.values()).flatMap((object) => {
      const address = destinationOf(object.address, from, to);
      return address ? [{ object, moved: { ...object, address } }] : [];
    });
    if (moves.length === 0) refuseMissing(source, contents);
    for (const { object } of moves) objects.delete(objectKey(object));
    // What the way back would take is in the way.
    const blocking = [...objects.values()].find(({ address }) => destinationOf(address, to, from));
    if (blocking)
      fail('The address is taken', `The state already holds ${objectKey(blocking)}. Move or remove it first.`);
    for (const { moved } of moves) objects.set(objectKey(moved), moved);
    renameDependencies(
      contents,
      moves.map(({ object, moved }) => [object.address, moved.address]),
    );
    const verb = invocation.flags.dryRun ? 'Would move' : 'Moved';
    return moves.map(({ object, moved }) => `${verb} ${object.address.text} to ${moved.address.text}`);
  });
};
