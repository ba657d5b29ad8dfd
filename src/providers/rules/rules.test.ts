import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { engine } from '../../../test/support/engine';
import { sameValue } from '../../language/values/equal';
import { fromJson } from '../../language/values/json';
import { childAt } from '../../language/values/path';
import { listOf, mapOf, NUMBER, objectOf, STRING } from '../../language/values/types';
import { Workdir } from '../../workdir';
import { list, object, string } from '../native/fields';
import { provider } from '../native/provider';
import { resource } from '../native/resource';
import { keepingNulls } from '../plugin/proposal';
import { nativeProvider, nativeProviderNames } from '../registry';
import { withBook } from '.';
import { bookOf } from './books';
import { lacking } from './fit';
import { asJson } from './meanings';
import { members, named, parent, type Book } from './vocabulary';

const inBox = parent('fake_box', 'box');
const BOOK: Book = {
  scope: { argument: 'region' },
  resources: {
    fake_box: { name: ['id'], inline: { text: 'label', items: members('items', 'items.*'), holes: members('holes') } },
    fake_hole: { livesIn: inBox, addsTo: members('holes') },
    fake_label: { livesIn: inBox, owns: 'label', compare: { text: asJson } },
    fake_item: { livesIn: inBox, addsTo: members('items', 'name') },
    fake_upload: {
      name: ['name'],
      files: { source: ['hash'] },
      witnesses: { stamp: ['source'] },
      redirectedBy: ['source'],
    },
    fake_user: { links: { name: named('fake_upload', 'name') } },
    fake_future: { livesIn: inBox, owns: 'label', mirrors: ['not_yet'] },
  },
};

const folder = mkdtempSync(join(tmpdir(), 'tsiac-rules-'));
afterAll(() => rmSync(folder, { recursive: true }));

let objects: Map<string, any>;
let writes: string[];
/** The provider plans no change for an object without a source, which it takes for an imported one. */
let isLenient: boolean;
let run: ReturnType<typeof engine>;

beforeEach(() => {
  [objects, writes, isLenient] = [new Map(), [], false];
  const text = string().optional();
  const put = (values: any) => {
    writes.push(values.source ?? values.name);
    return objects.set(values.id, { ...values, stamp: `s${writes.length}` }).get(values.id);
  };
  const type = resource({
    schema: {
      ...{ region: text, box: text, name: text, text, source: text, hash: text },
      id: string().computed('fixed'),
      items: list(string()).optional(),
      holes: list(object({ size: text })).optional(),
      stamp: string().computed('any change'),
    },
    create: (planned) => put({ ...planned, id: `id-${writes.length}` }),
    read: ({ id }) => objects.get(id),
    update: put,
  });
  // As a binary does, it sees only what differs.
  const blind: typeof type = {
    ...type,
    async plan(request, call) {
      const answer = await type.plan({ ...request, renewed: [] }, call);
      const { prior } = request;
      const isPassedOver = isLenient && prior && childAt(prior.value, 'source')!.kind === 'null';
      return isPassedOver ? { ...answer, planned: prior } : answer;
    },
  };
  const resources = Object.fromEntries(Object.keys(BOOK.resources!).map((name) => [name, () => blind]));
  const binary = { ...provider({ resources }), version: '1.0.0' };
  run = engine({ fake: withBook(binary, async () => BOOK, new Workdir(folder, {})) });
});

const block = (type: string, name: string, ...lines: string[]) =>
  `resource "fake_${type}" "${name}" {\n${lines.join('\n')}\n}\n`;
const BOX = block('box', 'x');
const label = (name: string, text: string, box = 'fake_box.x.id', ...more: string[]) =>
  block('label', name, `box = ${box}`, `text = ${text}`, ...more);
const item = (name: string) => block('item', 'a', 'box = fake_box.x.id', `name = ${name}`);
const IGNORING = (name: string) => `lifecycle { ignore_changes = [${name}] }`;

