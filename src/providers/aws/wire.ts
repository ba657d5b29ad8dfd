// Between arguments and the members of an API's requests and answers, where the schema has the API's own shape.
import { timestamp } from '../../language/values/time';
import type { Fields, Found, Planned } from '../native/fields';
import { isArgument, type Attribute } from '../schema';

type Members = Record<string, unknown>;
export type Texts = Partial<Record<string, string>>;

/** For a value that has another form in the API. */
interface Codec {
  write(value: never): unknown;
  read(member: never): unknown;
}

export const TIME: Codec = { write: (text: string) => new Date(text), read: timestamp };

export interface Wire<F extends Fields, Name = keyof F & string> {
  key(name: Name): string;
  request(values: Partial<Planned<F>>, names: readonly Name[]): Members;
  attributes(answer: object, names: readonly Name[]): Found<F>;
  /** For an API whose attributes are all text. What is absent is sent as "". */
  texts(values: Partial<Planned<F>>, names: readonly Name[]): Record<string, string>;
  /** What is absent is read as "", 0 or false. */
  fromTexts(texts: Texts, names: readonly Name[]): Found<F>;
}

/** A member's name is the argument's, in Pascal case. `spellings` gives the exceptions, by whole name or by word. */
export function wire<F extends Fields>(
  fields: F,
  spellings: Texts = {},
  codecs: Partial<Record<string, Codec>> = {},
): Wire<F> {
  const word = (text: string): string => spellings[text] ?? text[0]!.toUpperCase() + text.slice(1);
  const key = (name: string): string => spellings[name] ?? name.split('_').map(word).join('');
  const eachBlock = (value: unknown, change: (block: Members) => Members): unknown =>
    Array.isArray(value) ? value.map(change) : change(value as Members);

  function write(name: string, value: unknown, { nested }: Attribute): unknown {
    if (value === undefined) return undefined;
    if (!nested) return codecs[name]?.write(value as never) ?? value;
    return eachBlock(value, (block) => {
      const given = [...nested.schema.attributes].filter(([inner, each]) => isArgument(each) && block[inner] !== '');
      return Object.fromEntries(given.map(([inner, each]) => [key(inner), write(inner, block[inner], each)]));
    });
  }

  function read(name: string, member: unknown, { nested }: Attribute): unknown {
    if (member === undefined) return undefined;
    if (!nested) return codecs[name]?.read(member as never) ?? member;
    const parts = [...nested.schema.attributes];
    return eachBlock(member, (block) =>
      Object.fromEntries(parts.map(([inner, each]) => [inner, read(inner, block[key(inner)], each)])),
    );
  }

  function parse(text = '', { type }: Attribute): unknown {
    if (type.kind === 'bool') return text.toLowerCase() === 'true';
    return type.kind === 'number' ? Number(text) : text;
  }

  const found = (names: readonly string[], valueOf: (name: string, attribute: Attribute) => unknown): Found<F> =>
    Object.fromEntries(names.map((name) => [name, valueOf(name, fields[name]!.attribute)])) as Found<F>;

  return {
    key,
    request: (values, names) =>
      Object.fromEntries(names.map((name) => [key(name), write(name, values[name], fields[name]!.attribute)])),
    attributes: (answer, names) => found(names, (name, each) => read(name, (answer as Members)[key(name)], each)),
    texts: (values, names) => Object.fromEntries(names.map((name) => [key(name), String(values[name] ?? '')])),
    fromTexts: (texts, names) => found(names, (name, each) => parse(texts[key(name)], each)),
  };
}

export const namesOf = <F extends Fields>(fields: F): (keyof F & string)[] => Object.keys(fields);
