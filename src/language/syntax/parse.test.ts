import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { project } from '../../../test/support/project';
import { collecting, positionOf, sourceFile, textOf } from './diagnostics';
import { parseExpression, parseFile, parseTemplate } from './parse';
import { MAX_NESTING } from './scanner';
import { referencesIn } from './references';
import { readSource } from './source';
import { asLiteral, asNative, keywordOf } from './static';

const parse = (text: string, name = 'main.tf', quotable = true) => parseFile(sourceFile(name, text, quotable));
const contentOf = (body, labels = {}) => body.content((name) => labels[name]);
const faults = (text: string, name?: string) =>
  parse(text, name).diagnostics.map(({ summary, range }) => `${positionOf(range.file, range.start).line} ${summary}`);
const jsonValue = (json: string) => contentOf(parse(`{"a": ${json}}`, 'a.json').body).attributes[0].expression;

describe('the native syntax', () => {
  test('blocks, arguments and expressions have tight ranges', () => {
    const { body } = parse('resource "a" b {\r\n  x = f(1).y + 2 # note\r\n}\r\n');
    const [block] = contentOf(body).blocks;
    const [{ nameRange, expression }] = contentOf(block.body).attributes;
    const ranges = [block.header, nameRange, expression.range, expression.left.steps[0].range];
    expect(ranges.map(textOf)).toEqual(['resource "a" b', 'x', 'f(1).y + 2', '.y']);
    expect(body.range.file.outline).toEqual([{ start: 0, end: 44, header: 'resource "a" "b"' }]);
  });

  test('a heredoc may end the file, and keeps its line endings', () => {
    const { body, diagnostics } = parse('a = <<EOT\r\nhello\r\nEOT');
    expect(diagnostics).toEqual([]);
    expect(contentOf(body).attributes[0].expression.value).toBe('hello\r\n');
  });

  test.each([
    ['a = 1 +\n2\n', '1 Invalid syntax'],
    ['a = 1\na = 2\n', '2 Duplicate argument'],
    ['a = 1 b = 2\n', '1 Invalid syntax'],
    ['a { b = 1, c = 2 }\n', '1 Invalid syntax'],
    ['a {\n  b = 1\n', '1 Unclosed block'],
    ['a {\n}\n}\n', '3 Invalid syntax'],
    ['a "${b}" {}\n', '1 Invalid label'],
    ['a = "b\nc = 1\n', '1 Unclosed string'],
    ['a = 1.2.3\n', '1 Invalid number'],
    ['a = "C:\\dir"\n', '1 Invalid escape'],
    ['a = "%{ endfor }"\n', '1 Unbalanced template'],
    ['/* a\nb = 1\n', '1 Unclosed comment'],
    ['a {\n  b = <<EOT\nc = ${\nd = )\nEOT\n}\n', '4 Invalid syntax'],
  ])('%j has one fault', (text, fault) => {
    expect(faults(text)).toEqual([fault]);
  });

  test('each fault is reported once, and the rest of the file is read', () => {
    const text = 'a {\n  x = [1,\n    2 3]\n  y = {\n    z = (\n  }\n  ok = 1\n}\nb "c {\n  d = 1\n}\nlast {}\n';
    expect(faults(text)).toEqual(['3 Invalid syntax', '6 Invalid syntax', '9 Unclosed string']);
    const { blocks } = contentOf(parse(text).body);
    expect(blocks.map(({ type }) => type)).toEqual(['a', 'last']);
    const kinds = contentOf(blocks[0].body).attributes.map(({ expression }) => expression.kind);
    expect(kinds).toEqual(['invalid', 'invalid', 'number']);
  });

  test.each(['a = 1 hunter2', 'a = "x"hunter2"', 'hunter2 = 1\nhunter2 = 2', 'a = "%{hunter2}"', 'a = "\\hunter2"'])(
    'no message quotes a variables file that holds %j',
    (text) => {
      const messages = parse(text, 'a.tfvars', false).diagnostics.map(({ detail }) => detail);
      expect(messages).toEqual([expect.not.stringContaining('hunter2')]);
    },
  );
});

describe('nesting', () => {
  const nest = (open: string, close: string, depth: number) => `${open.repeat(depth)}1${close.repeat(depth)}`;
  test.each([
    ['[', ']'],
    ['(', ')'],
    ['{a=', '}'],
    ['f(', ')'],
    ['a[', ']'],
    ['-', ''],
    ['a?b:', ''],
    ['"${', '}"'],
    ['', '[*]'],
  ])('of %s%s is allowed up to the limit, and one error beyond it', (open, close) => {
    expect(faults(`a = ${nest(open, close, MAX_NESTING)}`)).toEqual([]);
    expect(faults(`a = ${nest(open, close, 50_000)}`)).toEqual(['1 Nesting too deep']);
  });

  test('is limited in blocks, directives and JSON too', () => {
    expect(faults('a {\n'.repeat(50_000))).toEqual([`${MAX_NESTING + 1} Nesting too deep`]);
    expect(faults(`a = "${nest('%{if a}', '%{endif}', 50_000)}"`)).toEqual(['1 Nesting too deep']);
    expect(faults(nest('[', ']', 50_000), 'a.tf.json')).toEqual(['1 Nesting too deep']);
  });
});

