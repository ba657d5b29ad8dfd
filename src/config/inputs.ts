// The values of variables: where the root's come from, and what every variable does to what it is given.
import { readdirSync } from 'node:fs';
import { evaluate } from '../language/evaluate/evaluate';
import { fitting } from '../language/evaluate/faults';
import { constantScope } from '../language/evaluate/scope';
import { conform } from '../language/evaluate/type-constraint';
import {
  DiagnosticError,
  collecting,
  fail,
  failOnErrors,
  sourceFile,
  warning,
  type Diagnostic,
  type Range,
} from '../language/syntax/diagnostics';
import { parseExpression, parseFile } from '../language/syntax/parse';
import { readSource } from '../language/syntax/source';
import { asLiteral } from '../language/syntax/static';
import { didYouMean } from '../language/syntax/suggest';
import type { Attribute, Expression } from '../language/syntax/tree';
import { onceForEach } from '../language/values/identity';
import { isPrimitiveType } from '../language/values/types';
import { DECLARED, EPHEMERAL, deepMarks, mark, stringValue, type Marks, type Value } from '../language/values/value';
import type { Workdir } from '../workdir';
import type { Variable } from './model';

/** A `-var` or a `-var-file`. Their order on the command line decides which wins. */
export interface InputFlag {
  readonly kind: 'var' | 'file';
  readonly text: string;
  /** From a program, which gives only the name as text. */
  readonly value?: Value;
  /** For a file that many roots share: the variables that it may set for the others. */
  readonly forOthers?: ReadonlySet<string>;
}

/** Text from a flag, the environment or a prompt, an expression from a file, or the fault of a broken file. */
export type Input = (
  | { readonly text: string; readonly from: string }
  | { readonly expression: Expression }
  | { readonly value: Value }
  | { readonly faults: readonly Diagnostic[] }
) & {
  readonly isFromFlag?: boolean;
};

export const marksOf = ({ sensitive, ephemeral }: Variable): Marks =>
  (sensitive ? DECLARED : 0) | (ephemeral ? EPHEMERAL : 0);

const markedAs = onceForEach((value, variable: Variable) => mark(value, marksOf(variable)));

/** Applies the default, the type and the marks. `range` is where the value was given. */
export function variableValue(variable: Variable, given: Value | undefined, range: Range | undefined): Value {
  const { name, constraint, nullable, ephemeral } = variable;
  const at = range ?? variable.range;
  const chosen = given?.kind === 'null' && !nullable ? variable.default : (given ?? variable.default);
  if (!chosen && given) fail('Null for a required variable', `var.${name} has nullable = false, and no default.`, at);
  if (!chosen) {
    const detail = `var.${name} has no default. Set it with -var, in a .tfvars file, or as TF_VAR_${name}.`;
    fail('No value for a required variable', detail, at);
  }
  if (deepMarks(chosen) & EPHEMERAL && !ephemeral) {
    fail(
      'Ephemeral value not allowed',
      `var.${name} is given an ephemeral value. Declare it with ephemeral = true.`,
      at,
    );
  }
  const marked = markedAs(chosen, variable);
  // A default was made to fit when it was read.
  return constraint && chosen === given ? fitting(`var.${name}`, at, () => conform(marked, constraint)) : marked;
}

export function inputValue(variable: Variable, input: Input | undefined): Value {
  if (!input) return variableValue(variable, undefined, undefined);
  if ('value' in input) return variableValue(variable, input.value, undefined);
  if ('faults' in input) throw new DiagnosticError(input.faults);
  if ('expression' in input) {
    const { expression } = input;
    return variableValue(variable, evaluate(asLiteral(expression), constantScope), expression.range);
  }
  const isText = !variable.constraint || isPrimitiveType(variable.constraint.type);
  const value = isText
    ? stringValue(input.text)
    : evaluate(parseExpression(sourceFile(input.from, input.text, false)), constantScope);
  return variableValue(variable, value, undefined);
}

type Declaring = { readonly variables: ReadonlyMap<string, unknown> };
type Given = [name: string, input: Input][];

function attributesIn(workdir: Workdir, path: string): readonly Attribute[] {
  const { body, diagnostics } = parseFile(readSource(workdir, path, false));
  failOnErrors(diagnostics.slice(0, 1));
  const { attributes, blocks } = body.content();
  if (blocks[0])
    fail('Unsupported block', 'A variables file holds only lines such as name = "value".', blocks[0].header);
  return attributes;
}

function readInputFile(
  workdir: Workdir,
  { text: path, forOthers }: InputFlag,
  root: Declaring,
  diagnostics: Diagnostic[],
): Given {
  const faults: Diagnostic[] = [];
  const attributes = collecting(faults, () => attributesIn(workdir, path));
  diagnostics.push(...faults);
  // A broken file might have set any variable, so none is reported as missing, and no default picks a state.
  if (!attributes) return Array.from(root.variables.keys(), (name) => [name, { faults }]);
  return attributes.flatMap(({ name, nameRange, expression }): Given => {
    if (root.variables.has(name)) return [[name, { expression }]];
    if (forOthers?.has(name)) return [];
    const detail = `The root module declares no variable "${name}".${didYouMean(name, root.variables.keys())}`;
    diagnostics.push(warning('Value for an undeclared variable', detail, nameRange));
    return [];
  });
}

function readInputFlag({ text, value }: InputFlag, root: Declaring): Given {
  const at = value ? text.length : text.indexOf('=');
  if (at < 0) fail('Invalid -var', 'Write it as -var name=value.');
  const name = text.slice(0, at);
  if (!root.variables.has(name)) {
    const advice = didYouMean(name, root.variables.keys());
    fail('Value for an undeclared variable', `-var sets "${name}", which the root module does not declare.${advice}`);
  }
  return [[name, value ? { value } : { text: text.slice(at + 1), from: `-var ${name}` }]];
}

/** The names of the variables files that no flag has to name. The later wins. */
export const AUTOMATIC_FILES = [/^terraform\.tfvars(\.json)?$/, /^[^.#].*\.auto\.tfvars(\.json)?$/s];

/** The environment, terraform.tfvars, *.auto.tfvars by name, then the flags: the last one wins. */
export function gatherInputs(
  workdir: Workdir,
  root: Declaring,
  flags: readonly InputFlag[],
  diagnostics: Diagnostic[],
): Map<string, Input> {
  const inputs = new Map<string, Input>();
  for (const name of root.variables.keys()) {
    const text = workdir.env[`TF_VAR_${name}`];
    if (text !== undefined) inputs.set(name, { text, from: `TF_VAR_${name}` });
  }
  const present = readdirSync(workdir.folder).sort();
  const automatic = AUTOMATIC_FILES.flatMap((pattern) =>
    present.filter((name) => pattern.test(name)).map((text): InputFlag => ({ kind: 'file', text })),
  );
  for (const flag of [...automatic, ...flags]) {
    const given = collecting(diagnostics, () =>
      flag.kind === 'var' ? readInputFlag(flag, root) : readInputFile(workdir, flag, root, diagnostics),
    );
    for (const [name, input] of given ?? []) inputs.set(name, { ...input, isFromFlag: flags.includes(flag) });
  }
  return inputs;
}
