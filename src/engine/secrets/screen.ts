// Text from outside has no marks, so it is searched for secrets as it comes in. From there on, marks alone decide.
import { sameValue } from '../../language/values/equal';
import { childAt, type MarkedPath, markPaths, type Path } from '../../language/values/path';
import { childrenOf, entriesOf, INFERRED, mapChildren, mark, SENSITIVE, type Value } from '../../language/values/value';
import type { Schema } from '../../providers/schema';
import { isIdentifier } from '../../providers/sensitivity';
import { declarationOf, keysIn } from '../../state/address';
import { inferredPaths, outputRecord, outputValue } from '../../state/codec';
import { type Contents, objectKey, type StoredObject } from '../../state/state';
import type { ProviderSupply } from '../graph/provider-wiring';
import { inspectObjects } from '../inspect';
import { Net, SHORTEST_INSIDE } from './net';
import { secretTexts, textIn, type Secrets } from './secrets';

const plainTexts = (value: Value): string[] =>
  value.marks ? [] : textIn(value) ? [textIn(value)] : [...childrenOf(value)].flatMap(plainTexts);

/**
 * Marks each part that holds a secret, except where it only repeats `source`: the configuration, or what was stored. A
 * name or an ID is searched only for the secrets of its own object.
 */
export function screen(
  secrets: Secrets,
  value: Value,
  schema?: Schema,
  source?: Value,
  isWhollyForeign = false,
): Value {
  const { known } = secrets;
  const own = source ? secretTexts(source, SENSITIVE, schema) : [];
  if (known.isEmpty && own.length === 0) return value;
  const mentions = (text: string, isLabel: boolean): boolean =>
    own.some((secret) => (secret.length < SHORTEST_INSIDE ? text === secret : text.includes(secret))) ||
    (!isLabel && known.mask(text) !== text);
  function holdsSecret(text: string, isLabel: boolean): boolean {
    if (!mentions(text, isLabel)) return false;
    const plain = source && !isWhollyForeign ? plainTexts(source).filter((each) => mentions(each, false)) : [];
    return mentions(
      plain.reduce((rest, each) => rest.replaceAll(each, ' '), text),
      isLabel,
    );
  }
  const found: MarkedPath[] = [];
  function visit(part: Value, given: Value | undefined, path: Path): void {
    const name = String(path.findLast((key) => typeof key === 'string'));
    if (part.marks || (given && sameValue(part, given)) || schema?.attributes.get(name)?.derivedFrom?.byPath) return;
    const texts = part.kind === 'map' ? [...part.entries.keys()] : [textIn(part)];
    const isName = schema !== undefined && isIdentifier(name);
    if (texts.some((text) => holdsSecret(text, isName))) found.push({ path, marks: INFERRED });
    else for (const [key, child] of entriesOf(part)) visit(child, given && childAt(given, key), [...path, key]);
  }
  visit(value, isWhollyForeign ? undefined : source, []);
  return markPaths(value, found);
}

/** Whether the text repeats one of the value's secrets, as the import ID of a password does. */
export function givesAway(text: string, value: Value): boolean {
  const net = new Net();
  for (const secret of secretTexts(value, SENSITIVE)) net.add(secret);
  return net.maskWithShort(text) !== text;
}

function withTextsHidden(value: Value): Value {
  if (value.kind === 'string') return mark(value, value.value ? INFERRED : 0);
  return mapChildren(value, (part, name) =>
    value.kind === 'object' && isIdentifier(String(name)) ? part : withTextsHidden(part),
  );
}

/** Takes note of a state's secrets. Where another tool wrote it last, it also marks what that tool lost track of. */
export async function screenState(contents: Contents, supply: ProviderSupply, secrets: Secrets): Promise<void> {
  const { objects, outputs, secretKeys } = contents;
  const isMarked = ({ record }: StoredObject): unknown => record.sensitive_attributes?.[0] ?? record.tsiac?.inferred;
  const marked = await inspectObjects([...objects.values()].filter(isMarked), supply);
  for (const { value, schema } of marked) secrets.notice(value, schema);
  // The parts of a larger output are mostly no secrets, and those that are have their marks in an object.
  for (const record of outputs.values()) if (typeof record.value === 'string') secrets.notice(outputValue(record));
  if (!contents.isScreened && !secrets.known.isEmpty) {
    // Terraform loses the marks in these, so anything may have been computed from their secrets.
    const leaky = marked.filter(
      ({ address, value }) => (address.mode === 'data' || address.type === 'terraform_data') && inferredPaths(value),
    );
    const leaks = new Set(leaky.map(({ address }) => declarationOf(address)));
    for (const { value, schema, ...object } of await inspectObjects([...objects.values()], supply)) {
      const { record, address } = object;
      const isDoubted = record.dependencies?.some((id) => leaks.has(id)) && !record.tsiac;
      const inferred = inferredPaths(screen(secrets, isDoubted ? withTextsHidden(value) : value, schema, value, true));
      if (inferred)
        objects.set(objectKey(object), { ...object, record: { ...record, tsiac: { ...record.tsiac, inferred } } });
      for (const key of keysIn(address)) if (secrets.known.mask(key) !== key) secretKeys.add(key);
    }
    for (const [name, record] of outputs) outputs.set(name, outputRecord(screen(secrets, outputValue(record))));
  }
  contents.isScreened = true;
  for (const key of secretKeys) secrets.keys.add(key);
}
