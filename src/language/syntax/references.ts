import { collecting } from './diagnostics';
import { jsonStringAsTemplate } from './parse';
import { calleeOf } from './static';
import type { Expression, ExpressionOf, Reference, Splat, Step } from './tree';

/** The free references, in the order of the source. A JSON string that is no valid template has none. */
export function referencesIn(expression: Expression | Splat): Reference[] {
  const found: Reference[] = [];
  gather(expression, [], found);
  return found;
}

function gather(root: Expression | Splat, bound: readonly (string | undefined)[], found: Reference[]): void {
  // A chain of operators is deeper than the stack; only loops, whose nesting is limited, recurse.
  const pending = [root];
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (node.kind === 'reference' && !bound.includes(node.root)) found.push(node);
    if (node.kind === 'for' || node.kind === 'templateFor') {
      gather(node.collection, bound, found);
      const inner = [...bound, node.keyName, node.valueName];
      const parts = node.kind === 'for' ? [node.key, node.value, node.condition] : [node.body];
      for (const part of parts) if (part) gather(part, inner, found);
    } else {
      const operands = operandsOf(node);
      for (let index = operands.length - 1; index >= 0; index--) pending.push(operands[index]!);
    }
  }
}

/** In no order. */
export function callsIn(expression: Expression): ExpressionOf<'call'>[] {
  const [found, pending] = [[] as ExpressionOf<'call'>[], [expression]];
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (node.kind === 'call') found.push(node);
    if (node.kind === 'templateFor') pending.push(node.collection, node.body);
    const parts = node.kind === 'for' ? [node.collection, node.key, node.value, node.condition] : operandsOf(node);
    for (const part of parts) if (part) pending.push(part);
  }
  return found;
}

function keysOf(steps: readonly Step[]): Expression[] {
  if (steps.every((step) => step.kind === 'attribute')) return [];
  return steps.flatMap((step) => (step.kind === 'index' ? [step.key] : step.kind === 'splat' ? keysOf(step.each) : []));
}

/** Without the parts of a loop, in which other names hold. */
export function operandsOf(node: Expression | Splat): readonly Expression[] {
  switch (node.kind) {
    case 'jsonString':
      return collecting([], () => [jsonStringAsTemplate(node)]) ?? [];
    case 'template':
      return node.parts;
    case 'group':
      return [node.inner];
    case 'tuple':
      return node.items;
    case 'object':
      return node.items.flatMap(({ key, value }) => [key, value]);
    case 'reference':
      return keysOf(node.steps);
    case 'splat':
      return keysOf(node.each);
    case 'traversal':
      return [node.source, ...keysOf(node.steps)];
    case 'call':
      return calleeOf(node) === 'convert' ? node.args.slice(0, 1) : node.args;
    case 'unary':
      return [node.operand];
    case 'binary':
      return [node.left, node.right];
    case 'conditional':
      return [node.condition, node.whenTrue, node.whenFalse];
    default:
      return [];
  }
}
