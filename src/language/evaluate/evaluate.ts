import { fail } from '../syntax/diagnostics';
import { jsonStringAsTemplate } from '../syntax/parse';
import type { Expression, ExpressionOf } from '../syntax/tree';
import { parseNumber } from '../values/number';
import { DYNAMIC, STRING } from '../values/types';
import {
  NULL,
  boolValue,
  mark,
  numberValue,
  objectValue,
  stringValue,
  tupleValue,
  unknownFrom,
  unknownValue,
  type Value,
} from '../values/value';
import { applySteps, evaluateReference } from './access';
import { evaluateCall } from './calls';
import { evaluateConditional } from './conditional';
import { required, withinLimits } from './faults';
import { evaluateFor } from './loops';
import { remembered } from './memo';
import { evaluateBinary, evaluateUnary } from './operators';
import type { Scope } from './scope';
import { evaluateTemplate, evaluateTemplateFor } from './templates';

/** Throws a DiagnosticError, which never quotes a marked value. */
export function evaluate(expression: Expression, scope: Scope): Value {
  switch (expression.kind) {
    case 'string':
      return stringValue(expression.value);
    case 'reference':
      return evaluateReference(expression, scope);
    case 'null':
      return NULL;
    case 'bool':
      return boolValue(expression.value);
    case 'number':
      return numberValue(
        parseNumber(expression.text) ??
          fail('Invalid number', 'This number is too large or too small to work with.', expression.range),
      );
    case 'template':
      return evaluateTemplate(expression, scope);

    case 'jsonString':
      return evaluate(jsonStringAsTemplate(expression), scope);
    case 'group':
      return evaluate(expression.inner, scope);
    case 'traversal':
      return applySteps(evaluate(expression.source, scope), expression.steps, scope);
    case 'unary':
      return evaluateUnary(expression, scope);
    case 'invalid':
      return unknownValue();
    default:
      return remembered(expression, scope, evaluateCostly);
  }
}

/** The forms whose own work may be as great as their operands. */
function evaluateCostly(
  expression: ExpressionOf<'templateFor' | 'tuple' | 'object' | 'call' | 'binary' | 'conditional' | 'for'>,
  scope: Scope,
): Value {
  switch (expression.kind) {
    case 'templateFor':
      return evaluateTemplateFor(expression, scope);
    case 'tuple':
      return withinLimits(tupleValue(expression.items.map((item) => evaluate(item, scope))), expression.range);
    case 'object':
      return withinLimits(evaluateObject(expression, scope), expression.range);
    case 'call':
      return withinLimits(evaluateCall(expression, scope), expression.range);
    case 'binary':
      return evaluateBinary(expression, scope);
    case 'conditional':
      return evaluateConditional(expression, scope);
    case 'for':
      return withinLimits(evaluateFor(expression, scope), expression.range);
  }
}

/** A key has no marks of its own, so they go to the object. */
function evaluateObject({ items }: ExpressionOf<'object'>, scope: Scope): Value {
  const entries = new Map<string, Value>();
  const unknownKeys: Value[] = [];
  let marks = 0;
  for (const item of items) {
    if (isAmbiguous(item.key)) {
      const detail = 'If this key is a reference, put it in parentheses. If it is text, put it in quotes.';
      fail('Ambiguous key', detail, item.key.range);
    }
    const key = required(evaluate(item.key, scope), STRING, 'Invalid key', 'The key', item.key.range);
    const value = evaluate(item.value, scope);
    marks |= key.marks;
    if (key.kind === 'string') entries.set(key.value, value);
    else unknownKeys.push(key);
  }
  return mark(unknownKeys.length > 0 ? unknownFrom(DYNAMIC, unknownKeys) : objectValue(entries), marks);
}

function isAmbiguous(key: Expression): boolean {
  if (key.kind !== 'reference') return false;
  return key.steps.every(
    (step) => step.kind === 'attribute' || (step.kind === 'index' && ['string', 'number'].includes(step.key.kind)),
  );
}
