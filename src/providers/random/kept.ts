// What the random types share: a value is made once, and kept until an argument changes.
import { integer, map, string, type Field, type Fields } from '../native/fields';
import { resource, type ResourceDefinition } from '../native/resource';
import type { ResourceType } from '../provider';

export const optionalText = string().optional().forcesReplacement();

/** A value is drawn piece by piece, and then lives in the state. */
const LONGEST = 1_000_000;

export const atLeast = (least: number): Field<number, 'maybe'> =>
  integer()
    .forcesReplacement()
    .check((value) =>
      value < least ? `must be at least ${least}` : value > LONGEST ? `must be at most ${LONGEST}` : undefined,
    );

export function keptResource<F extends Fields>(definition: ResourceDefinition<F, unknown>): ResourceType {
  const schema: F = { ...definition.schema, keepers: map(string()).optional().forcesReplacement() };
  // Older releases of the official provider stored "" for null, and left null keepers out.
  return resource({ ...definition, schema, emptyIsAbsent: true });
}