describe('the JSON syntax', () => {
  test('the reader decides which keys are blocks, and "//" is a comment', () => {
    const { body } = parse('{"//": "c", "r": {"t": {"a": {"//": 1, "x": 1}, "b": [{}, {}]}}, "v": {}}', 'a.tf.json');
    const { attributes, blocks } = contentOf(body, { r: 2 });
    expect(attributes.map(({ name }) => name)).toEqual(['v']);
    expect(blocks.map(({ labels }) => labels.join('.'))).toEqual(['t.a', 't.b', 't.b']);
    expect(contentOf(blocks[0].body).attributes.map(({ name }) => name)).toEqual(['x']);
    expect(body.range.file.outline[0].header).toBe('r "t" "a"');
    expect(() => contentOf(body, { r: 3 })).toThrow('needs an object here');
  });

  test.each(['{"a": 1,}', '{"a" 1}', '{a: 1}', '{"a": "\\q"}', '{"a": 01}', '{"a": "b', '{} x', '', '1'])(
    '%j has one fault',
    (text) => expect(faults(text, 'a.json')).toHaveLength(1),
  );

  test('a range within a string points into the file, past any escapes', () => {
    const references = referencesIn(jsonValue('"\\u00e9\\n${var.a[\\"k\\"]} ${local.b}"'));
    expect(references.map(({ range }) => textOf(range))).toEqual(['var.a[\\"k\\"]', 'local.b']);
  });

  test('a string can be read as an expression, a literal or a keyword', () => {
    expect(asNative(jsonValue('["a.b"]'))).toMatchObject({ items: [{ kind: 'reference', root: 'a' }] });
    expect(referencesIn(asLiteral(jsonValue('{"${a}": ["${b}"]}')))).toEqual([]);
    expect(['"all"', '"a.b"', '""'].map((json) => keywordOf(jsonValue(json)))).toEqual(['all', undefined, undefined]);
  });
});

test('references are those that no loop binds, and a type is none', () => {
  const text = '[for k, v in v : "${k}${a[b].c[*][d]}%{for e in f}${e}%{endfor}" if convert(g, list(string))]';
  const references = referencesIn(parseExpression(sourceFile('a', text)));
  expect(references.map(({ root }) => root)).toEqual(['v', 'a', 'b', 'd', 'f', 'g']);
});

test('a source loses its byte order mark, and must be readable UTF-8', () => {
  const p = project({ 'a.tf': '\ufeffa = 1', 'wide.tf': Buffer.from('\ufeffa = 1', 'utf16le') });
  const read = (name: string) => readSource(p.workdir, name);
  expect(read('a.tf').text).toBe('a = 1');
  expect(() => read('wide.tf')).toThrow('wide.tf is not UTF-8');
  expect(() => read('gone.tf')).toThrow('gone.tf cannot be read');
});

test('a file whose lines end in CR alone is refused, and not read as one comment', () => {
  const { diagnostics } = parseFile(sourceFile('a.tf', '# about\ra = 1\r'));
  expect(diagnostics.map(({ summary }) => summary)).toEqual(['Invalid line endings']);
});

describe('any text gives a tree or diagnostics that lie within it', () => {
  const fragment = fc.constantFrom(
    ...'{ } [ ] ( ) " ${ %{ ~} $${ \\ \\u , . ... * ? : :: = => - ! < /* */ # a 1 1e for in if else endif é'.split(' '),
    ...['\n', '\r\n', ' ', '<<A\n', '<<-A\n', '\nA\n', '\ud800'],
  );
  const mutationsOf = (valid: string) =>
    fc
      .array(fc.tuple(fc.nat(valid.length), fc.nat(8), fragment), { minLength: 1, maxLength: 4 })
      .map((edits) => edits.reduce((text, [at, cut, put]) => text.slice(0, at) + put + text.slice(at + cut), valid));

  test.each([
    ['arbitrary characters', fc.string({ unit: 'binary' })],
    ['arbitrary tokens', fc.array(fragment, { maxLength: 30 }).map((parts) => `a = ${parts.join('')}`)],
    ['mutated native syntax', mutationsOf(readFileSync('fixtures/syntax/main.tf', 'utf8'))],
    [
      'mutated JSON',
      mutationsOf('{"r": {"a": [{"b": "${c[\\"d\\"]}"}]}, "e": [1.5, true, null, "%{if f}\\n%{endif}"]}'),
    ],
  ])('when it is %s', (_, texts) => {
    const holds = (text: string) => {
      const found = [];
      for (const name of ['a.tf', 'a.tf.json']) {
        const { body, diagnostics } = parse(text, name);
        found.push(...diagnostics);
        collecting(found, () => contentOf(body, { r: 1 }).attributes.map(({ expression }) => referencesIn(expression)));
      }
      for (const read of [parseExpression, parseTemplate]) collecting(found, () => read(sourceFile('a', text)));
      return found.every(({ range }) => range.start >= 0 && range.start <= range.end && range.end <= text.length);
    };
    fc.assert(fc.property(texts, holds), { seed: 1, numRuns: 2000 });
  });
});
