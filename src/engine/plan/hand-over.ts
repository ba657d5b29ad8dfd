// An argument that is taken out is cleared, unless it has moved to a resource of its own, as a topic's policy may.
import type { ResourceType } from '../../providers/provider';
import { declarationOf } from '../../state/address';
import { objectKey } from '../../state/state';
import { resourceAt } from '../graph/declarations';
import { qualified } from '../remote-names';
import { restore } from '../walk/stored';
import type { Planning } from './planning';

/** The remote names of what the configuration keeps, also where this plan leaves it out. */
async function keptNames({ walk, changes, before }: Planning): Promise<Set<string | undefined>> {
  const names = new Set<string | undefined>();
  const unplanned = [...before.objects.values()].filter((stored) => !changes.has(objectKey(stored)));
  for (const each of [...changes.values(), ...unplanned]) {
    const declaration = resourceAt(walk.graph, declarationOf(each.address));
    const type = declaration?.type as ResourceType | undefined;
    if (!type || each.address.mode !== 'managed') continue;
    const value = 'action' in each ? each.after : (await restore(walk, each, type)).object.value;
    const name = value && type.remoteName(value);
    if (name) names.add(qualified(declaration!.provider.id, name));
  }
  return names;
}

/**
 * Forgets that such arguments were ever configured, and tells whether there were any. The plan must then be made again:
 * the resource that takes one over refers to its owner, and so is planned after it.
 */
export async function handOver(planning: Planning): Promise<boolean> {
  let kept: Set<string | undefined> | undefined;
  let isAny = false;
  for (const [key, change] of planning.changes) {
    const prior = change.action === 'update' ? await planning.priors.get(key) : undefined;
    if (!prior?.current || !prior.type.covers) continue;
    const { object } = prior.current;
    let { configured = [] } = object;
    for (const [argument, names] of Object.entries(prior.type.covers(object.value))) {
      if (!configured.includes(argument) || change.configured?.includes(argument)) continue;
      kept ??= await keptNames(planning);
      if (!names.some((name) => kept!.has(qualified(change.provider, name)))) continue;
      configured = configured.filter((each) => each !== argument);
      const current = { ...prior.current, object: { ...object, configured } };
      planning.priors.set(key, Promise.resolve({ ...prior, current }));
      isAny = true;
    }
  }
  return isAny;
}
