import { evaluate } from '../language/evaluate/evaluate';
import { fitting } from '../language/evaluate/faults';
import { constantScope } from '../language/evaluate/scope';
import { collecting, error, fail, type Diagnostic, type Range } from '../language/syntax/diagnostics';
import { emptyBody } from '../language/syntax/parse';
import { asLiteral, asNative, keywordOf } from '../language/syntax/static';
import { didYouMean } from '../language/syntax/suggest';
import type { Attribute, Block, Body, Content, Expression, Reference } from '../language/syntax/tree';
import { convert } from '../language/values/convert';
import { BOOL, STRING, describeType, type Type } from '../language/values/types';
import type { Value } from '../language/values/value';
import type { Condition } from './model';

/** The arguments and nested blocks that the language itself gives a block. */
export interface Shape {
  readonly arguments?: readonly string[];
  /** With the number of labels that each takes. */
  readonly blocks?: Readonly<Record<string, number>>;
  /** Other names are no error: they are left in `rest`, for a provider's schema or a module's variables. */
  readonly isOpen?: boolean;
}

export function labelsFit(block: Block, count: number, diagnostics: Diagnostic[]): boolean {
  if (block.labels.length === count) return true;
  const wanted = ['no label', 'one label', 'two labels'][count];
  diagnostics.push(error('Wrong number of labels', `This ${block.type} block takes ${wanted}.`, block.header));
  return false;
}

/** Reads one block of the language. A fault becomes a diagnostic, and reading goes on. */
export class BlockReader {
  private readonly content: Content;

  constructor(
    private readonly block: Block,
    private readonly shape: Shape,
    readonly diagnostics: Diagnostic[],
  ) {
    const content = collecting(diagnostics, () => block.body.content((name) => this.labelCount(name)));
    const { attributes = [], blocks = [] } = content ?? {};
    for (const { name, nameRange } of attributes) {
      if (this.isArgument(name)) continue;
      if (this.labelCount(name) !== undefined)
        this.refuse('argument', name, ` Write it as a block: ${name} { ... }`, nameRange);
      else if (!shape.isOpen) this.refuse('argument', name, didYouMean(name, shape.arguments ?? []), nameRange);
    }
    const fitting = blocks.filter((inner) => {
      const { type, header } = inner;
      const count = this.labelCount(type);
      if (count !== undefined) return labelsFit(inner, count, diagnostics);
      if (this.isArgument(type)) this.refuse('block', type, ` Write it as an argument: ${type} = ...`, header);
      else if (!shape.isOpen) this.refuse('block', type, didYouMean(type, Object.keys(shape.blocks ?? {})), header);
      return false;
    });
    this.content = { attributes, blocks: fitting };
  }

  private isArgument(name: string): boolean {
    return this.shape.arguments?.includes(name) ?? false;
  }

  private labelCount(name: string): number | undefined {
    const { blocks = {} } = this.shape;
    return Object.hasOwn(blocks, name) ? blocks[name] : undefined;
  }

  private refuse(what: 'argument' | 'block', name: string, advice: string, range: Range): void {
    const owner = this.block.type ? `This ${this.block.type} block` : 'The top level of a file';
    this.diagnostics.push(error(`Unsupported ${what}`, `${owner} has no ${what} "${name}".${advice}`, range));
  }

  /** The body without what the shape names. */
  get rest(): Body {
    const { body } = this.block;
    const isOther = (name: string): boolean => !this.isArgument(name) && this.labelCount(name) === undefined;
    return {
      range: body.range,
      content: (labelCount) => {
        const { attributes, blocks } = body.content((name) => (isOther(name) ? labelCount?.(name) : undefined));
        return {
          attributes: attributes.filter(({ name }) => isOther(name)),
          blocks: blocks.filter(({ type }) => isOther(type)),
        };
      },
    };
  }

  attribute(name: string): Attribute | undefined {
    return this.content.attributes.find((attribute) => attribute.name === name);
  }

  expression(name: string): Expression | undefined {
    return this.attribute(name)?.expression;
  }

  required(name: string): Expression {
    const { type, header } = this.block;
    const expression = this.expression(name);
    if (!expression) this.diagnostics.push(error('Missing argument', `This ${type} block needs "${name}".`, header));
    return expression ?? { kind: 'invalid', range: header };
  }

  /** Interprets an argument, if it is there and `interpret` throws no diagnostic. */
  read<T>(name: string, interpret: (expression: Expression) => T): T | undefined {
    const expression = this.expression(name);
    return expression && collecting(this.diagnostics, () => interpret(expression));
  }

  flag(name: string): boolean | undefined {
    const value = this.read(name, (expression) => constantOf(expression, BOOL, name));
    return value?.kind === 'bool' ? value.value : undefined;
  }

  text(name: string): string | undefined {
    const value = this.read(name, (expression) => constantOf(expression, STRING, name));
    return value?.kind === 'string' ? value.value : undefined;
  }

  keyword<const Word extends string>(name: string, words: readonly Word[]): Word | undefined {
    return this.read(name, (expression) => {
      const word = keywordOf(unquoted(expression)) as Word;
      return words.includes(word) ? word : fail(`Invalid ${name}`, `Write ${words.join(' or ')}.`, expression.range);
    });
  }

  references(name: string): Reference[] {
    return this.read(name, (expression) => itemsOf(expression, name).map((item) => referenceOf(item, name))) ?? [];
  }

  blocks(type: string): Block[] {
    return this.content.blocks.filter((block) => block.type === type);
  }

  get allBlocks(): readonly Block[] {
    return this.content.blocks;
  }

  /** A reader of the one block of this type, which is empty if there is none. */
  single(type: string, shape: Shape): BlockReader {
    const [first, second] = this.blocks(type);
    if (second)
      this.diagnostics.push(error('Duplicate block', `Only one ${type} block is allowed here.`, second.header));
    return new BlockReader(
      first ?? { ...this.block, type, body: emptyBody(this.block.header) },
      shape,
      this.diagnostics,
    );
  }

  conditions(type: string): Condition[] {
    return this.blocks(type).map((block) => {
      const reader = new BlockReader(block, { arguments: ['condition', 'error_message'] }, this.diagnostics);
      return { condition: reader.required('condition'), message: reader.required('error_message') };
    });
  }
}

export function constantOf(expression: Expression, type: Type, name: string): Value {
  const value = evaluate(asLiteral(expression), constantScope);
  return fitting(`${name}, a ${describeType(type)},`, expression.range, () => convert(value, type));
}

/** Terraform still takes a keyword or reference in quotes, as 0.11 wrote them. */
export function unquoted(expression: Expression): Expression {
  const isQuoted = expression.kind === 'string' && expression.value !== '*';
  return asNative(isQuoted ? { ...expression, kind: 'jsonString' } : expression);
}

export function itemsOf(expression: Expression, name: string): readonly Expression[] {
  if (expression.kind === 'tuple') return expression.items;
  return expression.kind === 'invalid'
    ? []
    : fail(`Invalid ${name}`, `Write a list: ${name} = [...]`, expression.range);
}

export function referenceOf(expression: Expression, name: string): Reference {
  const native = unquoted(expression);
  if (native.kind === 'reference') return native;
  // The null provider's name is also a literal.
  const { source, steps } = native.kind === 'traversal' ? native : { source: native, steps: [] };
  if (source.kind === 'null') return { kind: 'reference', range: native.range, root: 'null', steps };
  fail(`Invalid ${name}`, `${name} takes a plain reference here, with no operators or functions.`, expression.range);
}
