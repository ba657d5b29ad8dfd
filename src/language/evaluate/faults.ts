import { DiagnosticError, error, fail, type Range } from '../syntax/diagnostics';
import { convert, withArticle } from '../values/convert';
import { ValueError } from '../values/error';
import { excessOf } from '../values/limits';
import { formatPath } from '../values/path';
import { describeType, type Type } from '../values/types';
import { typeOf, type Marks, type Value } from '../values/value';

/** A fault in what a reference names. It is wrong whatever the values are, so try() and conditionals let it pass. */
export class NameError extends DiagnosticError {}

/** Terraform might have had a value here, so try() must not put another in its place. */
export class LimitError extends DiagnosticError {}

export function failOnExcess(excess: string, range: Range): never {
  throw new LimitError([error('Value too large', `This value cannot be made: ${excess}.`, range)]);
}

export function withinLimits(value: Value, range: Range): Value {
  const excess = excessOf(value);
  return excess ? failOnExcess(excess, range) : value;
}

/** Gives back, and does not throw, a fault that depends on values. */
export function valueOrFault<T>(step: () => T): T | DiagnosticError {
  try {
    return step();
  } catch (thrown) {
    if (thrown instanceof DiagnosticError && !(thrown instanceof NameError || thrown instanceof LimitError))
      return thrown;
    throw thrown;
  }
}

/** Turns a ValueError into a diagnostic. `subject` begins its sentence, such as "The index". */
export function explaining<T>(summary: string, subject: string, range: Range | undefined, step: () => T): T {
  try {
    return step();
  } catch (thrown) {
    if (!(thrown instanceof ValueError)) throw thrown;
    const place = thrown.path.length > 0 ? ` at ${formatPath(thrown.path)}` : '';
    return fail(summary, `${subject} is unsuitable${place}: ${thrown.message}.`, range);
  }
}

export const fitting = <T>(what: string, range: Range | undefined, step: () => T): T =>
  explaining('Incorrect value type', `The value of ${what}`, range, step);

/** The value as one of a primitive type, and not null. It may be unknown. */
export function required(value: Value, type: Type, summary: string, subject: string, range: Range): Value {
  if (value.kind === type.kind) return value;
  if (value.kind === 'null') fail(summary, `${subject} is null, but a ${type.kind} is required.`, range);
  return explaining(summary, subject, range, () => convert(value, type));
}

/** Such as "a list of string". It tells nothing of the content. */
export function describe(value: Value): string {
  if (value.kind === 'null') return 'null';
  return withArticle(value.kind === 'tuple' || value.kind === 'object' ? value.kind : describeType(typeOf(value)));
}

/** For work on the elements of a marked collection: they bear no mark themselves, so any message might quote one. */
export function hidingFaults<T>(marks: Marks, step: () => T): T {
  if (!marks) return step();
  const result = valueOrFault(step);
  if (!(result instanceof DiagnosticError)) return result;
  const detail = 'The reason is withheld, because it could reveal part of a sensitive or ephemeral collection.';
  throw new DiagnosticError(result.diagnostics.map((diagnostic) => ({ ...diagnostic, detail })));
}
