// Deletes or forgets one stored object.
import { NULL, type Value } from '../../language/values/value';
import { declarationOf } from '../../state/address';
import { editFor } from '../../state/journal';
import { objectKey, type StoredObject } from '../../state/state';
import { announced } from '../events';
import { removalOf, resourceAt } from '../graph/declarations';
import type { Change } from '../plan/plan';
import { refuseSecondCreate } from '../plan/recovery';
import { runProvisioners } from '../provisioners/run';
import { identityName, qualified } from '../remote-names';
import { memberScope, withSelf } from '../walk/expansion';
import { idOf } from '../walk/sites';
import { callAbout, keeperOf, restore } from '../walk/stored';
import { bareInstance, type Walk } from '../walk/walk';
import type { Applying } from './applying';
import { unlink } from './unlink';

/** A tainted object was never set up, so it is not torn down either. */
async function provisionDestroy(walk: Walk, stored: StoredObject, self: Value): Promise<void> {
  const id = declarationOf(stored.address);
  const owner = resourceAt(walk.graph, id) ?? removalOf(walk.graph, id);
  const provisioners = owner?.provisioners.filter(({ when }) => when === 'destroy') ?? [];
  if (!owner || provisioners.length === 0 || stored.record.status === 'tainted') return;
  if (stored.deposed !== undefined) {
    // As in Terraform. The replacement is in place by now, and a teardown could undo what it has set up.
    const line = 'Not run for an object that create_before_destroy has replaced.';
    return walk.emit({ kind: 'provisioner', subject: objectKey(stored), type: provisioners[0]!.type, line });
  }
  // The module instance may be gone, and these provisioners need nothing from it.
  const { scope } = bareInstance(walk, owner.node);
  await runProvisioners(walk, provisioners, objectKey(stored), withSelf(memberScope(scope, stored.address), self));
}

export async function deleteObject(applying: Applying, change: Change): Promise<void> {
  const { walk, plan, store, names, deposed, tally } = applying;
  const subject = objectKey({ address: change.address, deposed: change.deposed ?? deposed.get(change.address.text) });
  const stored = store.contents.objects.get(subject)!;
  if (change.action === 'forget') {
    await announced(walk, { subject, action: 'forget' }, idOf(change.before), () => store.record([], [stored]));
    return void tally.forgotten++;
  }
  if (change.action === 'replace') refuseSecondCreate(plan.start, change.address);
  const { provider, type } = await keeperOf(walk, stored);
  const { object } = await restore(walk, stored, type);
  const call = await callAbout(walk, provider, stored);
  const prior = change.action === 'delete' && type.planDelete ? await type.planDelete(object, call) : object;
  const name = qualified(plan.realms, provider.id, type.remoteName(prior.value));
  const intent = { token: crypto.randomUUID(), time: Date.now() };
  await announced(walk, { subject, action: 'delete' }, idOf(change.before), async () => {
    await provisionDestroy(walk, stored, change.before!);
    await names.inTurn(name, async () => {
      // A rule goes first, since an identity can leave something out, as an EventBridge rule's does its bus.
      if (type.livesOutside && !names.isWanted(name ?? identityName(plan.realms, stored))) {
        if (name !== undefined) await unlink(applying, name);
        await store.intend({ ...intent, ...editFor(stored, undefined), action: 'delete' });
        await type.apply(
          { prior, planned: undefined, config: NULL, renewed: [], intent, save: async () => undefined },
          call,
        );
        names.release(name);
      }
      await store.record([], [stored], intent.token);
    });
  });
  tally.destroyed++;
}
