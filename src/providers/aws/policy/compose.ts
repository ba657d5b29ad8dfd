// Reads, merges and prints policy documents with the official provider's result, to the byte.
import { escapedAsInGo } from '../../../language/values/json-text';
import { compareText } from '../../../language/values/order';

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
  readonly Action?: unknown;
  readonly NotAction?: unknown;
  readonly Resource?: unknown;
  readonly NotResource?: unknown;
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

const sortedObject = <T>(entries: Iterable<[string, T]>): Record<string, T> =>
  Object.fromEntries([...entries].sort(([a], [b]) => compareText(a, b)));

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

/** A document that has not the shape of a policy. The message quotes none of it. */
export class ShapeError extends Error {}

function entriesOf(part: unknown, what: string): [string, unknown][] {
  if (part === undefined || part === null) return [];
  if (typeof part !== 'object' || Array.isArray(part)) throw new ShapeError(`${what} must be an object`);
  return Object.entries(part);
}

function textOf(part: unknown, what: string): string {
  if (typeof part !== 'string') throw new ShapeError(`${what} must be a string`);
  return part;
}

/** The official provider matches these keys in any case. */
function memberFinder(part: unknown, what: string): (key: string) => unknown {
  const members = new Map(entriesOf(part, what).map(([key, member]) => [key.toLowerCase(), member ?? undefined]));
  return (key) => members.get(key.toLowerCase());
}

function readPrincipals(part: unknown): Principal[] {
  if (typeof part === 'string') return [{ type: '*', identifiers: '*' }];
  const text = (id: unknown): string => textOf(id, 'a principal');
  return entriesOf(part, 'Principal').map(([type, ids]) => ({
    type,
    identifiers: Array.isArray(ids) ? ids.map(text) : text(ids),
  }));
}

function readConditions(part: unknown, onDropped: () => void): Condition[] {
  return entriesOf(part, 'Condition').flatMap(([test, variables]) =>
    entriesOf(variables, 'a condition').flatMap(([variable, given]): Condition[] => {
      if (Array.isArray(given))
        return [{ test, variable, values: given.map((each) => textOf(each, 'a value in a list')) }];
      if (typeof given === 'string' || typeof given === 'boolean') return [{ test, variable, values: [String(given)] }];
      onDropped();
      return [];
    }),
  );
}

/** `onDropped` hears of each condition that the official provider leaves out: one whose value is a bare number. */
export function readPolicyText(text: string, onDropped: () => void): PolicyDocument {
  const top = memberFinder(JSON.parse(text), 'the document');
  const statements = [top('Statement') ?? []].flat().map((part): Statement => {
    const member = memberFinder(part, 'a statement');
    return {
      Sid: textOf(member('Sid') ?? '', 'Sid'),
      Effect: textOf(member('Effect') ?? '', 'Effect'),
      Action: member('Action'),
      NotAction: member('NotAction'),
      Resource: member('Resource'),
      NotResource: member('NotResource'),
      Principal: readPrincipals(member('Principal')),
      NotPrincipal: readPrincipals(member('NotPrincipal')),
      Condition: readConditions(member('Condition'), onDropped),
    };
  });
  return { Version: textOf(top('Version') ?? '', 'Version'), Id: textOf(top('Id') ?? '', 'Id'), Statement: statements };
}
