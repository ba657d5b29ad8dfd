// What can be evaluated before there is a graph: for a module's source and version, and for the backend.
import { evaluate } from '../language/evaluate/evaluate';
import type { Scope } from '../language/evaluate/scope';
import { fail } from '../language/syntax/diagnostics';
import { didYouMean } from '../language/syntax/suggest';
import type { Reference } from '../language/syntax/tree';
import { stringValue, type Value } from '../language/values/value';
import { cached } from '../maps';
import { variableValue } from './inputs';
import type { ModuleNode, Variable } from './model';

export const SURROUNDING_NAMES = ['path.module', 'path.root', 'path.cwd', 'terraform.workspace', 'tofu.workspace'];

/** A test's helper module is a root in a folder of its own. */
const rootFolder = ({ caller, module }: ModuleNode): string => (caller ? rootFolder(caller.parent) : module.directory);

export function surroundingValue(name: string, node: ModuleNode): Value | undefined {
  const { module, workdir, workspace } = node;
  const texts = [module.directory, rootFolder(node), workdir.startFolder.replaceAll('\\', '/'), workspace, workspace];
  const text = texts[SURROUNDING_NAMES.indexOf(name)];
  return text === undefined ? undefined : stringValue(text);
}

export function earlyScope(node: ModuleNode, rootValue: (variable: Variable) => Value): Scope {
  const { variables, locals } = node.module;
  const known = new Map<string, Value>();
  const underWay = new Set<string>();

  function workOut({ root, range }: Reference, name: string): Value {
    const undeclared = (names: Iterable<string>): never =>
      fail('Undeclared reference', `${root}.${name} is not declared.${didYouMean(name, names)}`, range);
    if (root === 'local') return evaluate((locals.get(name) ?? undeclared(locals.keys())).expression, scope);
    if (root !== 'var') {
      const detail = 'This is needed before anything is planned, so it may use only variables, locals and paths.';
      return surroundingValue(`${root}.${name}`, node) ?? fail('Value not known early', detail, range);
    }
    const variable = variables.get(name) ?? undeclared(variables.keys());
    if (!node.caller) return rootValue(variable);
    const given = node.caller.call.inputs.get(name)?.expression;
    return variableValue(variable, given && evaluate(given, earlyScope(node.caller.parent, rootValue)), given?.range);
  }

  const scope: Scope = {
    moment: { phase: 'validate', planTime: undefined, workdir: node.workdir },
    resolve(reference) {
      const [step] = reference.steps;
      const name = step?.kind === 'attribute' ? step.name : '';
      const key = `${reference.root}.${name}`;
      if (underWay.has(key)) fail('Cycle', `${key} depends on itself.`, reference.range);
      underWay.add(key);
      try {
        return { value: cached(known, key, () => workOut(reference, name)), used: 1 };
      } finally {
        underWay.delete(key);
      }
    },
  };
  return scope;
}
