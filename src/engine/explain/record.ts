import { modulesUnder, type Variable } from '../../config/model';
import { collecting } from '../../language/syntax/diagnostics';
import { referencesIn } from '../../language/syntax/references';
import { calleeOf } from '../../language/syntax/static';
import { toJson } from '../../language/values/json';
import { type Json, printJson } from '../../language/values/json-text';
import { deepMarks, EPHEMERAL, unmarkDeep } from '../../language/values/value';
import { cached } from '../../maps';
import { declarationOf } from '../../state/address';
import { Digests, type LastApply, saltedDigest } from '../../state/last-apply';
import { objectKey } from '../../state/state';
import { resourceAt } from '../graph/declarations';
import { idsBehind } from '../graph/referents';
import { type Change, isPartial, isPending } from '../plan/plan';
import type { Decided } from '../plan/planning';
import { reachable } from '../schedule';
import { addReading, type FileLook, readingBy, readingOf } from './files';
import { addPiece, MOST_PARTS, repetitionId, repetitionOf, type Written, writtenIn } from './pieces';
import { readability } from './readable';
import { addVariable, shownTexts } from './variables';

// Makes the record that an apply of this plan will leave.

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

/** Takes the blocks that were planned, and what their stored arguments are made from. Gives what each of them uses. */
function addConfiguration({ walk, ledger, selection }: Decided, digests: Digests): Map<string, string[]> {
  const { declarations } = walk.graph;
  const uses = new Map<string, string[]>();
  const add = (written: Written | undefined): string[] => {
    if (written) addPiece(digests, written.piece);
    return written ? idsUsedBy(written) : [];
  };
  const first = [...declarations.values()].flatMap((declaration) => {
    const { id, kind, node } = declaration;
    if (kind === 'call') return selection.walked.has(id) ? id : [];
    if (kind !== 'resource' || !ledger.blocks.has(id)) return [];
    const isUsed = ledger.blocks.get(id)!.some(({ change }) => change?.after);
    const needsRepetition = declaration.resource.repetition || !isUsed;
    if (needsRepetition) uses.set(repetitionId(id), add(repetitionOf(id, node, declaration.resource)));
    return [...(needsRepetition ? [repetitionId(id)] : []), ...(isUsed ? [id, declaration.provider.id] : [])];
  });
  reachable(first, (id) => {
    const declaration = declarations.get(id);
    if (declaration?.kind === 'variable' && declaration.node.caller && !declaration.variable.ephemeral)
      digests.set(...defaultOf(id, declaration.variable));
    const isLeftOut = !declaration || (declaration.kind === 'resource' && !ledger.blocks.has(id));
    // A module's input may come from `each`.
    const call =
      declaration?.kind === 'variable' && declaration.node.caller ? [declaration.node.prefix.slice(0, -1)] : [];
    return cached(uses, id, () => (isLeftOut ? [] : [...add(writtenIn(declaration)), ...call]));
  });
  return uses;
}

function addFiles({ walk: { graph, moment } }: Decided, changes: readonly Change[], digests: Digests): void {
  const { workdir, reads } = moment;
  const readings = new Map<string, FileLook | undefined>();
  reads!.forEach((looks, call) =>
    looks.forEach((args, key) => cached(readings, key, () => readingOf(calleeOf(call), args, workdir))),
  );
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
  const uses = addConfiguration(planning, digests);
  addFiles(planning, changes, digests);
  let isReadable: ReturnType<typeof readability> | undefined;
  const values = [...walk.variables].flatMap(([name, value]) => {
    const id = `var.${name}`;
    const parts = uses.has(id) && !(deepMarks(value) & EPHEMERAL) ? addVariable(digests, id, value) : [];
    return (parts.length > MOST_PARTS ? [] : parts).flatMap(([key, part]): [string, Json][] => {
      const texts = shownTexts(part, walk.secrets);
      const isKept = texts && (isReadable ??= readability(walk.graph, changes, uses))(id, part, texts);
      return isKept ? [[digests.keyOf(key), toJson(part)]] : [];
    });
  });
  const pending = changes.filter((change) => isPending(change) && change.address.mode === 'managed');
  return {
    salt,
    digests: digests.text,
    values: unlessEmpty(values),
    versions: unlessEmpty(versionsIn(planning)),
    unfinished: keysOf(pending.map(objectKey), last?.unfinished),
    lost: keysOf(pending.filter(({ causes }) => causes[0]?.kind === 'lost').map(objectKey), last?.lost),
    isPartial: isPartial(options) || undefined,
  };
}
