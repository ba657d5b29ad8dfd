// How each condition came out, for policy tools. Only a saved plan asks, so the conditions are evaluated again here.
import type { Condition } from '../../config/model';
import type { Scope } from '../../language/evaluate/scope';
import { collecting, type Diagnostic } from '../../language/syntax/diagnostics';
import { compareText } from '../../language/values/order';
import { unknownValue } from '../../language/values/value';
import type { Declaration } from '../graph/declarations';
import { checkCondition } from '../walk/conditions';
import { withSelf } from '../walk/expansion';
import { expandResource, scopeAt } from '../walk/sites';
import { instancesOf } from '../walk/walk';
import type { Change, CheckResult, CheckStatus } from './plan';
import type { Decided } from './planning';

type Checked = Pick<CheckResult, 'kind' | 'name'> & { local: string; conditions: readonly Condition[] };
type Outcome = { status: CheckStatus; problems: string[] };

function checkedIn(declaration: Declaration): Checked | undefined {
  switch (declaration.kind) {
    case 'validation': {
      const { name, validations } = declaration.variable;
      return { kind: 'var', name, local: `var.${name}`, conditions: validations };
    }
    case 'output': {
      const { name, preconditions } = declaration.output;
      return { kind: 'output_value', name, local: `output.${name}`, conditions: preconditions };
    }
    case 'check': {
      const { name, assertions } = declaration.check;
      return { kind: 'check', name, local: `check.${name}`, conditions: assertions };
    }
    case 'resource': {
      const { name, preconditions, postconditions } = declaration.resource;
      return { kind: 'resource', name, local: declaration.name, conditions: [...preconditions, ...postconditions] };
    }
    default:
      return undefined;
  }
}

const worstOf = (statuses: readonly CheckStatus[]): CheckStatus =>
  (['error', 'fail', 'unknown'] as const).find((status) => statuses.includes(status)) ?? 'pass';

function outcomeOf(conditions: readonly Condition[], scope: Scope): Outcome {
  const found: Diagnostic[] = [];
  const isKnown = conditions.map((condition) => collecting(found, () => checkCondition(condition, scope, 'failed')));
  const problems = found.flatMap(({ summary, detail }) => (summary === 'failed' ? detail : []));
  if (found[0]) return { status: problems.length < found.length ? 'error' : 'fail', problems };
  return { status: isKnown.every(Boolean) ? 'pass' : 'unknown', problems };
}

export function checkResults({ walk, ledger }: Decided, changes: ReadonlyMap<string, Change>): CheckResult[] {
  /** A check fails if its own data source does. The provider's words are left to the warning, which masks secrets. */
  function failedRead({ kind, name }: Checked, { node }: Declaration, prefix: string): Outcome | undefined {
    const own = [...node.module.resources].find(([, { inCheck }]) => kind === 'check' && inCheck === name);
    const source = own && prefix + own[0];
    if (!source || changes.has(source) || !walk.diagnostics.some(({ address }) => address === source)) return undefined;
    return { status: 'fail', problems: [`${source} could not be read.`] };
  }
  function resultsIn(declaration: Declaration, checked: Checked): CheckResult['instances'] {
    const { local, conditions } = checked;
    if (declaration.kind !== 'resource') {
      return instancesOf(walk, declaration.node).map(({ prefix, scope }) => ({
        address: prefix + local,
        module: prefix.slice(0, -1),
        ...(failedRead(checked, declaration, prefix) ?? outcomeOf(conditions, scope)),
      }));
    }
    const sites = expandResource(walk, declaration).flatMap((group) => group.sites);
    return sites.map((site) => ({
      address: site.address.text,
      module: site.instance.prefix.slice(0, -1),
      key: site.address.key,
      ...outcomeOf(conditions, withSelf(scopeAt(site), changes.get(site.address.text)?.after ?? unknownValue())),
    }));
  }
  const results = [...walk.graph.declarations.values()].flatMap((declaration): CheckResult | [] => {
    const checked = checkedIn(declaration);
    if (!checked?.conditions[0]) return [];
    const { id, node } = declaration;
    const isWalked = ledger.finished.has(id) && !ledger.waits.has(id);
    const instances = isWalked ? collecting([], () => resultsIn(declaration, checked)) : undefined;
    return {
      kind: checked.kind,
      name: checked.name,
      address: node.prefix + checked.local,
      module: node.prefix.slice(0, -1),
      ...(declaration.kind === 'resource' && { mode: declaration.resource.mode, type: declaration.resource.type }),
      status: instances ? worstOf(instances.map(({ status }) => status)) : 'unknown',
      instances: instances ?? [],
    };
  });
  return results.sort((a, b) => compareText(a.address, b.address));
}
