// Values share their parts, so a few lines can make one that nothing could ever print, compare or store.
import { CHARACTERS_IN_A_PART, depthOf, sizeOf, type Value } from './value';

const MAX_DEPTH = 256;
export const MAX_SIZE = 2 ** 24;
export const MAX_TEXT = MAX_SIZE * CHARACTERS_IN_A_PART;

// Phrases, with no full stop. None tells anything of the content.
export const TOO_DEEP = `it nests too deeply, and the limit is ${MAX_DEPTH} levels`;
export const TOO_LONG = `the text is too long, and the limit is ${MAX_TEXT} characters`;
export const TOO_LARGE = `it holds too much, and the limit is ${MAX_SIZE} elements or ${MAX_TEXT} characters in all`;

/** The limit that the value is past, if any. */
export function excessOf(value: Value): string | undefined {
  if (value.kind === 'string') return value.value.length > MAX_TEXT ? TOO_LONG : undefined;
  return depthOf(value) > MAX_DEPTH ? TOO_DEEP : sizeOf(value) > MAX_SIZE ? TOO_LARGE : undefined;
}