describe('two owners of one setting, on the first plan', () => {
  test.each([
    ['two types that own it', BOX + label('a', '"1"') + label('b', '"2"'), 'fake_label.a and fake_label.b'],
    [
      'a reference through a local and a sibling',
      `${BOX}locals { box = fake_label.a.box }\n${label('a', '"1"')}${label('b', '"2"', 'local.box')}`,
      'fake_label.a and fake_label.b',
    ],
    [
      'a reference that has passed through a function',
      BOX + label('a', '"1"') + label('b', '"2"', 'try(join("", fake_box.x[*].id), "")'),
      'fake_label.a and fake_label.b',
    ],
    [
      'two of three, of which the first is unknown',
      BOX + label('a', 'fake_box.x.stamp') + label('b', '"1"') + label('c', '"2"'),
      'fake_label.b and fake_label.c',
    ],
    [
      'unknown wishes that differ',
      BOX +
        label('a', 'jsonencode({ on = fake_box.x.id, may = "read" })') +
        label('b', 'jsonencode({ on = fake_box.x.id, may = "write" })'),
      'fake_label.a and fake_label.b',
    ],
    [
      'an argument and a type',
      block('box', 'x', 'text = "1"') + label('a', '"2"', 'fake_box.x.id'),
      'text of fake_box.x and fake_label.a',
    ],
    ['a list that lacks a member', block('box', 'x', 'items = ["1"]') + item('"2"'), 'what fake_item.a adds'],
    ['an empty list', block('box', 'x', 'items = []') + item('fake_box.x.stamp'), 'what fake_item.a adds'],
  ])('are refused: %s', async (_, text, words) => {
    await expect(run.plan(text)).rejects.toMatchObject({ diagnostics: [{ detail: expect.stringContaining(words) }] });
  });

  test.each([
    ['equal wishes', BOX + label('a', '"{\\"a\\": 1}"') + label('b', 'jsonencode({ a = 1 })')],
    ['unknown wishes that may be equal', BOX + label('a', '"${fake_box.x.id}/*"') + label('b', '"id-0/*"')],
    ['a wish that is ignored', BOX + label('a', '"1"') + label('b', '"2"', 'fake_box.x.id', IGNORING('text'))],
    ['two parents', BOX + block('box', 'y') + label('a', '"1"') + label('b', '"2"', 'fake_box.y.id')],
    [
      'parents that are only made from one ID',
      BOX + label('a', '"1"', '"${fake_box.x.id}-a"') + label('b', '"2"', 'upper(fake_box.x.id)'),
    ],
    ['two regions', label('a', '"1"', '"x"', 'region = "east"') + label('b', '"2"', '"x"', 'region = "west"')],
    ['a list that has the member', block('box', 'x', 'items = ["1"]') + item('"1"')],
    ['a list that may have it', block('box', 'x', 'items = ["1"]') + item('fake_box.x.stamp')],
    [
      'a dynamic block that makes none',
      block('box', 'x', 'dynamic "holes" {', 'for_each = []', 'content { size = "1" }', '}') +
        block('hole', 'a', 'box = fake_box.x.id'),
    ],
    ['a list that is ignored', block('box', 'x', 'items = ["1"]', IGNORING('items')) + item('"2"')],
    ['a row that is void', BOX + label('a', '"1"') + block('future', 'b', 'box = fake_box.x.id', 'text = "2"')],
  ])('are not seen in %s', async (_, text) => {
    expect((await run.changes(text)).length).toBeGreaterThan(1);
  });
});

