import { rangeAt } from '../../config/bind';
import { placeOf } from '../../language/syntax/diagnostics';
import { sameValue } from '../../language/values/equal';
import { childAt, valueAt, type Path } from '../../language/values/path';
import {
  deepMarks,
  entriesOf,
  isMapping,
  isSensitive,
  isWhollyKnown,
  NULL,
  originOf,
  type Value,
} from '../../language/values/value';
import { departure } from '../../providers/checked';
import { isArgument, isUnset } from '../../providers/schema';
import { type Contents, objectKey } from '../../state/state';
import { blockOf } from '../graph/declarations';
import { hasDrifted, originalOf } from '../outside';
import { ignoreChanges } from '../plan/ignore-changes';
import type { Grounds } from '../plan/ledger';
import type { Cause, Change, Revision } from '../plan/plan';
import type { Decided } from '../plan/planning';
import { compareSettings } from '../walk/fingerprint';
import { instancesOf, type Walk } from '../walk/walk';
import { Hindsight } from './hindsight';
import { editsOfReading, readingBy } from './files';
import { Census } from './instances';
import { type Evidence, type Sources, sourcesInProvider, sourcesOf } from './sources';

const MOST_CAUSES = 5;

/** Goes down while exactly one part differs. It stops at a secret, whose keys must not be named. */
function narrow(before: Value | undefined, after: Value | undefined, path: Path): Path {
  if (!before || !after || before.kind !== after.kind || isSensitive(before) || isSensitive(after)) return path;
  const keysOf = (value: Value): (string | number)[] =>
    value.kind === 'set' ? [] : Array.from(entriesOf(value), ([key]) => key);
  const differs = (key: string | number): boolean =>
    !sameValue(childAt(before, key) ?? NULL, childAt(after, key) ?? NULL);
  const [only, another] = [...new Set([...keysOf(before), ...keysOf(after)])].filter(differs);
  return only === undefined || another !== undefined
    ? path
    : narrow(childAt(before, only), childAt(after, only), [...path, only]);
}

type Inquiry = Evidence & { readonly walk: Walk; readonly stored: Contents['objects'] };

interface Difference extends Grounds {
  readonly change: Change;
  readonly after: Value;
}

const upstreamCauses = ({ upstream }: Sources, path: Path, place?: string): Cause[] =>
  upstream.map((source) => ({ kind: 'upstream', path, place, ...source }));

const hasFound = ({ edits, upstream }: Sources): boolean => edits.length + upstream.length > 0;

/** For a change that nothing in the configuration accounts for. */
function leftOver({ since }: Evidence, change: Change): Cause | undefined {
  if (since.isListed('unfinished', objectKey(change))) return { kind: 'unfinished' };
  return since.last?.isPartial && { kind: 'left out' };
}

