// What the console does with what is typed.
import { SURROUNDING_NAMES } from '../config/early-scope';
import type { Walk } from '../engine/walk/walk';
import { evaluate } from '../language/evaluate/evaluate';
import { functionNames } from '../language/functions';
import { collecting, sourceFile, type Diagnostic } from '../language/syntax/diagnostics';
import { parseExpression } from '../language/syntax/parse';
import type { Expression } from '../language/syntax/tree';
import { isName } from '../language/values/path';
import { isMapping, type Value } from '../language/values/value';
import { typeText } from '../render/type-text';
import { valueText } from '../render/value-text';

const parse = (text: string): Expression => parseExpression(sourceFile('<console>', text));

/** The moment is that of an apply, so that timestamp() and uuid() have values. */
const valueOf = (expression: Expression, { root }: Walk): Value =>
  evaluate(expression, { ...root.scope, moment: { ...root.scope.moment, phase: 'apply' } });

/** Whether more lines could complete it. */
export function isUnfinished(text: string): boolean {
  const faults: Diagnostic[] = [];
  collecting(faults, () => parse(text));
  // Only a parse that reached the end changes its mind about what stands there.
  collecting(faults, () => parse(`${text};`));
  const [alone, followed] = faults;
  if (!alone || !followed) return false;
  return /^Unclosed (heredoc|comment)/.test(alone.summary) || followed.range?.start === text.length;
}

/** Scripts read a quoted answer as JSON, so as in Terraform its `${` is not doubled. */
function answerText(value: Value): string {
  const text = valueText(value);
  return text.startsWith('"') ? text.replace(/([$%])\1\{/g, '$1{') : text;
}

/** Throws a DiagnosticError. */
export function answerTo(text: string, walk: Walk): string {
  const expression = parse(text);
  const asksForType = expression.kind === 'call' && expression.name === 'type' && expression.args.length === 1;
  return `${asksForType ? typeText(valueOf(expression.args[0]!, walk)) : answerText(valueOf(expression, walk))}\n`;
}

const LAST_REFERENCE = /(?:[\p{L}\p{N}_.-]|(?<=[\w\]])\[(?:\d+|"[^"]*")\])*$/u;

/** For readline: the names that the end of the line may grow into, and that end. */
export function completionsOf(line: string, walk: Walk): [string[], string] {
  const typed = LAST_REFERENCE.exec(line)![0];
  const { variables, locals, calls, resources } = walk.graph.root.module;
  const owner = typed.slice(0, Math.max(0, typed.lastIndexOf('.')));
  const value = collecting([], () => valueOf(parse(owner), walk));
  const keys = value && isMapping(value) && !value.marks ? [...value.entries.keys()] : [];
  const names = [
    ...Object.entries({ var: variables, local: locals, module: calls }).flatMap(([prefix, declared]) =>
      [...declared.keys()].map((name) => `${prefix}.${name}`),
    ),
    ...resources.keys(),
    ...SURROUNDING_NAMES,
    ...[...functionNames(), 'try', 'can', 'convert', 'type'].map((name) => `${name}(`),
    ...keys.filter(isName).map((key) => `${owner}.${key}`),
  ];
  return [names.filter((name) => name.startsWith(typed)).sort(), typed];
}
