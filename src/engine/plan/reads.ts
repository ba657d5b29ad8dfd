// Plans one instance of a data source: whether it is read now or at apply. The rules are in docs/planning.md.
import { referencesInBody } from '../../config/bind';
import type { ModuleNode } from '../../config/model';
import type { Scope } from '../../language/evaluate/scope';
import { referencesIn } from '../../language/syntax/references';
import type { Reference } from '../../language/syntax/tree';
import { sameValue } from '../../language/values/equal';
import { childAt } from '../../language/values/path';
import { isWhollyKnown, mapChildren, unknownValue, type Value } from '../../language/values/value';
import { outputsSeen, REMOTE_STATE } from '../../providers/builtin/remote-state';
import type { DataSource, RemoteObject, ResourceType } from '../../providers/provider';
import { declarationOf } from '../../state/address';
import type { Contents } from '../../state/state';
import { distinctEdits } from '../explain/sources';
import { blockOf } from '../graph/declarations';
import { completionId } from '../graph/edges';
import { idsBehind, literalPath, referentOf, stepsIntoInstance, wholeNameIn } from '../graph/referents';
import { redirects } from '../remote-names';
import { fingerprintOf } from '../walk/fingerprint';
import type { ModuleInstance } from '../walk/instances';
import { providerFor } from '../walk/provider-instances';
import { read, storedRead } from '../walk/read';
import { configAt, markAnswer, scopeAt, type Site, typeAt, writtenAt } from '../walk/sites';
import { restoreRead } from '../walk/stored';
import { canConnect } from '../walk/walk';
import { type Decision, type Referred, referredBy, scopeOfKeys } from './ledger';
import { isPending, type Cause, type Change } from './plan';
import type { Decided, Planning } from './planning';
import { newMarks } from './record-only';
import { nameUnknowns } from './unknowns';
import { usedBy } from './uses';

const isForeseen = ({ foreseen }: Change): boolean => foreseen !== undefined;

/** Of another root's outputs, only one that may name a new object holds a read back. */
function namesNewOutput(reference: Reference, node: ModuleNode, { foreseen }: Change): boolean {
  const { name, used } = referentOf(reference, node);
  const [, output] = literalPath(stepsIntoInstance(reference, used, node.module.resources.get(name)!.repetition));
  return Object.entries(foreseen!).some(([each, { isNew }]) => isNew && (output ?? each) === each);
}

/** What is pending around a read, from the most to the least disturbing. */
interface Pending {
  /** Something that it names becomes another thing. */
  readonly renewing: Change | undefined;
  readonly blocking: Change | undefined;
  readonly updating: Change | undefined;
}

function pendingAround(planning: Planning, { declaration, instance, member }: Site, scope: Scope): Pending {
  const { resource, body, node } = declaration;
  const isResource = (reference: Reference): boolean => referentOf(reference, node).kind === 'resource';
  const written = referencesInBody(body);
  const meantBy = (reference: Reference): Referred =>
    referredBy(reference, instance, scopeOfKeys(reference, written, scope));
  const awaitsRoot = written
    .filter(isResource)
    .map((reference) => [reference, planning.ledger.find(meantBy(reference), 'foreseen', isForeseen)] as const)
    .find(([reference, change]) => change && namesNewOutput(reference, node, change))?.[1];
  const direct = written.filter(isResource).map(meantBy);
  const repeated = resource.repetition?.expression;
  const repeating = repeated ? referencesIn(repeated) : [];
  for (const reference of repeating.filter(isResource)) {
    // With for_each over a whole resource, each.value is one instance of it.
    const isWhole = reference === wholeNameIn(repeated, node);
    const ofKeys = scopeOfKeys(reference, repeating, instance.scope);
    direct.push(referredBy(reference, instance, ofKeys, isWhole ? member.key : undefined));
  }

  const awaited: Referred[] = [];
  const { ledger, walk } = planning;
  const addAwaited = (references: readonly Reference[], from: ModuleInstance): void => {
    for (const reference of references) {
      const { kind, name, output } = referentOf(reference, from.node);
      const id = from.node.prefix + name;
      const ofKeys = scopeOfKeys(reference, references, from === instance ? scope : from.scope);
      if (kind === 'resource') awaited.push(referredBy(reference, from, ofKeys));
      else if (kind === 'module' && !output && ledger.finished.has(completionId(id)))
        awaited.push({ id, block: from.prefix + name, address: undefined });
      else {
        const behind = idsBehind(reference, from.node).flatMap(
          (each) => walk.graph.managedDependencies.get(each) ?? [],
        );
        for (const each of behind) awaited.push({ id: each, block: '', address: undefined });
      }
    }
  };
  addAwaited(resource.dependsOn, instance);
  // A condition judges the result by what it names, so the two must be from the same moment.
  for (const { condition } of [...resource.preconditions, ...resource.postconditions])
    addAwaited(referencesIn(condition), instance);
  for (let inner = instance; inner.caller; inner = inner.caller.instance)
    addAwaited(inner.node.caller!.call.dependsOn, inner.caller.instance);

  const first = (
    among: readonly Referred[],
    question: string,
    passes: (change: Change) => boolean,
  ): Change | undefined =>
    among
      .map((referred) => ledger.find(referred, question, (change) => !isForeseen(change) && passes(change)))
      .find(Boolean);
  const renews = (change: Change): boolean =>
    change.action === 'create' ||
    change.action === 'replace' ||
    (change.action === 'update' && redirects(change, blockOf(walk.graph, change.address)!.type as ResourceType));
  const isMoreThanUpdate = (change: Change): boolean => isPending(change) && change.action !== 'update';
  return {
    renewing: first([...direct, ...awaited], 'renews', renews),
    blocking:
      first(direct, 'more than update', isMoreThanUpdate) ??
      first(awaited, 'pending', isPending) ??
      awaitsRoot ??
      awaited.map((referred) => ledger.find(referred, 'foreseen', isForeseen)).find(Boolean),
    updating: first(direct, 'pending', isPending),
  };
}

