import { integer, string } from '../native/fields';
import { importParts } from '../native/import-id';
import { invalid } from '../native/validate';
import { drawing } from './draw';
import { keptResource, optionalText } from './kept';

export const randomInteger = keptResource({
  schema: {
    id: string().computed().derivedFrom('seed', 'min', 'max'),
    min: integer().required().forcesReplacement(),
    max: integer().required().forcesReplacement(),
    seed: optionalText,
    result: integer().computed().derivedFrom('seed', 'min', 'max'),
  },
  validate: ({ min = -Infinity, max = Infinity }) => (min > max ? [invalid(['max'], 'must be at least min')] : []),
  create({ min, max, seed }) {
    const result = Number(BigInt(min) + drawing(seed)(BigInt(max) - BigInt(min) + 1n));
    return { id: String(result), result };
  },
  import(given) {
    const [id, min, max, seed] = importParts(
      given,
      /^(-?\d+),(-?\d+),(-?\d+)(?:,(.*))?$/,
      'RESULT,MIN,MAX or RESULT,MIN,MAX,SEED',
    );
    return { id, result: Number(id), min: Number(min), max: Number(max), seed };
  },
});