function causesOfAttribute(evidence: Inquiry, difference: Difference, name: string): Cause[] {
  const { site, config, change, after } = difference;
  const { body, type, provider, resource } = site.declaration;
  const { since, walk } = evidence;
  const before = change.before!;
  // What is ignored has not drifted.
  const recorded = change.recorded
    ? ignoreChanges(change.recorded, before, resource.ignoreChanges, type!.schema)
    : before;
  const [was, is, will] = [recorded, before, after].map((value) => childAt(value, name)!) as [Value, Value, Value];
  // Drift that a refresh stored, and that has since been undone outside, is none.
  const wasNoted = evidence.stored.get(objectKey(change))?.record.tsiac?.outside?.[name];
  const isUndone = wasNoted && !change.outside?.[name] && isWhollyKnown(will);
  const isDrift = !isUndone && hasDrifted(type!.schema, recorded, before, name);
  const drift: Cause[] =
    isDrift || change.outside?.[name] ? [{ kind: 'drift', path: narrow(isDrift ? was : will, is, [name]) }] : [];
  // What the provider will compute anew is no edit.
  if (isDrift && !since.last?.digests && isWhollyKnown(childAt(config, name)!) && !departure(will, was)) return drift;

  const isWritten = body.arguments.has(name) || body.blocks.has(name);
  const isComputed = !isWritten && type!.schema.attributes.get(name)!.computed;
  const path = narrow(isDrift && !sameValue(was, will) ? was : is, will, [name]);
  const place = isWritten ? placeOf(rangeAt(body, path)) : undefined;
  let sources = sourcesOf(evidence, site, path);
  if (isComputed && !originalOf(type!.schema.attributes.get(name)!)) sources = { ...sources, edits: [] };
  if (!hasFound(sources) && !drift[0]) {
    const inProvider = sourcesInProvider(evidence, instancesOf(walk, provider.node)[0] ?? walk.root, provider, name);
    if (hasFound(inProvider)) sources = inProvider;
  }
  const isSecret = deepMarks(will) || deepMarks(is);
  // The keys of a secret, and a secret key, would show in the name of a variable's part.
  const hidesKeys = [is, will].some((value) => value.marks || deepMarks(valueAt(value, path.slice(1)) ?? NULL));
  const plain = (edit: Revision): Revision =>
    isSecret && edit.kind === 'variable'
      ? {
          kind: edit.kind,
          name: hidesKeys ? edit.name.replace(/(?<=^var\.[^.[]+)[.[].*/s, '') : edit.name,
          ...(edit.root && { root: edit.root }),
        }
      : edit;
  const edits = [...new Map(sources.edits.map(plain).map((edit) => [JSON.stringify(edit), edit])).values()];
  const found: Cause[] = [
    ...(edits[0] ? [{ kind: 'edit', path, place, variables: [], edits } as const] : []),
    ...upstreamCauses(sources, path, place),
  ];
  if (found[0]) return [...drift, ...found];
  const origin = originOf([valueAt(config, path) ?? NULL]);
  if (origin) return [...drift, { kind: 'unknown', path, place, origin: origin.name }];
  if (since.digests.isEmpty ? drift[0] && (isComputed || !isDrift) : drift[0]) return drift;

  const upgrade = since.version(provider.source, provider.provider?.version);
  if (upgrade) return [{ kind: 'edit', path, place, variables: [], edits: [upgrade] }];
  const isRecorded = !since.digests.isEmpty && !type!.schema.attributes.get(name)!.writeOnly;
  const unexplained: Cause = isComputed
    ? { kind: 'provider', path }
    : { kind: 'edit', path, place, ...(isRecorded ? { variables: [], edits: [] } : { variables: sources.variables }) };
  return [...drift, leftOver(evidence, change) ?? unexplained];
}

function causesOfDifference(evidence: Inquiry, difference: Difference): Cause[] {
  const { site, config, change, after, forcing: names } = difference;
  const before = change.before!;
  const { schema } = site.declaration.type!;
  const changed = [...schema.type.attributes.keys()].filter(
    (name) => !sameValue(childAt(before, name)!, childAt(after, name)!),
  );
  const isAsked = (name: string): boolean => {
    const attribute = schema.attributes.get(name)!;
    return isArgument(attribute) && (!attribute.computed || !isUnset(childAt(config, name)!, attribute));
  };
  const [asked, settled] = [changed.filter(isAsked), changed.filter((name) => isWhollyKnown(childAt(after, name)!))];
  const lists = site.address.mode === 'data' ? [asked] : [asked, settled, changed];
  const chosen = names ?? lists.find((list) => list.length > 0) ?? [];
  const causes = chosen.slice(0, MOST_CAUSES).flatMap((name) => causesOfAttribute(evidence, difference, name));
  return causes.filter((cause, at) => 'path' in cause || causes.findIndex(({ kind }) => kind === cause.kind) === at);
}

/** A data source that is asked the same gives another answer. */
function answerOf({ since, walk }: Inquiry, { site }: Grounds, after: Value): Cause {
  const { workdir } = walk.moment;
  const reading = since.digests.isEmpty ? undefined : readingBy(site.declaration.type, after, workdir);
  return { kind: 'answer', edits: reading && editsOfReading(since.digests, reading, workdir).slice(0, MOST_CAUSES) };
}

function unknownArguments(evidence: Evidence, { site, config }: Grounds): Cause[] {
  const unknown = isMapping(config) ? [...config.entries].filter(([, value]) => !isWhollyKnown(value)) : [];
  return unknown.map(([name, value]): Cause => {
    const [source] = sourcesOf(evidence, site, [name]).upstream;
    const origin = originOf([value])?.name ?? 'a value';
    const isBehind = source && origin.startsWith(source.address);
    return isBehind ? { kind: 'upstream', path: [name], ...source } : { kind: 'unknown', path: [name], origin };
  });
}

function causesFrom(inquiry: Inquiry, change: Change, grounds: Grounds): Cause[] {
  if (change.action === 'read') return unknownArguments(inquiry, grounds);
  const found = causesOfDifference(inquiry, { ...grounds, change, after: grounds.kept ?? change.after! });
  return found[0] || change.address.mode !== 'data' ? found : [answerOf(inquiry, grounds, change.after!)];
}

/** A file that an argument names is named by its path. */
function withFile(cause: Cause, { after }: Change): Cause {
  const file = cause.kind === 'file' && valueAt(after!, cause.path);
  if (!file || file.kind !== 'string' || file.marks) return cause;
  return { ...cause, edits: [{ kind: 'file', path: file.value, how: 'contents' }] };
}

/** Gives each change all its causes. It only reads the ledger, which must be complete. */
export function causeFinder(planning: Decided): (change: Change, grounds: Grounds | undefined) => Change {
  const { walk, ledger, before } = planning;
  let inquiry: Inquiry | undefined;
  let census: Census | undefined;
  return (change, grounds) => {
    const first = change.causes[0];
    if (!grounds && !(before.last && first && ['added', 'removed', 'lost'].includes(first.kind))) return change;
    inquiry ??= { walk, ledger, stored: before.objects, since: new Hindsight(walk, before.last) };
    if (grounds) {
      const causes = [
        ...change.causes.map((cause) => withFile(cause, change)),
        ...causesFrom(inquiry, change, grounds),
      ];
      return { ...change, causes };
    }
    const { since } = inquiry;
    if (first!.kind === 'lost') {
      const provider = walk.chosenProviders.get(objectKey(change)) ?? blockOf(walk.graph, change.address)!.provider;
      if (compareSettings(walk, provider, since.digests) === 'differs')
        return { ...change, causes: [{ kind: 'lost', reconfigured: provider.id }] };
    }
    if (first!.kind === 'lost' || since.isListed('lost', objectKey(change)))
      return { ...change, causes: [{ kind: since.isListed('unchecked', objectKey(change)) ? 'unfinished' : 'lost' }] };
    const sources = (census ??= new Census(inquiry, planning)).sourcesOf(change);
    const more = sources && hasFound(sources) ? upstreamCauses(sources, ['key']) : [];
    const isUnfinished = !(sources && hasFound(sources)) && since.isListed('unfinished', objectKey(change));
    const own = { ...first, edits: sources?.edits[0] && sources.edits } as Cause;
    return { ...change, causes: [own, ...more, ...(isUnfinished ? [{ kind: 'unfinished' } as const] : [])] };
  };
}
