import { cached } from '../../maps';
import { fail, sourceFile, type Range } from '../syntax/diagnostics';
import { parseTemplate } from '../syntax/parse';
import { referencesIn } from '../syntax/references';
import { didYouMean } from '../syntax/suggest';
import type { Expression, ExpressionOf, Reference } from '../syntax/tree';
import { MAX_TEXT, TOO_LONG } from '../values/limits';
import { STRING } from '../values/types';
import { mark, stringValue, unknownResult, type Value } from '../values/value';
import { evaluate } from './evaluate';
import { failOnExcess, required } from './faults';
import { boundedBody, iterate } from './loops';
import type { Moment, Resolved, Scope } from './scope';

/** The parts are strings, known or not. */
function join(parts: readonly Value[], range: Range): Value {
  let text = '';
  let marks = 0;
  let known = true;
  for (const part of parts) {
    marks |= part.marks;
    if (part.kind !== 'string') known = false;
    else if (text.length + part.value.length > MAX_TEXT) failOnExcess(TOO_LONG, range);
    else text += part.value;
  }
  return mark(known ? stringValue(text) : unknownResult(STRING, parts, text !== ''), marks);
}

export function evaluateTemplate({ parts, range }: ExpressionOf<'template'>, scope: Scope): Value {
  return join(
    parts.map((part) => required(evaluate(part, scope), STRING, 'Invalid interpolation', 'This value', part.range)),
    range,
  );
}

export function evaluateTemplateFor(loop: ExpressionOf<'templateFor'>, scope: Scope): Value {
  const parts: Value[] = [];
  const body = boundedBody(loop.body, loop.range);
  const collection = iterate(loop, scope, (inner) => parts.push(body(inner)));
  return mark(join(collection.kind === 'unknown' ? [collection] : parts, loop.range), collection.marks);
}

const MAX_CACHED = 256;
const parsed = new Map<string, { template: Expression; references: Reference[] }>();

/** A template sees its variables and nothing else. Its lines are never quoted, since they may hold secrets. */
export function renderTemplate(
  text: string,
  name: string,
  variables: ReadonlyMap<string, Value>,
  moment: Moment,
): Value {
  if (parsed.size >= MAX_CACHED) parsed.clear();
  const entry = cached(parsed, `${name}\0${text}`, () => {
    const template = parseTemplate(sourceFile(name, text, false));
    return { template, references: referencesIn(template) };
  });
  const resolve = ({ root, range }: Reference): Resolved => {
    const value = variables.get(root);
    if (value) return { value, used: 0 };
    const advice = didYouMean(root, variables.keys()) || ' Pass it in, or write "$${" for a literal "${".';
    return fail('Missing template variable', `The template is given no variable "${root}".${advice}`, range);
  };
  // Every variable must be given, even one in a part that is not rendered.
  entry.references.forEach(resolve);
  return evaluate(entry.template, { moment, resolve });
}
