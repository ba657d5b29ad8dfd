// Makes the record that an apply of this plan will leave.
import { modulesUnder, type Variable } from '../../config/model';
import { collecting } from '../../language/syntax/diagnostics';
import { callsIn, referencesIn } from '../../language/syntax/references';
import { calleeOf } from '../../language/syntax/static';
import type { Expression } from '../../language/syntax/tree';
import { toJson } from '../../language/values/json';
import { printJson } from '../../language/values/json-text';
import { deepMarks, EPHEMERAL, unmarkDeep } from '../../language/values/value';
import { cached } from '../../maps';
import { declarationOf } from '../../state/address';
import { Digests, type LastApply, saltedDigest } from '../../state/last-apply';
import { objectKey } from '../../state/state';
import { resourceAt } from '../graph/declarations';
import { providerBlockIn } from '../graph/provider-sources';
import { idsBehind } from '../graph/referents';
import { type Change, isPartial, isPending } from '../plan/plan';
import type { Decided } from '../plan/planning';
import { reachable } from '../schedule';
import { settingsName, settingsOf } from '../walk/fingerprint';
import { addReading, type FileLook, readingBy, readingOf } from './files';
import { addPiece, MOST_PARTS, repetitionId, repetitionOf, type Written, writtenIn } from './pieces';
import { readability } from './readable';
import { addVariable, shownTexts } from './variables';

const unlessEmpty = <T>(entries: [string, T][]): Record<string, T> | undefined =>
  entries[0] && Object.fromEntries(entries);

const idsUsedBy = ({ expressions, node }: Pick<Written, 'expressions' | 'node'>): string[] =>
  expressions
    .flatMap((expression) => referencesIn(expression))
    // The iterator of a dynamic block is no declaration.
    .flatMap((reference) => collecting([], () => idsBehind(reference, node)) ?? []);

export const defaultOf = (id: string, { default: value }: Variable): [name: string, content: string] => [
  `${id} default`,
  value ? printJson(toJson(unmarkDeep(value))) : '',
];

function versionsIn({ walk: { graph } }: Decided): [string, string][] {
  const modules = modulesUnder(graph.root).map(({ prefix, caller }) => [prefix.slice(0, -1), caller?.version]);
  const providers = [...graph.declarations.values()].map((each) =>
    each.kind === 'resource' ? [each.provider.source, each.provider.provider?.version] : [],
  );
  return [...modules, ...providers].filter((entry): entry is [string, string] => entry[1] !== undefined);
}

interface Taken {
  /** By ID, the IDs that it refers to. */
  readonly uses: Map<string, string[]>;
  readonly expressions: readonly Expression[];
}

/** Takes the blocks that were planned, and what their stored arguments are made from. */
function addConfiguration({ walk, ledger, selection, options }: Decided, digests: Digests): Taken {
  const { declarations } = walk.graph;
  const [uses, expressions] = [new Map<string, string[]>(), [] as Expression[]];
  const add = (written: Written | undefined): string[] => {
    if (written) addPiece(digests, written.piece);
    for (const expression of written?.expressions ?? []) expressions.push(expression);
    return written ? idsUsedBy(written) : [];
  };
  const isPlanned = (id: string): boolean => ledger.blocks.has(id) && options.only?.has(id) !== false;
  const first = [...declarations.values()].flatMap((declaration) => {
    const { id, kind, node } = declaration;
    // Another root may read an output, and ask why it changes.
    if (kind === 'call' || (kind === 'output' && !node.caller)) return selection.walked.has(id) ? id : [];
    if (kind !== 'resource' || !isPlanned(id)) return [];
    const isUsed = ledger.blocks.get(id)!.some(({ change }) => change?.after);
    const needsRepetition = declaration.resource.repetition || !isUsed;
    if (needsRepetition) uses.set(repetitionId(id), add(repetitionOf(id, node, declaration.resource)));
    return [...(needsRepetition ? [repetitionId(id)] : []), ...(isUsed ? [id, declaration.provider.id] : [])];
  });
  reachable(first, (id) => {
    const declaration = declarations.get(id);
    if (declaration?.kind === 'variable' && declaration.node.caller && !declaration.variable.ephemeral)
      digests.set(...defaultOf(id, declaration.variable));
    const isLeftOut = !declaration || (declaration.kind === 'resource' && !isPlanned(id));
    // A module's input may come from `each`.
    const call =
      declaration?.kind === 'variable' && declaration.node.caller ? [declaration.node.prefix.slice(0, -1)] : [];
    return cached(uses, id, () => (isLeftOut ? [] : [...add(writtenIn(declaration)), ...call]));
  });
  return { uses, expressions };
}

