import { DiagnosticError } from '../syntax/diagnostics';
import type { BinaryOperator, Expression, ExpressionOf } from '../syntax/tree';
import type { Numeric } from '../values/big-float';
import { equality } from '../values/equal';
import { add, compareNumbers, divide, modulo, multiply, negate, subtract } from '../values/number';
import { BOOL, NUMBER, type Type } from '../values/types';
import { boolValue, deepMarks, mark, numberValue, unknownFrom, unknownValue, type Value } from '../values/value';
import { evaluate } from './evaluate';
import { explaining, required, valueOrFault } from './faults';
import type { Scope } from './scope';

type Binary = ExpressionOf<'binary'>;
type Outcome = Value | DiagnosticError;

const ARITHMETIC = { '+': add, '-': subtract, '*': multiply, '/': divide, '%': modulo };
const COMPARISONS = {
  '<': (order: number) => order < 0,
  '<=': (order: number) => order <= 0,
  '>': (order: number) => order > 0,
  '>=': (order: number) => order >= 0,
};

const isArithmetic = (operator: BinaryOperator): operator is keyof typeof ARITHMETIC => operator in ARITHMETIC;

export function resultTypeOf(expression: ExpressionOf<'unary' | 'binary'>): Type {
  return expression.operator !== '!' && isArithmetic(expression.operator) ? NUMBER : BOOL;
}

function operand(value: Value, type: Type, operator: string, { range }: Expression): Value {
  return value.kind === type.kind
    ? value
    : required(value, type, 'Invalid operand', `This operand of "${operator}"`, range);
}

export function evaluateUnary(expression: ExpressionOf<'unary'>, scope: Scope): Value {
  const type = resultTypeOf(expression);
  const value = operand(evaluate(expression.operand, scope), type, expression.operator, expression.operand);
  if (value.kind === 'number') return mark(numberValue(negate(value.value)), value.marks);
  return value.kind === 'bool' ? mark(boolValue(!value.value), value.marks) : value;
}

export function evaluateBinary(expression: Binary, scope: Scope): Value {
  const chain: Binary[] = [];
  let first: Expression = expression;
  for (; first.kind === 'binary'; first = first.left) chain.push(first);
  // A fault is carried along, because a later && or || may not need the operand that has it.
  let outcome = valueOrFault(() => evaluate(first, scope));
  for (const link of chain.reverse()) {
    const left = outcome;
    const right = valueOrFault(() => evaluate(link.right, scope));
    outcome = valueOrFault(() => combine(link, left, right));
  }
  return settled(outcome);
}

function settled(outcome: Outcome): Value {
  if (outcome instanceof DiagnosticError) throw outcome;
  return outcome;
}

function combine(link: Binary, leftOutcome: Outcome, rightOutcome: Outcome): Value {
  const { operator } = link;
  if (operator === '&&' || operator === '||') return combineLogically(link, leftOutcome, rightOutcome);
  const left = settled(leftOutcome);
  const right = settled(rightOutcome);
  const marks = deepMarks(left) | deepMarks(right);
  if (operator === '==' || operator === '!=') {
    const equal = equality(left, right);
    return mark(
      equal === undefined ? unknownFrom(BOOL, [left, right]) : boolValue(equal === (operator === '==')),
      marks,
    );
  }
  const a = operand(left, NUMBER, operator, link.left);
  const b = operand(right, NUMBER, operator, link.right);
  if (a.kind !== 'number' || b.kind !== 'number') return mark(unknownFrom(resultTypeOf(link), [a, b]), marks);
  if (!isArithmetic(operator)) return mark(boolValue(COMPARISONS[operator](compareNumbers(a.value, b.value))), marks);
  const calculate = (): Numeric => ARITHMETIC[operator](a.value, b.value);
  return mark(numberValue(explaining('Invalid arithmetic', 'This operation', link.range, calculate)), marks);
}

/** An operand that decides the result excuses a fault in the other. As in Terraform, a null decides like false. */
function combineLogically(link: Binary, left: Outcome, right: Outcome): Value {
  const { operator } = link;
  const asBool = (outcome: Outcome, side: Expression): Value => {
    if (outcome instanceof DiagnosticError) return unknownValue(BOOL);
    return outcome.kind === 'null' ? outcome : operand(outcome, BOOL, operator, side);
  };
  const [a, b] = [asBool(left, link.left), asBool(right, link.right)];
  const marks = a.marks | b.marks;
  const deciding = operator === '||';
  const decides = (value: Value): boolean =>
    value.kind === 'bool' ? value.value === deciding : value.kind === 'null' && !deciding;
  if (decides(a) || decides(b)) return mark(boolValue(deciding), marks);
  // The left operand may yet decide, so that a fault on the right may never matter.
  if (settled(left).kind !== 'unknown') settled(right);
  if (a.kind === 'unknown' || b.kind === 'unknown') return mark(unknownFrom(BOOL, [a, b]), marks);
  operand(a, BOOL, operator, link.left);
  return mark(operand(b, BOOL, operator, link.right), marks);
}
