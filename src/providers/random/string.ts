import type { JsonObject } from '../../language/values/json-text';
import type { Draft } from '../native/draft';
import { bool, string, type Found, type Planned } from '../native/fields';
import { invalid } from '../native/validate';
import { ProviderError, type Problem } from '../provider';
import { drawing, pick, shuffled } from './draw';
import { atLeast, keptResource, optionalText } from './kept';

const LETTERS = 'abcdefghijklmnopqrstuvwxyz';
const SPECIAL = '!@#$%&*()-_=+[]{}<>:?';

const flag = bool().default(true).forcesReplacement();
const minimum = atLeast(0).default(0);
const schema = {
  id: string().computed(),
  length: atLeast(1).required(),
  lower: flag,
  upper: flag,
  numeric: flag,
  number: flag,
  special: flag,
  min_lower: minimum,
  min_upper: minimum,
  min_numeric: minimum,
  min_special: minimum,
  override_special: optionalText,
  result: string().computed(),
};
type Recipe = Planned<typeof schema>;

function validate(config: Partial<Recipe>): Problem[] {
  const { length = Infinity, min_lower = 0, min_upper = 0, min_numeric = 0, min_special = 0, number, numeric } = config;

  if (length < min_lower + min_upper + min_numeric + min_special) {
    return [invalid(['length'], 'must be at least the sum of min_lower, min_upper, min_numeric and min_special')];
  }
  return (number ?? numeric) === (numeric ?? number)
    ? []
    : [invalid(['number'], 'is the old name of numeric: set only one')];
}

/** `number` is the old name of `numeric`, and the state holds both. */
function plan(draft: Pick<Draft<typeof schema>, 'configValue' | 'setValue'>): void {
  const given = [draft.configValue('numeric'), draft.configValue('number')].find(({ kind }) => kind !== 'null');
  if (given) for (const name of ['numeric', 'number'] as const) draft.setValue(name, given);
}

function classesOf(recipe: Recipe): { characters: string[]; isAllowed: boolean; least: number }[] {
  return [
    { characters: [...LETTERS], isAllowed: recipe.lower, least: recipe.min_lower },
    { characters: [...LETTERS.toUpperCase()], isAllowed: recipe.upper, least: recipe.min_upper },
    { characters: [...'0123456789'], isAllowed: recipe.numeric, least: recipe.min_numeric },
    { characters: [...(recipe.override_special || SPECIAL)], isAllowed: recipe.special, least: recipe.min_special },
  ];
}

function couldComeFrom(recipe: Recipe): boolean {
  const [classes, given] = [classesOf(recipe), [...recipe.result!]];
  const usable = classes.flatMap(({ characters, isAllowed, least }) => (isAllowed || least > 0 ? characters : []));
  return (
    given.length === recipe.length &&
    given.every((each) => usable.includes(each)) &&
    classes.every(({ characters, least }) => given.filter((each) => characters.includes(each)).length >= least)
  );
}

function generate(recipe: Recipe): string {
  const classes = classesOf(recipe);
  const allowed = classes.flatMap(({ characters, isAllowed }) => (isAllowed ? characters : []));
  if (allowed.length === 0) {
    throw new ProviderError('No characters to choose from', 'Set one of lower, upper, numeric and special to true.');
  }
  const draw = drawing();
  const chosen = classes.flatMap(({ characters, least }) =>
    Array.from({ length: least }, () => pick(characters, draw)),
  );
  while (chosen.length < recipe.length) chosen.push(pick(allowed, draw));
  return shuffled(chosen, draw).join('');
}

/** Older versions lack `numeric`, and after an import they lack the whole recipe. */
function withDefaults(stored: JsonObject): JsonObject {
  const filled: JsonObject = { ...stored, length: stored.length ?? (stored.result as string).length };
  for (const name of ['lower', 'upper', 'number', 'special']) filled[name] ??= true;
  for (const name of ['min_lower', 'min_upper', 'min_numeric', 'min_special']) filled[name] ??= 0;
  return { ...filled, numeric: filled.numeric ?? filled.number! };
}

const asString = (result: string): Found<typeof schema> => ({ id: result, result, length: result.length });

export const randomString = keptResource({
  schema,
  version: 2,
  validate,
  plan,
  couldComeFrom,
  upgrade: (stored, version) => (version < 2 ? withDefaults(stored) : undefined),
  create: (recipe) => asString(generate(recipe)),
  import: asString,
});

const bcrypt = (): typeof import('bcryptjs') => require('bcryptjs') as typeof import('bcryptjs');

/** Only the first 72 bytes count. Go labels its hashes 2a, which for so few bytes is the same algorithm as 2b. */
const hashOf = (secret: string): string =>
  bcrypt()
    .hashSync(secret, 10)
    .replace('$2b$', () => '$2a$');

const secret = string().computed().sensitive();
const passwordSchema = { ...schema, result: secret, bcrypt_hash: secret };

const asPassword = (result: string): Found<typeof passwordSchema> => ({
  ...asString(result),
  id: 'none',
  bcrypt_hash: hashOf(result),
});

export const password = keptResource({
  schema: passwordSchema,
  version: 3,
  validate,
  plan,
  couldComeFrom,
  upgrade(stored, version) {
    if (version > 3) return undefined;
    // The oldest version has no hash, and some releases stored that of another password.
    const { result, bcrypt_hash: hash } = stored as { result: string; bcrypt_hash?: string };
    return { ...withDefaults(stored), bcrypt_hash: hash && bcrypt().compareSync(result, hash) ? hash : hashOf(result) };
  },
  create: (recipe) => asPassword(generate(recipe)),
  import: asPassword,
});