/** Whether something that the instance refers to or depends on does not exist yet, or is about to be another thing. */
export const mustWait = (planning: Planning, site: Site): boolean =>
  Boolean(pendingAround(planning, site, scopeAt(site)).blocking);

export async function planRead(planning: Planning, site: Site): Promise<Decision> {
  const { walk, observed } = planning;
  const { address } = site;
  const [type, scope] = [typeAt<DataSource>(site), scopeAt(site)];
  const config = writtenAt(walk, site, scope);
  const earlier = planning.before.objects.get(address.text);
  const restored = restoreRead(walk, earlier, type);
  const { reach } = planning;
  const known = reach && earlier?.record.tsiac?.fingerprint;
  const isKept =
    known && restored && known === fingerprintOf(walk, site, config, restored.marked) && !reach.reads(site);
  if (!isKept) reach?.unread.delete(address.text);
  if (!isKept) await configAt(walk, site, scope, config);
  const provider = providerFor(walk, site);
  const common = { address, provider: provider.id, before: restored?.marked };
  const readNow = async (): ReturnType<typeof read> =>
    isKept
      ? { object: { ...restored.object, value: restored.marked }, stands: true }
      : observed.once(address, config, () => read(walk, site, config, restored?.object));
  const [key, grounds] = [address.text, { site, config }];

  function deferred(causes: Cause[], isNew: boolean, early?: Value): Decision {
    const preview = mapChildren(config, (given, name) => {
      const { computed, identity, type: partType, default: fallback } = type.schema.attributes.get(name as string)!;
      if (given.kind !== 'null') return given;
      if (!computed) return fallback ?? given;
      return identity && early ? childAt(early, name)! : unknownValue(partType);
    });
    const after = nameUnknowns(markAnswer(walk, type.schema, preview), address.text, isNew, config);
    return { key, grounds, change: { ...common, action: 'read', after, causes } };
  }
  function settled(object: RemoteObject): Decision {
    const [before, after] = [restored?.marked, object.value];
    return {
      key,
      readAt: site,
      change: { ...common, action: 'no-op', after, causes: [] },
      toStore: () => storedRead(walk, site, object, earlier, config),
      grounds: before && !sameValue(before, after) ? grounds : undefined,
      news: before ? newMarks(before, config) : [],
    };
  }

  if (!isWhollyKnown(config)) return deferred([], false);
  if (!canConnect(walk, provider)) return deferred([{ kind: 'waits', address: provider.id }], false);
  const foresight = address.type === REMOTE_STATE ? await planning.options.foresee?.(config) : undefined;
  if (foresight) {
    const outputs = outputsSeen(foresight.outputs, childAt(config, 'defaults'));
    const value = markAnswer(
      walk,
      type.schema,
      mapChildren(config, (given, name) => (name === 'outputs' ? outputs : given)),
      config,
    );
    const decision = isWhollyKnown(value)
      ? settled({ value })
      : { key, change: { ...common, action: 'read', after: value } };
    const edits = Object.values(foresight.changing).flatMap((each) => each.edits);
    const change = {
      ...decision.change,
      foreseen: foresight.changing,
      causes: edits[0] ? [{ kind: 'answer', edits: distinctEdits(edits) }] : [],
    };
    return { ...decision, grounds: undefined, change: change as Change };
  }
  if (type.kind === 'pure') return settled((await readNow()).object);
  const { renewing, blocking, updating } = pendingAround(planning, site, scope);
  const pending = (type.kind === 'stable' ? renewing : undefined) ?? blocking ?? updating;
  if (!pending) return settled((await readNow()).object);
  const mayStand = type.kind === 'stable' && restored && !renewing;
  const keepsIdentity = !blocking && [...type.schema.attributes.values()].some(({ identity }) => identity);
  // This read is only a look ahead. If it fails, the one at apply will say so.
  const early = mayStand || keepsIdentity ? await readNow().catch(() => undefined) : undefined;
  if (mayStand && early?.stands) return settled(early.object);
  const isNew = renewing !== undefined && renewing.action !== 'update';
  return deferred(
    [{ kind: 'waits', address: pending.address.text }],
    isNew,
    keepsIdentity ? early?.object.value : undefined,
  );
}

/** An apply may change what a data source would answer. Until it is read again, its stored answer must not stand. */
export function doubtReads({ walk, ledger }: Decided, { objects }: Contents): void {
  const sites = new Map(ledger.decisions.flatMap(({ key, readAt }) => (readAt ? [[key, readAt]] : [])));
  for (const [key, object] of objects) {
    const { address, record } = object;
    if (address.mode !== 'data' || !record.tsiac?.fingerprint) continue;
    const blocks = walk.graph.managedDependencies.get(declarationOf(address)) ?? [];
    const used = sites.has(key) ? usedBy(sites.get(key)!) : blocks.map((id) => ({ id, block: '', address: undefined }));
    if (used.some((referred) => ledger.find(referred, 'any change', isPending)))
      objects.set(key, { ...object, record: { ...record, tsiac: { ...record.tsiac, fingerprint: undefined } } });
  }
}
