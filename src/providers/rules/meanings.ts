// The ways of comparing that rows of any provider can use.
import { canonicalJson } from '../aws/text-fields';
import type { Meaning } from './vocabulary';

/** Whitespace and the order of keys do not count. The order of a list does. */
export const asJson: Meaning = { rule: 'same JSON, reformatted', canonical: (text) => canonicalJson(text) };
