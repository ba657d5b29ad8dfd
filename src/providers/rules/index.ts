// Applies a provider's book to its types, whether they are built in or a binary's.
import type { Workdir } from '../../workdir';
import { type DataSource, type Provider, type ResourceType, wrapping } from '../provider';
import { type Attribute, byForm, type Schema, schemaOf } from '../schema';
import { bookOf } from './books';
import { isVoid } from './fit';
import { ruledResourceType, type Setting } from './resource-type';
import type { Book, DataRule, Rule } from './vocabulary';

/** The schema with what rows say of single attributes, where it does not say so itself. */
function ruledSchema(schema: Schema, rules: readonly (Rule & DataRule)[]): Schema {
  if (!rules.some(({ copies, compare, follows }) => copies ?? compare ?? follows)) return schema;
  const attributes = new Map(schema.attributes);
  const add = (name: string, added: Partial<Attribute>): unknown =>
    attributes.set(name, { ...added, ...attributes.get(name)! });
  for (const { copies = {}, compare = {}, follows = [] } of rules) {
    for (const [name, from] of Object.entries(copies)) add(name, { derivedFrom: { names: [from], byPath: true } });
    for (const [name, { rule, canonical }] of Object.entries(compare))
      add(name, { equivalence: byForm(rule, canonical) });
    for (const name of follows) add(name, { identity: true });
  }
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
  const ruled =
    <T>(apply: (name: string, type: T, setting: Setting) => T) =>
    async (type: T, name: string): Promise<T> => {
      const book = await load();
      return book ? apply(name, type, { book, workdir, isBinary: Boolean(provider.version) }) : type;
    };
  return {
    ...provider,
    resourceType: wrapping(provider.resourceType, ruled(resourceType)),
    dataSource: wrapping(provider.dataSource, ruled(dataSource)),
  };
}

export const withRules = (provider: Provider, source: string, workdir: Workdir): Provider =>
  withBook(provider, () => bookOf(source), workdir);
