import { DYNAMIC, listOf, setOf, tupleOf, type Type } from '../values/types';
import {
  elementTypeOf,
  kindOf,
  sequenceValue,
  setValue,
  tupleValue,
  typeOf,
  unknownFrom,
  type Sequence,
  type Value,
} from '../values/value';
import { define, refuse, type Family } from './define';
import { commonType, convertAll, hasKnownLength, identityOf } from './elements';
import { repeated, sequence, set, shallow, whollyKnown } from './parameters';

const LARGEST_PRODUCT = 2 ** 22;

function sharedElementType(sets: readonly Value[]): Type {
  // `[]` has no element type, and no say in the matter.
  const typed = sets.filter(
    (each) => each.kind !== 'set' || each.items.length > 0 || elementTypeOf(each).kind !== 'dynamic',
  );
  return typed.length === 0 ? DYNAMIC : commonType(typed.map(elementTypeOf), 'the elements of the sets');
}

const sharedSetType = (...sets: Value[]): Type => setOf(sharedElementType(sets));

function union(sets: Sequence[]): Value {
  const type = sharedElementType(sets);
  const items = sets.flatMap((each) => convertAll(each.items, type));
  return setValue(type, items);
}

/** The elements of the first set that are in all of the others, or in none. */
function filter(sets: Sequence[], inOthers: boolean): Value {
  const type = sharedElementType(sets);
  const [first, ...others] = sets.map((each) => convertAll(each.items, type));
  const members = others.map((items) => new Set(items.map(identityOf)));
  const kept = first!.filter((item) => members.every((each) => each.has(identityOf(item)) === inOthers));
  return setValue(type, kept);
}

function factorType(factor: Value): Type {
  const type = typeOf(factor);
  if (type.kind !== 'tuple') return elementTypeOf(factor);
  return type.elements.length === 0 ? DYNAMIC : commonType(type.elements, 'the elements of each argument');
}

function productType(...factors: Value[]): Type {
  if (factors.some((factor) => kindOf(factor) === 'dynamic')) return DYNAMIC;
  return (factors.some((factor) => kindOf(factor) === 'set') ? setOf : listOf)(tupleOf(factors.map(factorType)));
}

function product(factors: Sequence[]): Value {
  if (!factors.every(hasKnownLength)) return unknownFrom(productType(...factors), factors);
  const size = factors.reduce((total, { items }) => total * items.length, 1);
  if (size > LARGEST_PRODUCT) refuse(`a product may hold at most ${LARGEST_PRODUCT} combinations, not ${size}`);
  const types = factors.map(factorType);
  let rows: Value[][] = size === 0 ? [] : [[]];
  for (const [at, factor] of factors.entries()) {
    const items = convertAll(factor.items, types[at]!);
    rows = rows.flatMap((row) => items.map((item) => [...row, item]));
  }
  return sequenceValue(
    factors.some(({ kind }) => kind === 'set') ? 'set' : 'list',
    tupleOf(types),
    rows.map(tupleValue),
  );
}

export const setFunctions: Family = {
  setintersection: define([repeated(whollyKnown(set), 1)], sharedSetType, (sets) => filter(sets, true)),
  setproduct: define([repeated(shallow(sequence), 2)], productType, product),
  setsubtract: define([repeated(whollyKnown(set), 2, 2)], sharedSetType, (sets) => filter(sets, false)),
  setunion: define([repeated(set, 1)], sharedSetType, union),
};
