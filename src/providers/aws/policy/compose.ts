// Merges and prints policy documents with the official provider's result, to the byte.
import { escapedAsInGo } from '../../../language/values/json-text';
import { compareText, sortedByKey } from '../../../language/values/order';

export interface Principal {
  readonly type: string;
  readonly identifiers: string | readonly string[];
}

export interface Condition {
  readonly test: string;
  readonly variable: string;
  readonly values: readonly string[];
}

export interface Statement {
  readonly Sid?: string | undefined;
  readonly Effect?: string | undefined;
  readonly Action?: string | readonly string[] | undefined;
  readonly NotAction?: string | readonly string[] | undefined;
  readonly Resource?: string | readonly string[] | undefined;
  readonly NotResource?: string | readonly string[] | undefined;
  readonly Principal: readonly Principal[];
  readonly NotPrincipal: readonly Principal[];
  readonly Condition: readonly Condition[];
}

export interface PolicyDocument {
  readonly Version?: string | undefined;
  readonly Id?: string | undefined;
  readonly Statement: readonly Statement[];
}

/** A statement replaces an earlier one with its Sid, and otherwise follows the earlier ones. */
export function mergeDocuments(earlier: PolicyDocument, later: PolicyDocument): PolicyDocument {
  const statements = [...earlier.Statement];
  for (const statement of later.Statement) {
    const at = statement.Sid ? statements.findIndex(({ Sid }) => Sid === statement.Sid) : -1;
    statements[at < 0 ? statements.length : at] = statement;
  }
  const Version = (later.Version ?? '') > (earlier.Version ?? '') ? later.Version : earlier.Version;
  return { Version, Id: later.Id || earlier.Id, Statement: statements };
}

export const descending = (texts: readonly string[]): string[] => texts.toSorted((a, b) => compareText(b, a));

const sortedObject = <T>(entries: Iterable<[string, T]>): Record<string, T> => Object.fromEntries(sortedByKey(entries));

function printedPrincipals(principals: readonly Principal[]): unknown {
  const [first, second] = principals;
  if (!first) return undefined;
  if (!second && first.type === '*' && String(first.identifiers) === '*') return '*';
  const byType = new Map<string, string | string[]>();
  for (const { type, identifiers } of principals) {
    const given = typeof identifiers === 'string' ? identifiers : descending(identifiers);
    byType.set(type, byType.has(type) ? [byType.get(type)!, given].flat() : given);
  }
  return sortedObject(byType);
}

function printedConditions(conditions: readonly Condition[]): unknown {
  const tests = new Map<string, Map<string, string | string[]>>();
  for (const { test, variable, values } of conditions) {
    const variables = tests.get(test) ?? new Map<string, string | string[]>();
    const all = [variables.get(variable) ?? [], values].flat();
    tests.set(test, variables.set(variable, all.length === 1 ? all[0]! : all));
  }
  return tests.size > 0
    ? sortedObject([...tests].map(([test, variables]) => [test, sortedObject(variables)]))
    : undefined;
}

export function printPolicy({ Version, Id, Statement }: PolicyDocument, indent: number): string {
  const statements = Statement.map((each) => ({
    Sid: each.Sid || undefined,
    Effect: each.Effect || undefined,
    Action: each.Action,
    NotAction: each.NotAction,
    Resource: each.Resource,
    NotResource: each.NotResource,
    Principal: printedPrincipals(each.Principal),
    NotPrincipal: printedPrincipals(each.NotPrincipal),
    Condition: printedConditions(each.Condition),
  }));
  const document = { Version, Id: Id || undefined, Statement: statements.length > 0 ? statements : undefined };
  return escapedAsInGo(JSON.stringify(document, null, indent));
}
