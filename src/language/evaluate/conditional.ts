import { DiagnosticError, fail } from '../syntax/diagnostics';
import type { Expression, ExpressionOf } from '../syntax/tree';
import { convert, withArticle } from '../values/convert';
import { BOOL, DYNAMIC, STRING, describeType, type Type } from '../values/types';
import { unify } from '../values/unify';
import {
  INFERRED,
  deepMarks,
  kindOf,
  mark,
  normalizeText,
  nullValue,
  objectValue,
  tupleValue,
  typeOf,
  unknownFrom,
  unknownValue,
  type Value,
} from '../values/value';
import { evaluate } from './evaluate';
import { explaining, hidingFaults, required, valueOrFault } from './faults';
import { resultTypeOf } from './operators';
import type { Scope } from './scope';

/** Both results give their type and their marks, but a fault counts only in the one that is chosen. */
export function evaluateConditional(expression: ExpressionOf<'conditional'>, scope: Scope): Value {
  const { condition, whenTrue, whenFalse } = expression;
  const test = required(evaluate(condition, scope), BOOL, 'Invalid condition', 'The condition', condition.range);
  const chosen = test.kind !== 'bool' ? undefined : test.value ? whenTrue : whenFalse;
  const resultOf = (branch: Expression): Value => (branch === chosen ? evaluate : evaluateLeniently)(branch, scope);
  const [yes, no] = [resultOf(whenTrue), resultOf(whenFalse)];
  const type = commonType(yes, no) ?? failMismatch(expression, yes, no);
  const marks = test.marks | yes.marks | no.marks;
  if (!chosen) {
    const bothNull = yes.kind === 'null' && no.kind === 'null';
    return mark(bothNull ? nullValue(type) : unknownFrom(type, [test, yes, no]), marks);
  }
  const [result, other] = chosen === whenTrue ? [yes, no] : [no, yes];
  const converted = (): Value =>
    explaining('Inconsistent conditional', 'This result', chosen.range, () => convert(result, type));
  // A message may name keys: the other result's, or those in a file of secrets.
  return mark(hidingFaults(chosen.range.file.quotable ? deepMarks(other) : INFERRED, converted), marks);
}

function commonType(yes: Value, no: Value): Type | undefined {
  if (yes.kind === 'null' && kindOf(yes) === 'dynamic') return typeOf(no);
  if (no.kind === 'null' && kindOf(no) === 'dynamic') return typeOf(yes);
  return kindOf(yes) === 'dynamic' || kindOf(no) === 'dynamic' ? DYNAMIC : unify([typeOf(yes), typeOf(no)]);
}

function failMismatch({ whenTrue, whenFalse }: ExpressionOf<'conditional'>, yes: Value, no: Value): never {
  const [first, second] = [describeType(typeOf(yes)), describeType(typeOf(no))];
  const contrast =
    first === second
      ? `these are two ${first}s whose members do not match`
      : `one is ${withArticle(first)} and the other ${withArticle(second)}`;
  const range = { ...whenTrue.range, end: whenFalse.range.end };
  fail('Inconsistent conditional', `Both results must convert to one type, but ${contrast}.`, range);
}

/** Puts an unknown where a fault is, of the type that the form implies. */
function evaluateLeniently(expression: Expression, scope: Scope): Value {
  if (expression.kind === 'group') return evaluateLeniently(expression.inner, scope);
  if (expression.kind === 'tuple') return tupleValue(expression.items.map((item) => evaluateLeniently(item, scope)));
  if (expression.kind === 'object' && expression.items.every(({ key }) => key.kind === 'string')) {
    return objectValue(
      expression.items.map(({ key, value }) => [
        normalizeText((key as ExpressionOf<'string'>).value),
        evaluateLeniently(value, scope),
      ]),
    );
  }
  const outcome = valueOrFault(() => evaluate(expression, scope));
  if (!(outcome instanceof DiagnosticError)) return outcome;
  if (expression.kind === 'unary' || expression.kind === 'binary') return unknownValue(resultTypeOf(expression));
  return unknownValue(expression.kind === 'template' ? STRING : DYNAMIC);
}
