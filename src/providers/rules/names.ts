// Spells the names that a row gives, from an object's value.
import { formatNumber } from '../../language/values/number';
import { childAt } from '../../language/values/path';
import { childrenOf, type Value } from '../../language/values/value';
import { LOCAL_FILE, type StandIn } from '../provider';
import type { Book, Members, Name, Part, Place, Reading, Rule } from './vocabulary';

export interface Speller {
  readonly value: Value;
  /** Absent if the type has no such argument. */
  readonly scope: Book['scope'];
  readonly standIn?: StandIn | undefined;
  /** Makes a local path absolute. */
  locate(path: string): string;
}

/** One text for each element that a `*` reaches. `undefined` stands for one that is not known yet. */
export type Texts = (string | undefined)[];

const EMPTY = '""';

export const attributeOf = (place: Place): string => place.split('.')[0]!;

export function placesIn(part: Part): readonly Place[] {
  return typeof part === 'string' ? [part] : 'places' in part ? part.places : part.parts.flatMap(placesIn);
}

function valuesAt(value: Value | undefined, [step, ...rest]: readonly string[]): (Value | undefined)[] {
  if (step === undefined || value?.kind === 'unknown') return [value];
  if (step === '*') return value ? [...childrenOf(value)].flatMap((each) => valuesAt(each, rest)) : [];
  return valuesAt(value && (value.kind === 'set' ? value.items[Number(step)] : childAt(value, keyOf(step))), rest);
}

const keyOf = (step: string): string | number => (/^\d+$/.test(step) ? Number(step) : step);

function textOf(value: Value | undefined): string {
  if (value?.kind === 'number') return formatNumber(value.value);
  return value?.kind === 'string' || value?.kind === 'bool' ? String(value.value) : '';
}

function combinations<T>(choices: readonly (readonly T[])[]): T[][] {
  return choices.reduce<T[][]>((rows, each) => rows.flatMap((row) => each.map((one) => [...row, one])), [[]]);
}

function read(part: Place | Reading, { value, standIn, locate }: Speller): Texts {
  const places = placesIn(part);
  const columns = places.map((place) => valuesAt(value, place.split('.')));
  const rows = places[0]?.includes('*')
    ? columns[0]!.map((_, index) => columns.map((column) => column[index]))
    : combinations(columns);
  return rows.flatMap((found) => {
    const unknown = found.find((each) => each?.kind === 'unknown');
    if (unknown) return [places[1] ? undefined : standIn?.(unknown)];
    const text = typeof part === 'string' ? textOf(found[0]) : part.read(...found.map(textOf));
    if (text === undefined) return [];
    return JSON.stringify(text && typeof part !== 'string' && part.isPath ? locate(text) : text);
  });
}

/** The object that a name of one part means, if that part is a reference to it. */
function referredTo({ kind, parts }: Name, { value, standIn }: Speller): (string | undefined)[] {
  const [place, another] = parts.flatMap(placesIn);
  if (!standIn || !place || another) return [];
  return valuesAt(value, place.split('.')).map((each) => (each?.kind === 'unknown' ? standIn(each, kind) : undefined));
}

export function spell(part: Part, speller: Speller): Texts {
  if (typeof part === 'string' || 'places' in part) return read(part, speller);
  const { kind, parts } = part;
  const { scope } = speller;
  const [within] = scope && kind !== LOCAL_FILE && !scope.except?.test(kind) ? read(scope.argument, speller) : [EMPTY];
  const rows = combinations(parts.map((each) => spell(each, speller)));
  const referred = referredTo(part, speller);
  return rows.flatMap((row, index) => {
    if (referred.length === rows.length && referred[index]) return referred[index];
    if (within === undefined || row.includes(undefined)) return [undefined];
    return row.every((text) => text === EMPTY) ? [] : `${kind}(${within}; ${row.join(', ')})`;
  });
}

export const known = (texts: Texts): string[] => texts.filter((text) => text !== undefined);

export const parentsIn = ({ livesIn }: Rule): readonly Name[] => (livesIn ? [livesIn].flat() : []);

/** The setting's phrase. Nothing while the argument that chooses it is unknown. */
export function phraseOf(setting: Members['setting'], speller: Speller): string | undefined {
  const [text] = typeof setting === 'string' ? [] : read(setting, { ...speller, standIn: undefined });
  return typeof setting === 'string' ? setting : text && (JSON.parse(text) as string);
}

export function spellSetting(holder: Name, setting: Members['setting'], speller: Speller): string | undefined {
  const [[name], phrase] = [spell(holder, speller), phraseOf(setting, speller)];
  return name && phrase && `${name} ${phrase}`;
}

export function spellMembers(holder: Name, { setting, key }: Members, speller: Speller): Texts {
  const whole = spellSetting(holder, setting, speller);
  const rows = key[0] ? combinations(key.map((each) => spell(each, speller))) : [];
  return rows.flatMap((row) => {
    if (row.every((text) => text === EMPTY)) return [];
    return [whole === undefined || row.includes(undefined) ? undefined : `${whole}(${row.join(', ')})`];
  });
}

export function nameIn(type: string, { name }: Rule): Name | undefined {
  return name && ('kind' in name ? name : { kind: type, parts: name });
}

/** What holds the settings that a type's arguments own. */
export const holderIn = (type: string, rule: Rule): Name | undefined => nameIn(type, rule) ?? parentsIn(rule)[0];

export function spellOwnName(type: string, rule: Rule, speller: Speller): string | undefined {
  const [name, [holder]] = [nameIn(type, rule), parentsIn(rule)];
  if (holder && rule.owns) return spellSetting(holder, rule.owns, speller);
  if (holder && rule.addsTo?.key[0]) return spellMembers(holder, rule.addsTo, speller)[0];
  return name && spell(name, speller)[0];
}

/** The attributes that say which object is meant, and not how it should be. */
export function namingAttributes(type: string, rule: Rule): string[] {
  const { setting, key = [] } = rule.addsTo ?? {};
  const parts = [nameIn(type, rule) ?? [], parentsIn(rule), key, typeof setting === 'object' ? setting : []].flat();
  return parts.flatMap(placesIn).map(attributeOf);
}