/** Only those that the expressions read: a file that holds a provider's token, say, is nothing to the state. */
function addFiles(
  { walk: { graph, moment } }: Decided,
  changes: readonly Change[],
  expressions: readonly Expression[],
  digests: Digests,
): void {
  const { workdir, reads } = moment;
  const readings = new Map<string, FileLook | undefined>();
  for (const call of reads!.size > 0 ? expressions.flatMap(callsIn) : [])
    reads!.get(call)?.forEach((args, key) => cached(readings, key, () => readingOf(calleeOf(call), args, workdir)));
  for (const { address, action, after } of changes) {
    if (address.mode === 'data' && action === 'no-op')
      readings.set(`\0${address.text}`, readingBy(resourceAt(graph, declarationOf(address))?.type, after, workdir));
  }
  for (const reading of readings.values()) if (reading) addReading(digests, reading, workdir);
}

/** `gone` are the addresses that the refresh found deleted. */
export function recordFor(
  planning: Decided,
  changes: readonly Change[],
  gone: readonly string[],
): LastApply | undefined {
  const { options, before, walk, ledger } = planning;
  const { last } = before;
  if (options.within || (options.mode === 'destroy' && isPartial(options))) return last;
  if (options.mode === 'destroy') return undefined;
  const isIdle = !changes.some(isPending);
  if (isIdle && isPartial(options) && options.mode === 'normal') return last;
  // The same inputs must give the same plan, so the first salt is not drawn by chance.
  const salt = last?.salt ?? saltedDigest('', walk.graph.root.module.files.map(({ text }) => text).join());
  const isWhole = !isPartial(options) && !options.only && ledger.waits.size === 0 && options.mode === 'normal';
  const keysOf = (addresses: readonly string[], earlier: readonly string[] = []): string[] | undefined => {
    const keys = new Set([...(isWhole ? [] : earlier), ...addresses.map((address) => saltedDigest(salt, address))]);
    return keys.size > 0 ? [...keys].sort() : undefined;
  };
  if (options.mode === 'refresh-only')
    return gone[0] ? { salt, digests: '', ...last, lost: keysOf(gone, last?.lost) } : last;

  const digests = new Digests(salt, isWhole ? '' : last?.digests);
  const { uses, expressions } = addConfiguration(planning, digests);
  addFiles(planning, changes, expressions, digests);
  // Other settings may lead to other objects, so -refresh=affected reads until an apply has taken all with them.
  for (const provider of walk.providers.keys()) {
    const settings = uses.has(providerBlockIn(provider.id)) && settingsOf(walk, provider);
    if (!settings) continue;
    const name = settingsName(provider);
    if (isWhole || before.objects.size === 0) digests.set(name, settings);
    else if (digests.compare(name, settings) === 'differs') digests.set(name, '');
  }
  const parts = [...walk.variables].flatMap(([name, value]) => {
    const id = `var.${name}`;
    const own = uses.has(id) && !(deepMarks(value) & EPHEMERAL) ? addVariable(digests, id, value) : [];
    return (own.length > MOST_PARTS ? [] : own).map(([path, part]) => ({ id, key: digests.keyOf(path), part }));
  });
  // What was unknown to the last plan is known to this one. That alone is no reason to write the state.
  const addsNothing =
    isIdle && last?.digests && !last.unfinished && !last.isPartial && digests.covers(new Digests(salt, last.digests));
  // A later round plans only what waited.
  const values = new Map(Object.entries((options.only && last?.values) || {}));
  let isReadable: ReturnType<typeof readability> | undefined;
  for (const { id, key, part } of parts) {
    const texts = shownTexts(part, walk.secrets);
    const isKept = texts && (isReadable ??= readability(walk.graph, changes, uses))(id, part, texts);
    if (isKept) values.set(key, toJson(part));
    else values.delete(key);
  }
  const pending = changes.filter((change) => isPending(change) && change.address.mode === 'managed');
  return {
    salt,
    digests: addsNothing ? last.digests : digests.text,
    values: unlessEmpty(
      addsNothing ? Object.entries(last.values ?? {}).filter(([key]) => values.has(key)) : [...values],
    ),
    versions: unlessEmpty(versionsIn(planning)),
    unfinished: keysOf(pending.map(objectKey), last?.unfinished),
    lost: keysOf(pending.filter(({ causes }) => causes[0]?.kind === 'lost').map(objectKey), last?.lost),
    isPartial: isPartial(options) || undefined,
  };
}
