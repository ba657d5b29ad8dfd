import { rangeAt } from '../../config/bind';
import type { Scope } from '../../language/evaluate/scope';
import { placeOf } from '../../language/syntax/diagnostics';
import { sameValue } from '../../language/values/equal';
import { childAt, valueAt, type Path } from '../../language/values/path';
import {
  entriesOf,
  isMapping,
  isSensitive,
  isSequence,
  isWhollyKnown,
  NULL,
  originOf,
  typeOf,
  type Value,
} from '../../language/values/value';
import { departure } from '../../providers/checked';
import { isEmpty } from '../../providers/native/equivalence';
import { isArgument } from '../../providers/schema';
import { type Grounds, Ledger } from '../plan/ledger';
import type { Cause, Change } from '../plan/plan';
import { scopeAt } from '../walk/sites';
import { sourcesOf } from './sources';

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

/** Older provider binaries store null at a create, and an empty value in its place at the next read. */
function isOnlyFilledIn(was: Value, is: Value | undefined): boolean {
  if (!is || sameValue(was, is)) return is !== undefined;
  if (was.kind === 'null') return isEmpty(is, { type: typeOf(is) });
  const parts = [...entriesOf(was)];
  const isAlike = parts.length > 0 && parts.length === [...entriesOf(is)].length;
  return isAlike && parts.every(([key, part]) => isOnlyFilledIn(part, childAt(is, key)));
}

interface Difference extends Grounds {
  readonly scope: Scope;
  readonly recorded: Value | undefined;
  readonly before: Value;
  readonly after: Value;
}

function causesOfAttribute(ledger: Ledger, difference: Difference, name: string): Cause[] {
  const { site, scope, config, recorded, before, after } = difference;
  const { body, type } = site.declaration;
  const [was, is, will] = [recorded ?? before, before, after].map((value) => childAt(value, name)!) as [
    Value,
    Value,
    Value,
  ];
  const causes: Cause[] = isOnlyFilledIn(was, is) ? [] : [{ kind: 'drift', path: narrow(was, is, [name]) }];
  // What the provider will compute anew is no edit.
  const isAsItWas = isWhollyKnown(childAt(config, name)!) && !departure(will, was);
  if (causes[0] && isAsItWas) return causes;
  const isWritten = body.arguments.has(name) || body.blocks.has(name);
  const path = narrow(was, will, [name]);
  if (!isWritten && type!.schema.attributes.get(name)!.computed)
    return causes[0] ? causes : [{ kind: 'provider', path }];
  const place = isWritten ? placeOf(rangeAt(body, path)) : undefined;
  const { upstream, variables } = sourcesOf(ledger, site, scope, path);
  if (upstream[0])
    return [...causes, ...upstream.map((source): Cause => ({ kind: 'upstream', path, place, ...source }))];
  const origin = originOf([valueAt(config, path) ?? NULL]);
  return [
    ...causes,
    origin ? { kind: 'unknown', path, place, origin: origin.name } : { kind: 'edit', path, place, variables },
  ];
}

function causesOfDifference(ledger: Ledger, difference: Difference): Cause[] {
  const { site, config, before, after, forcing: names } = difference;
  const { schema } = site.declaration.type!;
  const changed = [...schema.type.attributes.keys()].filter(
    (name) => !sameValue(childAt(before, name)!, childAt(after, name)!),
  );
  const isAsked = (name: string): boolean => {
    const attribute = schema.attributes.get(name)!;
    const given = childAt(config, name)!;
    return (
      isArgument(attribute) &&
      (!attribute.computed || (given.kind !== 'null' && !(isSequence(given) && !given.items[0])))
    );
  };
  const [asked, settled] = [changed.filter(isAsked), changed.filter((name) => isWhollyKnown(childAt(after, name)!))];
  const chosen = names ?? [asked, settled, changed].find((list) => list.length > 0) ?? [];
  return chosen.slice(0, MOST_CAUSES).flatMap((name) => causesOfAttribute(ledger, difference, name));
}

function unknownArguments(ledger: Ledger, { site, config }: Grounds): Cause[] {
  const unknown = isMapping(config) ? [...config.entries].filter(([, value]) => !isWhollyKnown(value)) : [];
  return unknown.map(([name, value]): Cause => {
    const [source] = sourcesOf(ledger, site, scopeAt(site), [name]).upstream;
    const origin = originOf([value])?.name ?? 'a value';
    const isBehind = source && origin.startsWith(source.address);
    return isBehind ? { kind: 'upstream', path: [name], ...source } : { kind: 'unknown', path: [name], origin };
  });
}

/** The change with all its causes. It only reads the ledger, which must be complete. */
export function explained(ledger: Ledger, change: Change, grounds: Grounds): Change {
  const { action, recorded, before, after } = change;
  const found =
    action === 'read'
      ? unknownArguments(ledger, grounds)
      : causesOfDifference(ledger, {
          ...grounds,
          scope: scopeAt(grounds.site),
          recorded,
          before: before!,
          after: grounds.kept ?? after!,
        });
  return { ...change, causes: [...change.causes, ...found] };
}
