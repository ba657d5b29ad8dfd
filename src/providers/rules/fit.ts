// Whether a row fits the version of a type that is installed.
import type { Type } from '../../language/values/types';
import type { Schema } from '../schema';
import { placesIn } from './names';
import type { DataRule, Members, Part, Place, Rule } from './vocabulary';

const partsIn = (owned: string | Members | undefined): readonly Part[] =>
  typeof owned === 'object' ? [...owned.key, ...(typeof owned.setting === 'string' ? [] : [owned.setting])] : [];

function placesNamed(row: Rule & DataRule): Place[] {
  const { links = {}, inline = {}, compare = {}, files = {}, witnesses = {}, copies = {} } = row;
  const owned = [row.addsTo, ...Object.values(inline)].flatMap(partsIn);
  const parts = [row.name, row.livesIn, row.shownIn, Object.values(links), owned].flatMap((each) => each ?? []);
  return [
    ...parts.flatMap(placesIn),
    ...[links, inline, compare].flatMap((each) => Object.keys(each)),
    ...[files, witnesses, copies].flatMap((each) => Object.entries(each).flat(2) as string[]),
    ...[row.redirectedBy, row.mirrors, row.follows].flatMap((each) => each ?? []),
  ];
}

function has(type: Type | undefined, [step, ...rest]: readonly string[]): boolean {
  if (!type || step === undefined) return type !== undefined;
  if (type.kind === 'object') return has(type.attributes.get(step), rest);
  if (!('element' in type)) return type.kind === 'dynamic';
  return (type.kind === 'map' || /^(\*|\d+)$/.test(step)) && has(type.element, rest);
}

/** The places that the row names, and the type lacks. */
export const lacking = (row: Rule | DataRule, schema: Schema): Place[] =>
  placesNamed(row).filter((place) => !has(schema.type, place.split('.')));

export const isVoid = (row: Rule | DataRule, schema: Schema): boolean => lacking(row, schema).length > 0;
