// What the protocol leaves to its client: the value to propose, and the tidying of answers.
import { sameValue } from '../../language/values/equal';
import { childAt } from '../../language/values/path';
import { isCollectionType } from '../../language/values/types';
import {
  childrenOf,
  emptyCollection,
  isMapping,
  mapChildren,
  mark,
  nullValue,
  typeOf,
  type Value,
} from '../../language/values/value';
import type { Nested, Schema } from '../schema';

function proposeNested({ schema, nesting }: Nested, prior: Value | undefined, config: Value): Value {
  if (nesting === 'single' || nesting === 'group') return propose(schema, prior, config);
  const unmatched = new Set(prior ? childrenOf(prior) : []);
  return mapChildren(config, (element, key) => {
    if (config.kind !== 'set') return propose(schema, prior && childAt(prior, key), element);
    // An element of a set has no place, so its counterpart is the one that it would leave as it is.
    const counterpart = [...unmatched].find((each) => sameValue(each, propose(schema, each, element)));
    return counterpart && unmatched.delete(counterpart) ? counterpart : propose(schema, undefined, element);
  });
}

/** The configuration, with the prior value of each computed attribute that it leaves unset. */
export function propose(schema: Schema, prior: Value | undefined, config: Value): Value {
  if (!isMapping(config)) return config;
  return mapChildren(config, (given, name) => {
    const { computed, writeOnly, nested, type } = schema.attributes.get(name as string)!;
    const before = prior && childAt(prior, name);
    if (writeOnly) return nullValue(type);
    if (computed && given.kind === 'null') return before ?? given;
    return nested ? proposeNested(nested, before, given) : given;
  });
}

/** Plugins on the older kit answer null where there are no blocks, and a configuration never does. */
export function withEmptyBlocks(schema: Schema, value: Value): Value {
  if (!isMapping(value)) return value;
  return mapChildren(value, (part, name) => {
    const { nested, type } = schema.attributes.get(name as string)!;
    if (!nested?.isBlock) return part;
    if (type.kind === 'object') return withEmptyBlocks(nested.schema, part);
    if (part.kind !== 'null' || !isCollectionType(type))
      return mapChildren(part, (block) => withEmptyBlocks(nested.schema, block));
    return emptyCollection(type);
  });
}

/** Those plugins also store null at a create, and give an empty text or collection for it at the next read. */
export function keepingNulls(stored: Value | undefined, read: Value): Value {
  if (!stored || sameValue(stored, read)) return read;
  const isEmpty = read.kind === 'string' ? !read.value : isCollectionType(typeOf(read)) && ![...childrenOf(read)][0];
  if (stored.kind === 'null') return isEmpty ? mark(stored, read.marks) : read;
  return mapChildren(read, (part, key) => {
    if (read.kind !== 'set') return keepingNulls(childAt(stored, key), part);
    if (!isMapping(part)) return part;
    return [...childrenOf(stored)].find((each) => sameValue(each, keepingNulls(each, part))) ?? part;
  });
}
