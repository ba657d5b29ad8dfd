// What a reference means within its module.
import { SURROUNDING_NAMES } from '../../config/early-scope';
import { keyingOf, type ModuleNode, type Repetition } from '../../config/model';
import { literalKey } from '../../config/static-address';
import { fail } from '../../language/syntax/diagnostics';
import { operandsOf } from '../../language/syntax/references';
import { didYouMean } from '../../language/syntax/suggest';
import type { Expression, Reference, Step } from '../../language/syntax/tree';
import type { Path } from '../../language/values/path';
import { cached } from '../../maps';

export interface Referent {
  /** `symbol` is count, each or self. `surrounding` is a path or the workspace. */
  readonly kind: 'variable' | 'local' | 'resource' | 'module' | 'surrounding' | 'symbol';
  /** As written: `var.region`, `aws_iam_role.app`, `module.network`. */
  readonly name: string;
  /** The last part of that name. */
  readonly label: string;
  /** How many steps the name takes. */
  readonly used: number;
  /** The one output of a module that the reference needs, if the text tells. */
  readonly output?: string | undefined;
}

export function nameOfStep(step: Step | undefined): string | undefined {
  if (step?.kind === 'index' && step.key.kind === 'string') return step.key.value;
  return step?.kind === 'attribute' ? step.name : undefined;
}

/** The steps that apply to one instance of a resource or module: those after its name and its key. */
export function stepsIntoInstance(
  { steps }: Reference,
  used: number,
  repetition: Repetition | undefined,
): readonly Step[] {
  const [next, keying] = [steps[used], keyingOf(repetition)];
  if (next?.kind === 'splat') return keying === 'for_each' ? [] : next.each;
  return steps.slice(keying ? used + 1 : used);
}

function workOut(reference: Reference, { module, children }: ModuleNode): Referent {
  const { root, steps, range } = reference;
  if (root === 'count' || root === 'each' || root === 'self')
    return { kind: 'symbol', name: root, label: root, used: 0 };
  const used = root === 'data' || root === 'resource' || root === 'ephemeral' ? 2 : 1;
  const parts = steps.slice(0, used).map((step) => (step.kind === 'attribute' ? step.name : undefined));
  const label = parts[used - 1];
  if (label === undefined || parts.includes(undefined)) {
    const isPrefix = ['var', 'local', 'module', 'data', 'path'].includes(root);
    const advice = isPrefix ? 'It must be followed by a dot and a name.' : `For text, put it in quotes: "${root}".`;
    fail('Invalid reference', `"${root}" alone refers to nothing. ${advice}`, range);
  }
  const name = [...(root === 'resource' ? [] : [root]), ...parts].join('.');
  const declared = (kind: Referent['kind'], names: ReadonlyMap<string, unknown>, key: string): Referent => {
    if (names.has(key)) return { kind, name, label, used };
    const all = [
      ...[...module.variables.keys()].map((each) => `var.${each}`),
      ...[...module.locals.keys()].map((each) => `local.${each}`),
      ...[...module.calls.keys()].map((each) => `module.${each}`),
      ...module.resources.keys(),
      ...SURROUNDING_NAMES,
    ];
    const advice = module.resources.has(`data.${name}`) ? ` Did you mean "data.${name}"?` : didYouMean(name, all);
    fail('Undeclared reference', `${name} is not declared in this module.${advice}`, range);
  };
  if (SURROUNDING_NAMES.includes(name)) return { kind: 'surrounding', name, label, used };
  if (name === 'terraform.env') fail('Old syntax', 'Write terraform.workspace in place of terraform.env.', range);
  if (name === 'terraform.applying' || name === 'tofu.applying') return { kind: 'surrounding', name, label, used };
  if (root === 'var') return declared('variable', module.variables, label);
  if (root === 'local') return declared('local', module.locals, label);
  if (root !== 'module') return declared('resource', module.resources, name);
  const referent = declared('module', module.calls, label);
  const output = nameOfStep(stepsIntoInstance(reference, used, module.calls.get(label)!.repetition)[0]);
  return {
    ...referent,
    output: output !== undefined && children.get(label)?.module.outputs.has(output) ? output : undefined,
  };
}

const cache = new WeakMap<ModuleNode, Map<Reference, Referent>>();

/** Throws a diagnostic for a name that is not declared. */
export function referentOf(reference: Reference, node: ModuleNode): Referent {
  const known = cached(cache, node, () => new Map());
  return cached(known, reference, () => workOut(reference, node));
}

/** The reference, if the expression is only the name of a block or a value: also in parentheses, or as JSON spells it. */
export function wholeNameIn(expression: Expression | undefined, node: ModuleNode): Reference | undefined {
  if (expression?.kind === 'group' || expression?.kind === 'jsonString')
    return wholeNameIn(operandsOf(expression)[0], node);
  const isWhole = expression?.kind === 'reference' && expression.steps.length === referentOf(expression, node).used;
  return isWhole ? expression : undefined;
}

/** The steps as far as they are literal, and then the rest of the path if all of them are. */
export function literalPath(steps: readonly Step[], rest: Path = []): Path {
  const keys = steps.map((step) =>
    step.kind === 'attribute' ? step.name : step.kind === 'index' ? literalKey(step.key) : undefined,
  );
  const end = keys.indexOf(undefined);
  return (end < 0 ? [...keys, ...rest] : keys.slice(0, end)) as Path;
}

/** The IDs whose values a reference needs. */
export function idsBehind(reference: Reference, node: ModuleNode): string[] {
  const { kind, name, label, output } = referentOf(reference, node);
  if (kind !== 'module') return [node.prefix + name];
  const outputs = output === undefined ? [...node.children.get(label)!.module.outputs.keys()] : [output];
  return outputs.map((each) => `${node.prefix}${name}.output.${each}`);
}
