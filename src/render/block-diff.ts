// The body of a resource: its attributes, then its nested blocks.
import { stringLiteral } from '../language/syntax/literal';
import { childAt, isName, type Path } from '../language/values/path';
import { isMapping, isSequence, type Value } from '../language/values/value';
import { toPlainObject } from '../providers/native/plain';
import { type Attribute, blocksIn, isArgument, type Schema } from '../providers/schema';
import type { Pair } from './align';
import {
  diffValue,
  hiddenNote,
  inCanonicalForm,
  isShown,
  isUnchanged,
  lead,
  noteReplacement,
  pairItems,
  renderRows,
  signOf,
  type Layout,
  type Row,
} from './diff';

/** An attribute that is null is not there. An empty text is left out too where the whole object comes or goes. */
function present(value: Value | undefined, isOneSided: boolean): Value | undefined {
  return value?.kind === 'null' || (isOneSided && value?.kind === 'string' && !value.marks && value.value === '')
    ? undefined
    : value;
}

/** Blocks that are unknown, secret or labelled are shown as a plain value. */
function isLaidOutAsBlocks({ nested }: Attribute, pair: Pair<Value>): boolean {
  const isPlain = (value: Value | undefined): boolean => !value || (value.kind !== 'unknown' && !value.marks);
  return Boolean(nested?.isBlock) && nested?.nesting !== 'map' && pair.every(isPlain);
}

function renderBlocks(
  layout: Layout,
  name: string,
  schema: Schema,
  pair: Pair<Value>,
  path: Path,
  depth: number,
): { text: string; hidden: number } {
  const pairs = pairItems(pair[0] && blocksIn(pair[0]), pair[1] && blocksIn(pair[1]));
  const shown = [...pairs.entries()].filter(([, each]) => !layout.hasSigns || !isUnchanged(each));
  const isList = pair.some((value) => value && isSequence(value));
  const block = ([index, each]: [number, Pair<Value>]): string => {
    const isSecret = each.some((value) => value?.marks);
    const body = isSecret
      ? `${lead(layout, depth + 1)}# (sensitive block)\n`
      : renderBody(layout, schema, each, isList ? [...path, index] : path, depth + 1);
    return `\n${lead(layout, depth, signOf(each))}${name} ${noteReplacement(layout, path, `{\n${body}`)}${lead(layout, depth)}}\n`;
  };
  return { text: shown.map(block).join(''), hidden: pairs.length - shown.length };
}

/** Without a schema, all is shown as attributes. */
export function renderBody(
  layout: Layout,
  schema: Schema | undefined,
  [before, after]: Pair<Value>,
  outer: Path = [],
  depth = 1,
): string {
  const sample = (after ?? before)!;
  const rows: Row[] = [];
  let [blocks, hiddenAttributes, hiddenBlocks] = ['', 0, 0];
  for (const name of isMapping(sample) ? sample.entries.keys() : []) {
    const attribute = schema?.attributes.get(name);
    const path = [...outer, name];
    const part = (value: Value | undefined): Value | undefined =>
      present(value && childAt(value, name), !before || !after);
    let pair: Pair<Value> = [part(before), part(after)];
    if (attribute?.writeOnly && layout.replacePaths.some(([first]) => first === name)) {
      rows.push({ name, pair: [childAt(sample, name), childAt(sample, name)], path, text: '(write-only attribute)' });
    } else if ((!pair[0] && !pair[1]) || (layout.isShared && depth === 1 && isUnchanged(pair))) continue;
    else if (attribute && isLaidOutAsBlocks(attribute, pair)) {
      const { text, hidden } = renderBlocks(layout, name, attribute.nested!.schema, pair, path, depth);
      [blocks, hiddenBlocks] = [blocks + text, hiddenBlocks + hidden];
    } else if (!isShown(layout, name, pair)) hiddenAttributes++;
    else if (layout.isShared && pair[1]?.kind === 'unknown' && attribute && !isArgument(attribute)) {
      // Each object has its own old result, such as the time of its last change.
      rows.push({ name, pair, path, text: diffValue(layout, [undefined, pair[1]], path, depth) });
    } else {
      const canonical = attribute?.equivalence?.canonical;
      if (canonical && before) pair = inCanonicalForm(pair, (text) => canonical(text, toPlainObject(before, schema!)));
      const text = !pair[1] && layout.hasSigns ? `${diffValue(layout, pair, path, depth)} -> null` : undefined;
      rows.push({ name: isName(name) ? name : stringLiteral(name), pair, path, text });
    }
  }
  const attributes = renderRows(layout, rows, depth) + hiddenNote(layout, depth, hiddenAttributes, 'attribute');
  return attributes + (attributes ? blocks : blocks.slice(1)) + hiddenNote(layout, depth, hiddenBlocks, 'block');
}
