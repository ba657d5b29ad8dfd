// What a template, in JSON or YAML, says.
import { ifPossible } from '../../../if-possible';
import { literalIn, type Members, type Node, parseDocument, printDocument } from '../policy/document';
import { withSortedKeys } from '../text-fields';

const textOf = (node: Node | undefined): string | undefined => (typeof node === 'string' ? node : literalIn(node));

function refuse(): never {
  throw new SyntaxError('Not plain data.');
}

/** Nothing if the text is faulty, or uses what is not plain data, such as an alias. */
function parseYaml(text: string): Node | undefined {
  const yaml = require('yaml') as typeof import('yaml');
  function untagged(node: unknown): Node {
    if (yaml.isSeq(node)) return node.items.map(convert);
    if (yaml.isMap(node)) {
      return new Map(node.items.map(({ key, value }) => [textOf(convert(key)) ?? refuse(), convert(value)]));
    }
    if (!yaml.isScalar(node)) return refuse();
    // 1.10 and 1.1 are one number, but not one version.
    return typeof node.value === 'string' ? node.value : { literal: node.source ?? '' };
  }
  function convert(node: unknown): Node {
    const tag = yaml.isNode(node) ? node.tag?.slice(1) : undefined;
    if (!tag) return untagged(node);
    return new Map([[tag === 'Ref' || tag === 'Condition' ? tag : `Fn::${tag}`, untagged(node)]]);
  }
  const document = ifPossible(() => yaml.parseDocument(text, { version: '1.1' }));
  return document?.errors.length === 0 ? ifPossible(() => convert(document.contents)) : undefined;
}

const parseTemplate = (text: string): Node | undefined => parseDocument(text) ?? parseYaml(text);

const members = (node: Node | undefined): Members => (node instanceof Map ? node : new Map());

const declaredIn = (text: string): Members => members(members(parseTemplate(text)).get('Parameters'));

export const parameterDefaults = (text: string): Map<string, string | undefined> =>
  new Map([...declaredIn(text)].map(([name, parameter]) => [name, textOf(members(parameter).get('Default'))]));

/** The parameters whose value is surely not their default. AWS may respell a list or a switch, so those never count. */
export function overriddenAmong(parameters: readonly [string, string][], text: string): string[] {
  const declared = parameters.length > 0 ? declaredIn(text) : members(undefined);
  const isOverridden = ([name, value]: [string, string]): boolean => {
    const [type, given] = ['Type', 'Default'].map((key) => members(declared.get(name)).get(key));
    if (type === 'Number') return Math.abs(Number(value) - Number(textOf(given))) > 0;
    return type === 'String' && typeof given === 'string' && value.trim() !== given.trim();
  };
  return parameters.filter(isOverridden).map(([name]) => name);
}

export function sameTemplate(a: string, b: string): boolean {
  const [first, second] = [a, b].map(parseTemplate);
  if (first === undefined || second === undefined) return false;
  return printDocument(withSortedKeys(first), '') === printDocument(withSortedKeys(second), '');
}
