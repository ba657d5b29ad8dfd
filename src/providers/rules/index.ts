// Applies a provider's book to its types, whether they are built in or a binary's.
import { cached } from '../../maps';
import type { Workdir } from '../../workdir';
import type { DataSource, Provider, ResourceType } from '../provider';
import { schemaOf, type Attribute, type Schema } from '../schema';
import { bookOf } from './books';
import { isVoid } from './fit';
import { ruledResourceType, type Setting } from './resource-type';
import type { Book, DataRule, Rule } from './vocabulary';

/** The schema with what rows say of single attributes, where it does not say so itself. */
function ruledSchema(schema: Schema, rules: readonly (Rule & DataRule)[]): Schema {
  const additions = rules.flatMap(({ copies = {}, compare = {}, follows = [] }): [string, Partial<Attribute>][] => [
    ...Object.entries(copies).map(([name, from]): [string, Partial<Attribute>] => [
      name,
      { derivedFrom: { names: [from], byPath: true } },
    ]),
    ...Object.entries(compare).map(([name, { rule, canonical }]): [string, Partial<Attribute>] => [
      name,
      {
        equivalence: {
          rule,
          canonical,
          holds: (a, b, resource) =>
            a.kind === 'string' &&
            b.kind === 'string' &&
            canonical(a.value, resource()) === canonical(b.value, resource()),
        },
      },
    ]),
    ...follows.map((name): [string, Partial<Attribute>] => [name, { identity: true }]),
  ]);
  if (additions.length === 0) return schema;
  const attributes = new Map(schema.attributes);
  for (const [name, added] of additions) attributes.set(name, { ...added, ...attributes.get(name)! });
  return { ...schema, ...schemaOf(attributes) };
}

function fitting<Row extends Rule | DataRule>(row: Row | undefined, schema: Schema): Row[] {
  return row && !isVoid(row, schema) ? [row] : [];
}

function resourceType(name: string, type: ResourceType, setting: Setting): ResourceType {
  const { resources, everyType, isSelfContained } = setting.book;
  const rows = fitting(resources?.[name], type.schema);
  const schema = ruledSchema(type.schema, [...fitting(everyType, type.schema), ...rows]);
  const plain = { ...type, schema, ...(isSelfContained && { adopt: async () => 'absent' as const }) };
  return rows[0] ? ruledResourceType(name, rows[0], plain, setting) : plain;
}

function dataSource(name: string, type: DataSource, { book }: Setting): DataSource {
  const rows = fitting(book.dataSources?.[name], type.schema);
  const schema = ruledSchema(type.schema, [...fitting(book.everyType, type.schema), ...rows]);
  return { ...type, schema, kind: rows[0]?.pure ? 'pure' : type.kind };
}

export function withBook(provider: Provider, load: () => Promise<Book | undefined>, workdir: Workdir): Provider {
  function ruled<T>(
    find: (name: string) => Promise<T | undefined>,
    apply: (name: string, type: T, setting: Setting) => T,
  ): typeof find {
    const made = new Map<string, Promise<T | undefined>>();
    return (name) =>
      cached(made, name, async () => {
        const [type, book] = await Promise.all([find(name), load()]);
        return type && book ? apply(name, type, { book, workdir, isBinary: Boolean(provider.version) }) : type;
      });
  }
  return {
    ...provider,
    resourceType: ruled((name) => provider.resourceType(name), resourceType),
    dataSource: ruled((name) => provider.dataSource(name), dataSource),
  };
}

export const withRules = (provider: Provider, source: string, workdir: Workdir): Provider =>
  withBook(provider, () => bookOf(source), workdir);
