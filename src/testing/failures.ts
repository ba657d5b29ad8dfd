// Failed conditions: those that a run expects, and check blocks, which only warn outside a test.
import type { Check, Condition, Module } from '../config/model';
import { blockOf, type Graph } from '../engine/graph/declarations';

import { evaluate } from '../language/evaluate/evaluate';
import type { Scope } from '../language/evaluate/scope';
import { collecting, type Diagnostic, error, type Range, warning } from '../language/syntax/diagnostics';
import { didYouMean } from '../language/syntax/suggest';
import { contains, formatName, formatTarget, parseAddress, type Target } from '../state/address';
import type { Run } from './file';

const lies = (inner: Range | undefined, { file, start, end }: Range): boolean =>
  inner?.file === file && start <= inner.start && inner.end <= end;

/** The ID of the check block that a diagnostic comes from. */
export function checkBehind(graph: Graph, { range, address: text }: Diagnostic): string | undefined {
  const address = text === undefined ? undefined : parseAddress(text);
  const block = address && blockOf(graph, address);
  const holdsIt = ({ condition, message }: Condition): boolean =>
    lies(range, condition.range) || lies(range, message.range);
  const checks = [...graph.declarations.values()].filter((each) => each.kind === 'check');
  const isRead = (name: string, prefix: string): boolean =>
    block?.resource.inCheck === name && block.node.prefix === prefix;
  return checks.find(({ check, node }) => check.assertions.some(holdsIt) || isRead(check.name, node.prefix))?.id;
}

/** The IDs of the check blocks that hold a data source. */
export const checksThatRead = ({ declarations }: Graph): string[] =>
  [...declarations.values()].flatMap((each) =>
    each.kind === 'resource' && each.resource.inCheck ? `${each.node.prefix}check.${each.resource.inCheck}` : [],
  );

/** A plan leaves a check that it cannot decide to the apply. A run that only plans has none. */
export function undecidedIn({ name, assertions }: Check, scope: Scope): Diagnostic[] {
  const detail = 'Its condition is known only after apply. Use command = apply, or list the check in expect_failures.';
  return assertions
    .filter(({ condition }) => collecting([], () => evaluate(condition, scope))?.kind === 'unknown')
    .map(({ condition }) => warning(`Check "${name}" is undecided`, detail, condition.range));
}

/** Nothing if the module does not declare it. */
function conditionsOf(
  { variables, outputs, checks, resources }: Module,
  { resource }: Target,
): readonly Condition[] | undefined {
  const { type, name } = resource!;
  if (type === 'var') return variables.get(name)?.validations;
  if (type === 'output') return outputs.get(name)?.preconditions;
  if (type === 'check') return checks.get(name)?.assertions;
  const found = resources.get(formatName(resource!));
  return found && [...found.preconditions, ...found.postconditions];
}

export function isBehind(graph: Graph, target: Target, diagnostic: Diagnostic): boolean {
  const { type, key } = target.resource!;
  if (type === 'check') return checkBehind(graph, diagnostic) === formatTarget(target);
  const hasFailed = ({ condition }: Condition): boolean =>
    diagnostic.origin === 'configuration' && diagnostic.range === condition.range;
  if (!conditionsOf(graph.root.module, target)?.some(hasFailed)) return false;
  const address = parseAddress(diagnostic.address ?? '');
  return key === undefined || (address !== undefined && contains(target, address));
}

/** Takes out what the run expects, and makes errors of failed checks. */
export const unexpected = (graph: Graph, { expectedFailures }: Run, diagnostics: readonly Diagnostic[]): Diagnostic[] =>
  diagnostics
    .filter((each) => !expectedFailures.some(({ target }) => isBehind(graph, target, each)))
    .map((each) => (checkBehind(graph, each) ? { ...each, severity: 'error' } : each));

export function missingFailures(
  graph: Graph,
  { expectedFailures }: Run,
  diagnostics: readonly Diagnostic[],
): Diagnostic[] {
  return expectedFailures
    .filter(({ target }) => !diagnostics.some((each) => isBehind(graph, target, each)))
    .map(({ target, range }) => {
      const name = formatTarget(target);
      const detail = conditionsOf(graph.root.module, target)
        ? `${name} was expected to fail, and did not.`
        : `${name} is not declared in this module.${didYouMean(name, graph.declarations.keys())}`;
      return error('Missing expected failure', detail, range);
    });
}
