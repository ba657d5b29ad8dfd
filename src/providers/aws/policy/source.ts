// Reads a policy that is to be merged into another. Each part of it reaches the result, or the whole is refused.
import { DOCUMENT_KEYS, STATEMENT_KEYS } from './canonical';
import type { Condition, PolicyDocument, Principal, Statement } from './compose';
import { literalIn, type Node, parseDocument } from './document';

/** A document that has not the shape of a policy. The message quotes none of it, since it may be secret. */
export class ShapeError extends Error {}

function entriesOf(part: Node | undefined, what: string): [string, Node][] {
  if (part === undefined || literalIn(part) === 'null') return [];
  if (!(part instanceof Map)) throw new ShapeError(`${what} must be an object`);
  return [...part];
}

function textOf(part: Node, what: string): string {
  if (typeof part !== 'string') throw new ShapeError(`${what} must be a string`);
  return part;
}

const textsOf = (part: Node, what: string): string | string[] =>
  Array.isArray(part) ? part.map((item) => textOf(item, what)) : textOf(part, what);

/** The official provider matches these keys in any case. */
function membersOf<Key extends string>(part: Node, keys: readonly Key[], what: string): Partial<Record<Key, Node>> {
  const members: Partial<Record<Key, Node>> = {};
  for (const [given, member] of entriesOf(part, what)) {
    const key = keys.find((each) => each.toLowerCase() === given.toLowerCase());
    if (!key) throw new ShapeError(`${what} has a key that is none of ${keys.join(', ')}`);
    if (key in members) throw new ShapeError(`${what} has ${key} twice`);
    if (literalIn(member) !== 'null') members[key] = member;
  }
  return members;
}

function readPrincipals(part: Node | undefined): Principal[] {
  if (part === '*') return [{ type: '*', identifiers: '*' }];
  return entriesOf(part, 'a principal other than "*"').map(([type, ids]) => ({
    type,
    identifiers: textsOf(ids, 'a principal'),
  }));
}

/** To IAM, a number or a boolean is the same as its text. */
function conditionValue(part: Node): string {
  const text = typeof part === 'string' ? part : literalIn(part);
  if (text !== undefined && literalIn(part) !== 'null') return text;
  throw new ShapeError("a condition's value must be a string, a number or a boolean");
}

const readConditions = (part: Node | undefined): Condition[] =>
  entriesOf(part, 'Condition').flatMap(([test, variables]) =>
    entriesOf(variables, 'a condition').map(([variable, given]) => ({
      test,
      variable,
      values: [given].flat().map(conditionValue),
    })),
  );

function readStatement(part: Node): Statement {
  const members = membersOf(part, STATEMENT_KEYS, 'a statement');
  const texts = (key: keyof typeof members): Statement['Action'] =>
    members[key] === undefined ? undefined : textsOf(members[key], `each ${key}`);
  return {
    Sid: textOf(members.Sid ?? '', 'Sid'),
    Effect: textOf(members.Effect ?? '', 'Effect'),
    Action: texts('Action'),
    NotAction: texts('NotAction'),
    Resource: texts('Resource'),
    NotResource: texts('NotResource'),
    Principal: readPrincipals(members.Principal),
    NotPrincipal: readPrincipals(members.NotPrincipal),
    Condition: readConditions(members.Condition),
  };
}

export function readPolicyText(text: string): PolicyDocument {
  const document = parseDocument(text);
  if (document === undefined) throw new ShapeError('it must be valid JSON, with no key twice');
  const { Version = '', Id = '', Statement = [] } = membersOf(document, DOCUMENT_KEYS, 'the document');
  return {
    Version: textOf(Version, 'Version'),
    Id: textOf(Id, 'Id'),
    Statement: [Statement].flat().map(readStatement),
  };
}
