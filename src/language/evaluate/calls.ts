import { cached } from '../../maps';
import { callFunction, functionNames, hasFunction } from '../functions';
import { ArgumentError, ExcessError, type FunctionHost } from '../functions/define';
import { DiagnosticError, fail, placeOf, sourceFile } from '../syntax/diagnostics';
import { parseBody } from '../syntax/parse';
import { calleeOf } from '../syntax/static';
import { didYouMean } from '../syntax/suggest';
import type { Expression, ExpressionOf } from '../syntax/tree';
import { BOOL, DYNAMIC } from '../values/types';
import {
  FALSE,
  isSequence,
  isWhollyKnown,
  mark,
  mayBeSequence,
  objectValue,
  stringValue,
  TRUE,
  unknownFrom,
  type Value,
} from '../values/value';
import { evaluate } from './evaluate';
import { LimitError, describe, explaining, failOnExcess, valueOrFault } from './faults';
import { looking } from './memo';
import { constantScope, type Moment, type Scope } from './scope';
import { renderTemplate } from './templates';
import { conform, readTypeConstraint } from './type-constraint';

type Call = ExpressionOf<'call'>;

/** These take expressions, where functions take values. */
const SPECIAL_FORMS = new Map([
  ['try', evaluateTry],
  ['can', evaluateCan],
  ['convert', evaluateConvert],
]);

const RETIRED = new Map([
  ['list', 'Write ["a", "b"], or tolist(["a", "b"]) where a list is needed.'],
  ['map', 'Write { a = "b" }, or tomap({ a = "b" }) where a map is needed.'],
]);

export function evaluateCall(call: Call, scope: Scope): Value {
  const name = calleeOf(call);
  const modern = RETIRED.get(name);
  if (modern) fail('Retired function', `${name}() was removed in Terraform 0.12. ${modern}`, call.nameRange);
  if (scope.constant) {
    const subject = call.range.file.quotable ? `${call.name}()` : 'A function';
    fail('Function not allowed', `${subject} cannot be called here. Write the value as a constant.`, call.nameRange);
  }
  const special = SPECIAL_FORMS.get(name);
  if (special) {
    if (call.expandsLast) failCall(call, 'its arguments cannot be expanded with "..."');
    return special(call, scope);
  }
  if (!hasFunction(name) && !scope.moment.functions?.has(name)) {
    const names = [...functionNames(), ...SPECIAL_FORMS.keys(), ...(scope.moment.functions?.keys() ?? [])];
    const remedy = name.startsWith('provider::')
      ? ' Its provider must be in required_providers, and installed by tsiac init.'
      : '';
    const advice = didYouMean(name, names) || remedy;
    fail('Unknown function', `There is no function named "${call.name}".${advice}`, call.nameRange);
  }
  if (name === 'templatestring' && call.args[0] && call.args[0].kind !== 'reference') {
    failCall(call, 'the template must be a reference to a string that is defined elsewhere, such as local.text', 0);
  }
  const args = call.args.map((argument) => evaluate(argument, scope));
  if (!call.expandsLast) return invoke(call, name, args, scope.moment);
  const last = args.pop()!;
  if (isSequence(last)) {
    return invoke(call, name, [...args, ...last.items.map((item) => mark(item, last.marks))], scope.moment);
  }
  if (last.kind !== 'unknown' || !mayBeSequence(last)) {
    failCall(call, `"..." expands a list, set or tuple, but this value is ${describe(last)}`, args.length);
  }
  return mark(unknownFrom(DYNAMIC, [last]), last.marks);
}

function failCall(call: Call, reason: string, index?: number): never {
  if (index === undefined) fail('Invalid function call', `${call.name}() failed: ${reason}.`, call.range);
  const { range } = call.args[index] ?? call.args.at(-1) ?? call;
  fail('Invalid function argument', `Argument ${index + 1} of ${call.name}() is unsuitable: ${reason}.`, range);
}

const hosts = new WeakMap<Moment, FunctionHost>();

const hostAt = (moment: Moment): FunctionHost => ({
  phase: moment.phase,
  planTime: moment.planTime,
  workdir: moment.workdir,
  renderTemplate: (text, file, variables) =>
    mark(renderTemplate(text, file, variables, moment), moment.screen?.(stringValue(text)).marks ?? 0),
  readVariables,
});

