// The pages under docs/providers, which follow from the schemas.
import { toJson } from '../../src/language/values/json';
import { printJson } from '../../src/language/values/json-text';
import type { Type } from '../../src/language/values/types';
import { numberValue, stringValue } from '../../src/language/values/value';
import type { Provider } from '../../src/providers/provider';
import { BUILTIN_SOURCE, nativeProvider, nativeProviderNames } from '../../src/providers/registry';
import { isArgument, type Attribute, type Schema } from '../../src/providers/schema';
import { Workdir } from '../../src/workdir';
import { rulesPage } from './rule-pages';

const REPLACES = '**forces replacement**';
const NOTICE = '<!-- `npm run docs` writes this page, from the schemas under src/providers. -->';

const KINDS = {
  pure: 'Pure: read while planning, even under `depends_on`.',
  stable: 'Stable: the stored result stands while the arguments do.',
  remote: 'Remote: read on each run, after any pending change that it refers to.',
};

const code = (text: string) => `\`${text}\``;
const codes = (names: readonly string[]) => names.map(code).join(', ');

function spell(type: Type): string {
  if (type.kind === 'object') return `object({${[...type.attributes.keys()].join(', ')}})`;
  return 'element' in type ? `${type.kind}(${spell(type.element)})` : type.kind.replace('dynamic', 'any');
}

/** What the checks say of a value that none accepts. */
function limits({ type, checks = [] }: Attribute) {
  const absurd = type.kind === 'number' ? numberValue(-1e9) : stringValue('?'.repeat(5000));
  const phrases = type.kind === 'number' || type.kind === 'string' ? checks.map((check) => check(absurd)) : [];
  return phrases.map((phrase) => phrase?.split(';')[0].replace(/"[^"]*"/g, code));
}

function whenAbsent({ computed, clearable, default: absent }: Attribute) {
  const value = absent && code(printJson(toJson(absent)).replace(/\s*\n\s*/g, ' '));
  if (!computed) return value && `default ${value}`;
  const removal = value ? `taking it out sets ${value}` : 'taking it out clears it';
  return `computed if absent${clearable ? `, and ${removal}` : ''}`;
}

function facts(attribute: Attribute) {
  const { nested, changesWith, derivedFrom, conceals, equivalence } = attribute;
  const blocks = nested?.isBlock && (nested.maxItems === 1 ? 'block' : `${nested.nesting} of blocks`);
  return [
    blocks || code(spell(attribute.type)),
    attribute.required ? 'required' : isArgument(attribute) && whenAbsent(attribute),
    ...limits(attribute),
    attribute.forcesReplacement && REPLACES,
    attribute.sensitive && '**sensitive**',
    attribute.writeOnly && 'write-only',
    derivedFrom && `as sensitive as ${codes(derivedFrom.names)}`,
    conceals && `hides ${codes(conceals)}`,
    attribute.identity && 'stays known while the read waits for an update',
    changesWith === 'fixed' && !isArgument(attribute) && !derivedFrom && 'fixed',
    changesWith === 'any change' && 'changes with any update',
    Array.isArray(changesWith) && `changes with ${codes(changesWith)}`,
    equivalence && `no change if: ${equivalence.rule}`,
    attribute.serverAddsKeys && 'a key that only the server set is no change',
  ].filter(Boolean);
}

function entry([name, attribute]: [string, Attribute], indent = ''): string {
  const head = `${indent}- ${code(name)}: ${facts(attribute).join('; ')}`;
  const parts = [...(attribute.nested?.schema.attributes ?? [])];
  if (name === 'endpoints') return `${head}; a URL for each service, by the official provider's names\n`;
  return `${head}\n${parts.map((part) => entry(part, `${indent}  `)).join('')}`;
}

function attributes(schema: Schema) {
  const all = [...schema.attributes].sort(([a], [b]) => (a < b ? -1 : 1));
  const part = (title: string, chosen: typeof all) =>
    chosen[0] ? `\n${title}:\n\n${chosen.map((each) => entry(each)).join('')}` : '';
  const isSettable = (attribute: Attribute) => isArgument(attribute) && !attribute.unsupported;
  const settable = all.filter(([, attribute]) => isSettable(attribute));
  const results = all.filter(([, attribute]) => attribute.computed && !isSettable(attribute));
  const missing = all.filter(([, { unsupported }]) => unsupported).map(([name]) => name);
  const refused = missing[0]
    ? `\nNot built in, so a block that sets one goes to [the official binary](../plugins.md): ${codes(missing)}.\n`
    : '';
  return part('Arguments', settable) + part('Results', results) + refused;
}

async function page(name: string, provider: Provider) {
  const link = (heading: string) => `[${code(heading)}](#${heading.replace('.', '')})`;
  const [resources, sources] = [provider.typeNames('managed').toSorted(), provider.typeNames('data').toSorted()];
  const contents = [...resources, ...sources.map((type) => `data.${type}`)].map((each) => `- ${link(each)}\n`);
  const legend =
    'An argument is optional unless it says otherwise. A _fixed_ result stays known in an update.\n' +
    `[Planning](../planning.md) explains the rules.${name === 'aws' ? ' [AWS](../aws.md#rules-beyond-the-schemas) adds those that a schema cannot state.' : ''}`;
  let text = `# The ${name} provider: reference\n\n${NOTICE}\n\n${legend}\n\n${contents.join('')}`;
  if (provider.schema.attributes.size > 0) text += `\n## The provider block\n${attributes(provider.schema)}`;
  for (const typeName of resources) {
    const type = (await provider.resourceType(typeName))!;
    text += `\n## ${typeName}\n\nIt ${type.import ? 'can' : 'cannot'} be imported.\n${attributes(type.schema)}`;
  }
  for (const typeName of sources) {
    const source = (await provider.dataSource(typeName))!;
    // A data source may share its schema with a resource type, but is never replaced.
    const listed = attributes(source.schema).replaceAll(`; ${REPLACES}`, '');
    text += `\n## data.${typeName}\n\n${KINDS[source.kind]}\n${listed}`;
  }
  return text;
}

/** By file name. */
export async function providerPages() {
  const pages = new Map([['rules.md', await rulesPage()]]);
  for (const name of [...nativeProviderNames(), 'terraform']) {
    const source = name === 'terraform' ? BUILTIN_SOURCE : `registry.terraform.io/hashicorp/${name}`;
    pages.set(`${name}.md`, await page(name, (await nativeProvider(source, new Workdir(__dirname, {})))!));
  }
  return pages;
}
