// Holds a run's assertions against the values of its plan or apply.
import type { Condition } from '../config/model';
import { nameOfStep } from '../engine/graph/referents';
import type { Walk } from '../engine/walk/walk';
import { evaluate } from '../language/evaluate/evaluate';
import { required } from '../language/evaluate/faults';
import type { Scope } from '../language/evaluate/scope';
import { collecting, type Diagnostic, error, fail } from '../language/syntax/diagnostics';
import { operandsOf, referencesIn } from '../language/syntax/references';
import { didYouMean } from '../language/syntax/suggest';
import type { Expression } from '../language/syntax/tree';
import { BOOL, STRING } from '../language/values/types';
import { deepMarks, objectValue, unknownValue, type Value } from '../language/values/value';
import { maskedSource } from '../render/diagnostics';
import { shortened } from '../render/look';
import { valueText } from '../render/value-text';
import type { Setting } from './setting';

const LONGEST_VALUE = 600;

export function outputsIn({ root }: Walk): Value {
  const names = [...root.node.module.outputs.keys()];
  return objectValue(names.map((name) => [name, root.values.get(`output.${name}`) ?? unknownValue()]));
}

/** The module's own names, and beside them `output`, `run` and the test's variables. */
function scopeFor({ run, values }: Setting, { root }: Walk): Scope {
  const { variables, outputs } = root.node.module;
  return {
    moment: root.scope.moment,
    resolve(reference) {
      const name = nameOfStep(reference.steps[0]) ?? '';
      if (reference.root === 'output') {
        const detail = `output.${name} is not declared in this module.${didYouMean(name, outputs.keys())}`;
        if (!outputs.has(name)) fail('Undeclared reference', detail, reference.range);
        return { value: root.values.get(`output.${name}`) ?? unknownValue(), used: 1 };
      }
      if (reference.root === 'run') return values.scope.resolve(reference);
      if (reference.root !== 'var' || variables.has(name)) return root.scope.resolve(reference);
      const own = values.ofRun(name, run);
      return own ? { value: values.guarded(name, own), used: 1 } : values.scope.resolve(reference);
    },
  };
}

/** What a secret is compared with is most likely that secret. */
function hideLiteralsIn(expression: Expression): void {
  const { kind, range } = expression;
  if (['string', 'number', 'template', 'for', 'jsonString'].includes(kind)) range.file.secrets.push(range);
  else if (kind !== 'reference') operandsOf(expression).forEach(hideLiteralsIn);
}

const isConstant = (expression: Expression): boolean => referencesIn(expression).length === 0;

/** A line for each value that the condition is made from: the sides of a comparison, or else its references. */
function evidence(condition: Expression, scope: Scope, { secrets }: Walk): string[] {
  const valueOf = (part: Expression): Value | undefined => collecting([], () => evaluate(part, scope));
  const references = referencesIn(condition);
  const hasSecret = references.some((each) => deepMarks(valueOf(each) ?? scope.resolve(each).value));
  if (hasSecret) hideLiteralsIn(condition);
  const isComparison = condition.kind === 'binary' && condition.operator !== '&&' && condition.operator !== '||';
  const parts = isComparison && !hasSecret ? operandsOf(condition).filter((each) => !isConstant(each)) : references;
  const lines = parts.flatMap((part) => {
    const [name, value] = [maskedSource(part.range, secrets).replace(/\s+/g, ' '), valueOf(part)];
    return value ? `  ${name} is ${shortened(secrets.mask(valueText(value, '  ')), LONGEST_VALUE)}` : [];
  });
  return [...new Set(lines)];
}

function messageOf({ message }: Condition, scope: Scope): string {
  const text = required(evaluate(message, scope), STRING, 'Invalid error_message', 'The error_message', message.range);
  if (text.marks) return 'Its error_message holds a secret, so it is not shown.';
  return text.kind === 'string' ? text.value.trim() : 'Its error_message is not known yet.';
}

function failureOf(assertion: Condition, scope: Scope, walk: Walk): Diagnostic[] {
  const { condition } = assertion;
  const lines = (): string[] => collecting([], () => evidence(condition, scope, walk)) ?? [];
  try {
    const holds = required(evaluate(condition, scope), BOOL, 'Invalid condition', 'The condition', condition.range);
    // A broken message would otherwise show only on the day that it is needed.
    evaluate(assertion.message, scope);
    if (holds.kind === 'bool' && holds.value) return [];
    const unknown =
      'This run leaves a value of the condition unknown. Use command = apply, or an override with override_during = plan.';
    if (holds.kind !== 'bool') fail('Unknown condition', [unknown, ...lines()].join('\n'), condition.range);
    return [error('Test assertion failed', [messageOf(assertion, scope), ...lines()].join('\n'), condition.range)];
  } catch (thrown) {
    // The line is quoted all the same.
    lines();
    throw thrown;
  }
}

/** Gives the conditions that are false. What cannot be decided goes to the diagnostics. */
export function checkAssertions(setting: Setting, walk: Walk, diagnostics: Diagnostic[]): Diagnostic[] {
  const scope = scopeFor(setting, walk);
  return setting.run.assertions.flatMap((each) => collecting(diagnostics, () => failureOf(each, scope, walk)) ?? []);
}