/** These look at a file, the clock or chance. */
export const IMPURE = /^(file.*|templatefile|uuid|timestamp|bcrypt)$/;

function resultOf(name: string, args: Value[], moment: Moment): Value {
  const host = cached(hosts, moment, hostAt);
  const result = moment.functions?.get(name)?.(args, host) ?? callFunction(name, args, host);
  return moment.screen && (name === 'file' || name === 'filebase64') ? moment.screen(result) : result;
}

/** Tells one look at files from another. Nothing for any other call, or for a path that is unknown or secret. */
export function readKey(name: string, args: readonly Value[]): string | undefined {
  const paths = args.slice(0, name === 'fileset' ? 2 : 1);
  const texts = paths.flatMap((path) => (path.kind === 'string' && !path.marks ? path.value : []));
  return name.includes('file') && texts.length === paths.length ? texts.join('\0') : undefined;
}

function invoke(call: Call, name: string, args: Value[], moment: Moment): Value {
  try {
    if (!IMPURE.test(name)) return resultOf(name, args, moment);
    const key = moment.reads && readKey(name, args);
    if (key) cached(moment.reads, call, () => new Map()).set(key, args.slice(0, 2));
    return looking(resultOf.bind(null, name, args, moment), name.includes('file'));
  } catch (thrown) {
    if (thrown instanceof ExcessError) failOnExcess(thrown.message, call.range);
    if (thrown instanceof ArgumentError) failCall(call, thrown.message, thrown.index);
    if (!(thrown instanceof DiagnosticError)) throw thrown;
    // The fault lies in a text that the function read. The call is what the user can be shown.
    throw new (thrown instanceof LimitError ? LimitError : DiagnosticError)(
      thrown.diagnostics.map((diagnostic) => {
        const place = diagnostic.range ? `In ${placeOf(diagnostic.range)}: ` : '';
        return { ...diagnostic, detail: place + diagnostic.detail, range: call.range };
      }),
    );
  }
}

function readVariables(text: string): Value {
  const body = parseBody(sourceFile('<decode_tfvars argument>', text, false));
  const { attributes, blocks } = body.content();
  if (blocks[0]) fail('Unexpected block', 'A variables file holds only lines like name = value.', blocks[0].header);
  return objectValue(attributes.map(({ name, expression }) => [name, evaluate(expression, constantScope)]));
}

/** A result that holds an unknown may still fail once it is known, so that neither try nor can has an answer yet. */
function evaluateTry(call: Call, scope: Scope): Value {
  if (call.args.length === 0) failCall(call, 'it takes at least 1 argument');
  const faults: DiagnosticError[] = [];
  for (const argument of call.args) {
    const outcome = valueOrFault(() => evaluate(argument, scope));
    if (outcome instanceof DiagnosticError) faults.push(outcome);
    else return isWhollyKnown(outcome) ? outcome : mark(unknownFrom(DYNAMIC, [outcome]), outcome.marks);
  }
  const reasons = faults.flatMap(({ diagnostics }) => diagnostics.map(({ detail }) => `\n- ${detail}`)).join('');
  return fail(
    'Every alternative failed',
    `No argument of try() has a value. Add one that cannot fail.${reasons}`,
    call.range,
  );
}

function evaluateCan(call: Call, scope: Scope): Value {
  if (call.args.length !== 1) failCall(call, `it takes 1 argument, not ${call.args.length}`);
  const outcome = valueOrFault(() => evaluate(call.args[0]!, scope));
  if (outcome instanceof DiagnosticError) return FALSE;
  return isWhollyKnown(outcome) ? TRUE : unknownFrom(BOOL, [outcome]);
}

function evaluateConvert(call: Call, scope: Scope): Value {
  if (call.args.length !== 2) failCall(call, `it takes 2 arguments, not ${call.args.length}`);
  const [given, type] = call.args as [Expression, Expression];
  const [value, constraint] = [evaluate(given, scope), readTypeConstraint(type)];
  return explaining('Invalid function argument', 'Argument 1 of convert()', given.range, () =>
    conform(value, constraint),
  );
}
