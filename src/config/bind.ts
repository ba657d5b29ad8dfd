// Matches a body against a provider's schema, once for each declaration.
import { collecting, error, type Diagnostic, type Range } from '../language/syntax/diagnostics';
import { referencesIn } from '../language/syntax/references';
import { asNative, keywordOf } from '../language/syntax/static';
import { didYouMean } from '../language/syntax/suggest';
import type { Block, Body, Expression, Reference } from '../language/syntax/tree';
import type { Path } from '../language/values/path';
import type { Type } from '../language/values/types';
import { appendAt, cached } from '../maps';
import { isArgument, schemaOf, type Attribute, type Nested, type Schema } from '../providers/schema';
import { BlockReader, labelsFit } from './block-reader';
import { hideLiterals } from './tree';

export interface BoundBlock {
  readonly body: BoundBody;
  /** The label of a block in a map of blocks. */
  readonly label: Expression | undefined;
  readonly dynamic: { readonly forEach: Expression; readonly iterator: string } | undefined;
}

export interface BoundBody {
  /** Absent for a type that no provider here has. Only its references are then of use. */
  readonly schema: Schema | undefined;
  readonly header: Range;
  readonly arguments: ReadonlyMap<string, Expression>;
  readonly blocks: ReadonlyMap<string, readonly BoundBlock[]>;
}

const schemasOfTypes = new WeakMap<Type, Schema>();

/** How an attribute may be written as blocks. Terraform allows that for any list or set of objects too. */
export function blockForm({ nested, type }: Attribute): Nested | undefined {
  if (nested) return nested.isBlock ? nested : undefined;
  if ((type.kind !== 'list' && type.kind !== 'set') || type.element.kind !== 'object') return undefined;
  const fields = [...type.element.attributes].map(([name, each]) => [name, { type: each, optional: true }] as const);
  const schema = cached(schemasOfTypes, type, () => schemaOf(fields));
  return { schema, nesting: type.kind, isBlock: false, minItems: 0, maxItems: Infinity };
}

function bindBlock(block: Block, nested: Nested | undefined, owner: string, diagnostics: Diagnostic[]): BoundBlock {
  const { header } = block;
  const takesLabel = nested?.nesting === 'map';
  if (block.type !== 'dynamic') {
    if (nested) labelsFit(block, Number(takesLabel), diagnostics);
    const label: Expression | undefined = takesLabel
      ? { kind: 'string', value: block.labels[0] ?? '', range: header }
      : undefined;
    return { body: bindBody(block.body, header, nested?.schema, owner, diagnostics), label, dynamic: undefined };
  }
  const shape = {
    arguments: ['for_each', 'iterator', ...(takesLabel || !nested ? ['labels'] : [])],
    blocks: { content: 0 },
  };
  const reader = new BlockReader(block, shape, diagnostics);
  if (reader.blocks('content').length !== 1) {
    diagnostics.push(error('Invalid dynamic block', 'A dynamic block needs exactly one content block.', header));
  }
  const iterator = reader.read('iterator', (expression) => keywordOf(asNative(expression))) ?? block.labels[0]!;
  const labels = takesLabel ? reader.required('labels') : undefined;
  const content = reader.single('content', { isOpen: true }).rest;
  return {
    body: bindBody(content, header, nested?.schema, owner, diagnostics),
    label: labels?.kind === 'tuple' ? labels.items[0] : labels,
    dynamic: { forEach: reader.required('for_each'), iterator },
  };
}

function adviceOn(what: 'argument' | 'block', name: string, schema: Schema): string {
  const attribute = schema.attributes.get(name);
  const names = [...schema.attributes].filter(([, each]) => isArgument(each)).map(([each]) => each);
  if (!attribute) return didYouMean(name, names);
  if (!isArgument(attribute)) return ' It is a result, which the provider sets.';
  return what === 'block' ? ` Write it as an argument: ${name} = { ... }` : ` Write it as a block: ${name} { ... }`;
}

/** `owner` names the type in messages. What is at fault is reported and left out. */
export function bindBody(
  body: Body,
  header: Range,
  schema: Schema | undefined,
  owner: string,
  diagnostics: Diagnostic[],
): BoundBody {
  const labelCount = (name: string): number | undefined => {
    const nested = schema?.attributes.get(name)?.nested;
    return name === 'dynamic' ? 1 : nested?.isBlock ? Number(nested.nesting === 'map') : undefined;
  };
  function refuse(what: 'argument' | 'block', name: string, range: Range): void {
    const detail = `${owner} has no ${what} "${name}".${adviceOn(what, name, schema!)}`;
    diagnostics.push(error(`Unsupported ${what}`, detail, range));
  }
  const content = collecting(diagnostics, () => body.content(labelCount)) ?? { attributes: [], blocks: [] };
  const bound = { schema, header, arguments: new Map<string, Expression>(), blocks: new Map<string, BoundBlock[]>() };
  for (const { name, nameRange, expression } of content.attributes) {
    const attribute = schema?.attributes.get(name);
    if (attribute?.sensitive || attribute?.writeOnly) hideLiterals(expression);
    if (!schema || (attribute && !attribute.nested?.isBlock)) bound.arguments.set(name, expression);
    else refuse('argument', name, nameRange);
  }
  for (const block of content.blocks) {
    if (block.type === 'dynamic' && !labelsFit(block, 1, diagnostics)) continue;
    const name = block.type === 'dynamic' ? block.labels[0]! : block.type;
    const attribute = schema?.attributes.get(name);
    const nested = attribute && isArgument(attribute) && !bound.arguments.has(name) ? blockForm(attribute) : undefined;
    if (schema && !nested) refuse('block', name, block.header);
    else appendAt(bound.blocks, name, bindBlock(block, nested, `${owner}.${name}`, diagnostics));
  }
  for (const [name, { required, nested, conceals }] of schema?.attributes ?? []) {
    const switched = conceals && bound.arguments.get(name);
    if (switched && (switched.kind !== 'bool' || switched.value)) {
      for (const hidden of conceals.flatMap((each) => bound.arguments.get(each) ?? [])) hideLiterals(hidden);
    }
    if (!required || bound.arguments.has(name) || bound.blocks.has(name)) continue;
    const what = nested?.isBlock ? 'block' : 'argument';
    diagnostics.push(error(`Missing ${what}`, `${owner} needs the ${what} "${name}".`, header));
  }
  return bound;
}

/** The references of some blocks, without those to a dynamic block's own iterator. */
export function referencesInBlocks(blocks: readonly BoundBlock[]): Reference[] {
  return blocks.flatMap(({ body, label, dynamic }) => {
    const inner = [...referencesInBody(body), ...(label ? referencesIn(label) : [])];
    return dynamic
      ? [...referencesIn(dynamic.forEach), ...inner.filter(({ root }) => root !== dynamic.iterator)]
      : inner;
  });
}

export function referencesInBody(body: BoundBody): Reference[] {
  const inBlocks = [...body.blocks.values()].flatMap(referencesInBlocks);
  return [...[...body.arguments.values()].flatMap((expression) => referencesIn(expression)), ...inBlocks];
}

/** The nearest place in the source to a path into the decoded value. */
export function rangeAt(body: BoundBody, [name, index, ...rest]: Path): Range {
  const blocks = body.blocks.get(String(name));
  if (!blocks) return body.arguments.get(String(name))?.range ?? body.header;
  if (typeof index !== 'number') return rangeAt(blocks[0]!.body, index === undefined ? [] : [index, ...rest]);
  return rangeAt((blocks[index] ?? blocks.at(-1)!).body, rest);
}
