import { jsonStringAsExpression } from './parse';
import { endOfName } from './scanner';
import type { Content, Expression, ExpressionOf } from './tree';

/** For an argument that is read and not evaluated, where JSON holds the native spelling in a string. May throw. */
export function asNative(expression: Expression): Expression {
  if (expression.kind === 'jsonString') return jsonStringAsExpression(expression);
  return expression.kind === 'tuple' ? { ...expression, items: expression.items.map(asNative) } : expression;
}

/** For a place where the strings of JSON are not templates. */
export function asLiteral(expression: Expression): Expression {
  if (expression.kind === 'jsonString') return { ...expression, kind: 'string' };
  if (expression.kind === 'tuple') return { ...expression, items: expression.items.map(asLiteral) };
  if (expression.kind !== 'object') return expression;
  const items = expression.items.map(({ key, value }) => ({ key: asLiteral(key), value: asLiteral(value) }));
  return { ...expression, items };
}

/** The name, if the expression is a bare one, or a JSON string that holds one. */
export function keywordOf(expression: Expression): string | undefined {
  if (expression.kind === 'reference') return expression.steps.length === 0 ? expression.root : undefined;
  if (expression.kind !== 'jsonString') return undefined;
  const { value } = expression;
  return value && endOfName(value, 0) === value.length ? value : undefined;
}

/** The function that a call names. Every built-in one is also known as `core::name`. */
export const calleeOf = ({ name }: ExpressionOf<'call'>): string =>
  name.includes(':') ? name.replace(/^core::(?=[^:]*$)/, '') : name;

export const literalText = (given: Expression | undefined): string | undefined =>
  given?.kind === 'string' ? given.value : undefined;

/** The literal strings in a list that is written out. */
export const literalTexts = (given: Expression | undefined): string[] | undefined =>
  given?.kind === 'tuple' ? given.items.flatMap((item) => literalText(item) ?? []) : undefined;

export const argumentIn = ({ attributes }: Content, wanted: string): Expression | undefined =>
  attributes.find(({ name }) => name === wanted)?.expression;