test('a rewording is no change, from either side, and the nearest edit is one', async () => {
  const text = (json: string) => label('a', JSON.stringify(json), '"x"');
  await run.apply(text('{"a":[1,2],"b":1}'));
  expect(await run.changes(text('{ "b": 1, "a": [1, 2] }'))).toEqual([]);
  expect(await run.changes(text('{"a":[2,1],"b":1}'))).toEqual(['fake_label.a:update']);
  objects.get('id-0').text = '{"b":1,"a":[1,2]}';
  expect((await run.plan(text('{"a":[1,2],"b":1}'))).drift).toEqual([]);
  objects.get('id-0').text = '{"b":"1","a":[1,2]}';
  expect(await run.changes(text('{"a":[1,2],"b":1}'))).toEqual(['fake_label.a:update']);
});

describe('an object that is made from a file', () => {
  const upload = (...more: string[]) => block('upload', 'a', 'name = "a"', 'source = "a.txt"', ...more);
  const fill = (text: string) => writeFileSync(join(folder, 'a.txt'), text);
  beforeEach(() => fill('1'));

  test('is written when the contents change, before what links to it by name', async () => {
    const text = block('user', 'a', 'name = "a"') + upload();
    await run.apply(text);
    fill('1');
    expect(await run.changes(text)).toEqual([]);
    fill('2');
    await run.apply(text);
    expect(writes.slice(2)).toEqual(['a.txt', 'a']);
    expect(await run.changes(text)).toEqual([]);
    expect(await run.changes(block('user', 'a', 'name = "a"') + upload('text = "tag"'))).toEqual([
      'fake_upload.a:update',
    ]);
  });

  test('is written by a provider that passes over a missing argument', async () => {
    isLenient = true;
    await run.apply(upload());
    fill('2');
    await run.apply(upload());
    expect(writes).toEqual(['a.txt', 'a.txt']);
    expect(await run.changes(upload())).toEqual([]);
  });

  test('may have a second block, if its file has the same contents', async () => {
    const text = upload() + block('upload', 'b', 'name = "a"', 'source = "b.txt"');
    writeFileSync(join(folder, 'b.txt'), '1');
    expect(await run.changes(text)).toHaveLength(2);
    fill('2');
    await expect(run.plan(text)).rejects.toMatchObject({ diagnostics: [{ summary: 'Two blocks own one object' }] });
  });

  test.each(['hash = "fixed"', IGNORING('source')])('stays under %s', async (line) => {
    await run.apply(upload(line));
    fill('2');
    expect(await run.changes(upload(line))).toEqual([]);
  });

  test('is written again after someone has overwritten it, also if a refresh has been stored since', async () => {
    await run.apply(upload());
    objects.get('id-0').stamp = 'by hand';
    expect(await run.changes(upload(IGNORING('source')))).toEqual([]);
    await run.apply(upload(), { mode: 'refresh-only' });
    expect((await run.apply(upload())).changed).toBe(1);
    expect(await run.changes(upload())).toEqual([]);
  });
});

test("a binary's empty value in the place of a stored null is no drift, and any other value is", () => {
  const type = objectOf(Object.entries({ text: STRING, list: listOf(STRING), map: mapOf(STRING), limit: NUMBER }));
  const stored = fromJson({ text: null, list: null, map: null, limit: null }, type);
  const stays = (read: object) =>
    sameValue(
      stored,
      keepingNulls(stored, fromJson({ text: null, list: null, map: null, limit: null, ...read }, type)),
    );
  expect(stays({ text: '', list: [], map: {} })).toBe(true);
  expect([{ text: ' ' }, { list: [''] }, { map: { a: '' } }, { limit: 0 }].filter(stays)).toEqual([]);
});

test.each(nativeProviderNames())('no row of a built-in type of %s is void', async (name) => {
  const source = `registry.terraform.io/hashicorp/${name}`;
  const [builtIn, book] = [(await nativeProvider(source, new Workdir(folder, {})))!, await bookOf(source)];
  const missing: string[] = [];
  for (const type of builtIn.typeNames('managed')) {
    const { schema } = (await builtIn.resourceType(type))!;
    missing.push(...lacking(book?.resources?.[type] ?? {}, schema).map((place) => `${type}.${place}`));
  }
  expect(missing).toEqual([]);
});
