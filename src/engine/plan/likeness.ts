// Whether a planned object is, as far as it is known, just like one that exists.
import { toJson } from '../../language/values/json';
import { printJson } from '../../language/values/json-text';
import { entriesOf, isMapping, isSequence, isWhollyKnown, type Value } from '../../language/values/value';

/** The elements of a set have no order to go by, so they share a place. */
const placeIn = (outer: string, { kind }: Value, key: string | number): string =>
  `${outer}/${kind === 'set' ? '' : JSON.stringify(key)}`;

export function unknownPlaces(value: Value, place = ''): string[] {
  if (isWhollyKnown(value)) return [];
  if (value.kind === 'unknown') return [place];
  return [...entriesOf(value)].flatMap(([key, part]) => unknownPlaces(part, placeIn(place, value, key)));
}

const EMPTY = new Set(['""', '0', 'false', '[]', '{}']);

/**
 * A text that is equal for values which differ only at the places left out. With `isReadBack`, an empty attribute counts
 * as unset, since services give the one for the other.
 */
export function likeness(value: Value, leftOut: ReadonlySet<string>, isReadBack: boolean, place = ''): string {
  if (leftOut.has(place) || value.kind === 'null') return '';
  if (!isMapping(value) && !isSequence(value)) return printJson(toJson(value));
  const parts = [...entriesOf(value)].flatMap(([key, part]) => {
    const text = likeness(part, leftOut, isReadBack, placeIn(place, value, key));
    if (value.kind === 'object' && (!text || (isReadBack && EMPTY.has(text)))) return [];
    return isMapping(value) ? `${JSON.stringify(key)}:${text}` : text;
  });
  return isMapping(value) ? `{${parts.join()}}` : `[${(value.kind === 'set' ? parts.sort() : parts).join()}]`;
}
