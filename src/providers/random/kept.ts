// What the random types share: a value is made once, and kept until an argument changes.
import { childAt, type Path } from '../../language/values/path';
import { isWhollyKnown } from '../../language/values/value';
import { integer, map, string, type Field, type Fields, type Planned } from '../native/fields';
import { toPlainObject } from '../native/plain';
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

interface KeptDefinition<F extends Fields> extends ResourceDefinition<F, unknown> {
  /** Whether the value could have been made from these arguments. Without it, only `keepers` and `seed` may differ. */
  couldComeFrom?(planned: Planned<F>): boolean;
}

export function keptResource<F extends Fields>(definition: KeptDefinition<F>): ResourceType {
  const schema: F = { ...definition.schema, keepers: map(string()).optional().forcesReplacement() };
  // Older releases of the official provider stored "" for null, and left null keepers out.
  const type = resource({ ...definition, schema, emptyIsAbsent: true });
  return {
    ...type,
    import: type.import && (async (id, call) => ({ ...(await type.import!(id, call)), memo: { isImported: true } })),
    // An import cannot tell how a value was made, so the first plan takes the block's word, if the value fits it.
    async plan(request, call) {
      const answer = await type.plan(request, call);
      if (!request.prior?.memo?.isImported) return answer;
      const { value } = answer.planned;
      const isRecipe = ([name]: Path): boolean => name !== 'keepers' && name !== 'seed';
      const recipe = answer.replaceBecause.filter(isRecipe);
      const isKnown = recipe.every(([name]) => isWhollyKnown(childAt(value, name!)!));
      const fits = isKnown && definition.couldComeFrom?.(toPlainObject(value, type.schema) as Planned<F>);
      return { ...answer, planned: { ...answer.planned, memo: {} }, replaceBecause: fits ? [] : recipe };
    },
  };
}
