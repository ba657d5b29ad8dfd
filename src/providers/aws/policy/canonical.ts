// One text for all wordings of a policy. Whatever no rule here names is kept, so that no edit of meaning is lost.
import { compareText, sortedByKey } from '../../../language/values/order';
import { type Members, type Node, parseDocument, printDocument } from './document';

interface PolicySetting {
  /** Without it, an account's ID and its root ARN differ. */
  readonly partition?: string | undefined;
  /** What the service fills in where a statement names no resource. */
  readonly impliedResource?: string | undefined;
}

export const DOCUMENT_KEYS = ['Version', 'Id', 'Statement'] as const;
// prettier-ignore
export const STATEMENT_KEYS = [
  'Sid', 'Effect', 'Principal', 'NotPrincipal', 'Action', 'NotAction', 'Resource', 'NotResource', 'Condition',
] as const;
const READING_ORDER: readonly string[] = [...DOCUMENT_KEYS, ...STATEMENT_KEYS];

const rank = (key: string): number => (READING_ORDER.includes(key) ? READING_ORDER.indexOf(key) : READING_ORDER.length);

// ASCII only: toLowerCase alone would make the Kelvin sign a "k".
const lowerCase = (text: string): string => text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());

function mapMembers(node: Node, change: (member: Node, key: string) => Node): Node {
  if (!(node instanceof Map)) return asWritten(node);
  const sorted = [...node].sort(([a], [b]) => rank(a) - rank(b) || compareText(a, b));
  return new Map(sorted.map(([key, member]) => [key, change(member, key)]));
}

/** Only the order of keys is settled. */
function asWritten(node: Node): Node {
  if (Array.isArray(node)) return node.map(asWritten);
  return node instanceof Map ? mapMembers(node, asWritten) : node;
}

/** One item or a list, as a sorted list without duplicates. */
function asSet(node: Node, change: (item: Node) => Node): Node[] {
  const items = (Array.isArray(node) ? node : [node]).map(change);
  const byText = new Map(items.map((item) => [printDocument(item, ''), item]));
  // Text order puts statements with a Sid in the order of their Sids, so an edited one keeps its place.
  return [...sortedByKey(byText).values()];
}

const textSet = (node: Node, change: (text: string) => string = (text) => text): Node[] =>
  asSet(node, (item) => (typeof item === 'string' ? change(item) : asWritten(item)));

function conditionValue(item: Node): Node {
  return typeof item === 'object' && 'literal' in item && item.literal !== 'null' ? item.literal : asWritten(item);
}

function conditionTest(test: Node): Node {
  const lowered = test instanceof Map ? new Map([...test].map(([key, values]) => [lowerCase(key), values])) : undefined;
  const keys = lowered && lowered.size === (test as Members).size ? lowered : test;
  return mapMembers(keys, (values) => asSet(values, conditionValue));
}

function principals(node: Node, { partition }: PolicySetting): Node {
  const rootArn = (id: string): string => (partition && /^\d{12}$/.test(id) ? `arn:${partition}:iam::${id}:root` : id);
  // AWS leaves out a type that lists nobody.
  const listed =
    node instanceof Map ? new Map([...node].filter(([, ids]) => !Array.isArray(ids) || ids.length > 0)) : node;
  return mapMembers(listed, (ids, type) => textSet(ids, type === 'AWS' ? rootArn : undefined));
}

function statement(node: Node, setting: PolicySetting): Node {
  if (!(node instanceof Map)) return asWritten(node);
  const members = new Map(node);
  const condition = members.get('Condition');
  if (condition instanceof Map && condition.size === 0) members.delete('Condition');
  if (members.get('Sid') === '') members.delete('Sid');
  if (setting.impliedResource && !members.has('Resource') && !members.has('NotResource')) {
    members.set('Resource', setting.impliedResource);
  }
  return mapMembers(members, (member, key) => {
    if (key === 'Action' || key === 'NotAction') return textSet(member, lowerCase);
    if (key === 'Resource' || key === 'NotResource') return textSet(member);
    if (key === 'Principal' || key === 'NotPrincipal') return principals(member, setting);
    return key === 'Condition' ? mapMembers(member, conditionTest) : asWritten(member);
  });
}

/** Text that does not parse is its own canonical form. */
export function canonicalPolicy(text: string, setting: PolicySetting = {}): string {
  const document = parseDocument(text);
  if (document === undefined) return text;
  // It is what no version means, and AWS fills it in.
  if (document instanceof Map && document.get('Version') === '2008-10-17') document.delete('Version');
  const part = (member: Node, key: string): Node =>
    key === 'Statement' ? asSet(member, (each) => statement(each, setting)) : asWritten(member);
  return printDocument(mapMembers(document, part));
}
