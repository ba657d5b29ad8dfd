import type { Range } from './diagnostics';

/** JSON cannot tell a block from an argument, so the reader says which names are blocks, and with how many labels. */
export type LabelCount = (name: string) => number | undefined;

export interface Body {
  readonly range: Range;
  /** Throws a DiagnosticError if JSON that should be a block has another shape. */
  content(labelCount?: LabelCount): Content;
}

export interface Content {
  readonly attributes: readonly Attribute[];
  readonly blocks: readonly Block[];
}

export interface Attribute {
  readonly name: string;
  readonly nameRange: Range;
  readonly expression: Expression;
}

export interface Block {
  readonly type: string;
  readonly labels: readonly string[];
  /** The type and the labels. */
  readonly header: Range;
  readonly body: Body;
}

type UnaryOperator = '-' | '!';
export type BinaryOperator = '||' | '&&' | '==' | '!=' | '<' | '<=' | '>' | '>=' | '+' | '-' | '*' | '/' | '%';

interface Node<Kind extends string> {
  readonly kind: Kind;
  readonly range: Range;
}

export type Step =
  (Node<'attribute'> & { readonly name: string }) | (Node<'index'> & { readonly key: Expression }) | Splat;

/** `each` is applied to every element; steps that follow the splat apply to the result. */
export type Splat = Node<'splat'> & { readonly each: readonly Step[] };

/** A name and all the steps after it, such as `aws_iam_role.app[each.key].arn`. */
export type Reference = Node<'reference'> & { readonly root: string; readonly steps: readonly Step[] };

export interface Loop {
  readonly keyName: string | undefined;
  readonly valueName: string;
  readonly collection: Expression;
}

export interface ObjectItem {
  /** A bare name is already a string here. */
  readonly key: Expression;
  readonly value: Expression;
}

export type Expression =
  | Node<'null'>
  | (Node<'bool'> & { readonly value: boolean })
  | (Node<'number'> & { readonly text: string })
  | (Node<'string'> & { readonly value: string })
  /** Text joined from its parts. `"${x}"` alone is not a template but `group`, which keeps the type of x. */
  | (Node<'template'> & { readonly parts: readonly Expression[] })
  | (Node<'templateFor'> & Loop & { readonly body: Expression })
  /** A string of the JSON syntax: a template, a literal or a reference, according to where it stands. */
  | (Node<'jsonString'> & { readonly value: string })
  | (Node<'group'> & { readonly inner: Expression })
  | (Node<'tuple'> & { readonly items: readonly Expression[] })
  | (Node<'object'> & { readonly items: readonly ObjectItem[] })
  | Reference
  | (Node<'traversal'> & { readonly source: Expression; readonly steps: readonly Step[] })
  | (Node<'call'> & {
      readonly name: string;
      readonly nameRange: Range;
      readonly args: readonly Expression[];
      readonly expandsLast: boolean;
    })
  | (Node<'unary'> & { readonly operator: UnaryOperator; readonly operand: Expression })
  | (Node<'binary'> & { readonly operator: BinaryOperator; readonly left: Expression; readonly right: Expression })
  | (Node<'conditional'> & {
      readonly condition: Expression;
      readonly whenTrue: Expression;
      readonly whenFalse: Expression;
    })
  | (Node<'for'> &
      Loop & {
        /** Present when the result is an object. */
        readonly key: Expression | undefined;
        readonly value: Expression;
        readonly condition: Expression | undefined;
        readonly groups: boolean;
      })
  /** Stands where the parser recovered from an error. It evaluates to an unknown, so that no second error follows. */
  | Node<'invalid'>;

export type ExpressionOf<Kind extends Expression['kind']> = Extract<Expression, { kind: Kind }>;
