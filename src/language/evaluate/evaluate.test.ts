import fc from 'fast-check';
import { collecting, fail, sourceFile, textOf } from '../syntax/diagnostics';
import { parseExpression } from '../syntax/parse';
import { MAX_NESTING } from '../syntax/scanner';
import { referencesIn } from '../syntax/references';
import { fromJson, toJson } from '../values/json';
import { DYNAMIC, listOf } from '../values/types';
import { DECLARED, EPHEMERAL, INFERRED, mark, stringValue, unknownValue } from '../values/value';
import { Workdir } from '../../workdir';
import { applySteps } from './access';
import { evaluate } from './evaluate';
import { constantScope, withNames } from './scope';
import { conform, readTypeConstraint } from './type-constraint';

const origin = { name: 'aws_iam_role.app.arn', fresh: true };
const parse = (text: string, quotable = true) => parseExpression(sourceFile('main.tf', text, quotable));
const scopeWith = (marks: number) =>
  withNames(
    {
      moment: { phase: 'plan', planTime: undefined, workdir: new Workdir(__dirname, {}) },
      resolve: ({ root, range }) => fail('Unknown name', root, range),
    },
    new Map(
      Object.entries({
        secret: mark(stringValue('hunter2'), marks),
        secrets: mark(fromJson({ hunter2: 'hunter2' }), marks),
        later: unknownValue(DYNAMIC, origin),
        point: fromJson({ width: 1 }),
        template: stringValue('one\n${nmae}'),
      }),
    ),
  );
const run = (text: string, marks = DECLARED) => evaluate(parse(text), scopeWith(marks));

function faultOf(step: () => unknown) {
  const found = [];
  collecting(found, step);
  return { at: textOf(found[0].range), detail: found[0].detail };
}

test.each([
  ['point.widht', '.widht', 'Did you mean "width"?'],
  ['1 + uper("a")', 'uper', 'Did you mean "upper"?'],
  ['max(1, "a")', '"a"', 'Argument 2 of max()'],
  ['1 + [2]', '[2]', 'a number is required, not a tuple'],
  ['[1][1]', '[1]', 'has the indexes 0 to 0'],
  ['"a${null}"', 'null', 'is null'],
  ['map("a", 1)', 'map', 'tomap({'],
  ['try(nosuch[0], 1)', 'nosuch[0]', 'nosuch'],
  ['templatestring(template, { name = 1 })', 'templatestring(template, { name = 1 })', 'argument>:2: The template'],
])('the fault in %s is placed at %s', (text, at, detail) => {
  expect(faultOf(() => run(text))).toEqual({ at, detail: expect.stringContaining(detail) });
});

describe.each([DECLARED, INFERRED, EPHEMERAL])('with the mark %d', (marks) => {
  test.each([
    'point[secret]',
    'secrets.hunter',
    'secret + 1',
    '{ for x in [1, 2] : secret => x }',
    '[for key, value in secrets : point[key]]',
    '[for value in secrets : parseint(value, 10)]',
    '"%{for value in secrets}${point[value]}%{endfor}"',
    'values(secrets)[*][0]',
    'true ? tomap({}) : { (secret) = 1, z = [] }',
    'convert(secrets, map(number))',
    'try(point[secret])',
  ])('the fault in %s quotes no secret', (text) => {
    expect(faultOf(() => run(text, marks)).detail).not.toContain('hunter2');
  });

  test.each(['"a${secret}"', 'true ? "a" : secret', '[secret] == []', '[for x in secrets : 1]', 'secrets[*]'])(
    '%s is marked',
    (text) => expect(run(text, marks).marks).toBe(marks),
  );
});

test('what a sensitive key picks from an object is hidden, though Terraform would show it', () => {
  expect(run('{ hunter2 = 1 }[secret]').marks).toBe(INFERRED);
});

test.each([
  '"a${later}"',
  '-later + 1',
  'later.a[0][*].b',
  'point[later]',
  'later ? 1 : 2',
  'true && later',
  '{ (later) = 1 }',
  '[for x in [1] : x if later]',
  '"%{for x in later}a%{endfor}"',
  'try([later])',
  'max(later...)',
])('%s remembers where its unknown comes from', (text) => {
  expect(run(text)).toMatchObject({ kind: 'unknown', origin });
});

test('try() catches a faulty index that the scope applied', () => {
  const scope = {
    ...scopeWith(0),
    resolve: ({ steps }) => ({ value: applySteps(fromJson({ all: [] }), steps, scope), used: steps.length }),
  };
  expect(toJson(evaluate(parse('try(a.all[0], "none")'), scope))).toBe('none');
});

test('neither a long chain nor the deepest nesting overflows the stack', () => {
  const chain = Array(10_000).fill('point.width').join(' + ');
  expect(toJson(run(chain))).toBe(10_000);
  expect(referencesIn(parse(chain))).toHaveLength(10_000);
  expect(toJson(run(`${'try('.repeat(MAX_NESTING)}1)${' + 1)'.repeat(MAX_NESTING - 1)}`))).toBe(MAX_NESTING);
});

test('a constant refuses references and calls, by name unless the file may hold secrets', () => {
  for (const text of ['hunter2', 'hunter2()']) {
    expect(faultOf(() => evaluate(parse(text), constantScope)).detail).toContain('hunter2');
    expect(faultOf(() => evaluate(parse(text, false), constantScope)).detail).not.toContain('hunter2');
  }
});

test('any expression gives a value or a diagnostic without a secret', () => {
  const atoms = 'null true 0 1.5 "a" "1" [] {} secret secrets later point tolist([]) tomap({}) toset([later,"a"])';
  const forms = [
    ...['+', '/', '%', '<', '==', '&&', '||'].map((operator) => `(A ${operator} B)`),
    ...['[A, B]', '{ (A) = B }', 'A[B]', 'A[*].width', '(A ? B : C)', '(true ? A : B)', '"${A}${B}"', '(-A)'],
    ...['[for k, v in A : B[v] if C]', '{ for k, v in A : v => B... }', 'try(A, B)', 'tolist([A, B])', 'max(A...)'],
    ...['toset([A, B])', 'tomap({ a = A, b = B })', 'convert(A, list(object({ width = optional(any, 1) })))'],
  ];
  const { expression } = fc.letrec((tie) => ({
    expression: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(...atoms.split(' ')),
      fc
        .record({ form: fc.constantFrom(...forms), A: tie('expression'), B: tie('expression'), C: tie('expression') })
        .map((parts) => parts.form.replace(/[ABC]/g, (name) => parts[name])),
    ),
  }));
  const holds = (text: string) => {
    const found = [];
    collecting(found, () => run(text));
    return found.every(({ detail }) => !detail.includes('hunter2'));
  };
  fc.assert(fc.property(expression, holds), { seed: 1, numRuns: 5000 });
});

describe('type constraints', () => {
  test('defaults fill absent and null attributes at any depth, those of a default included', () => {
    const type = 'map(object({ a = optional(object({ b = optional(number, "1"), c = optional(bool) }), {}) }))';
    const value = conform(
      fromJson({ x: {}, y: { a: { b: null, c: 'true' } }, z: null }),
      readTypeConstraint(parse(type)),
    );
    expect(toJson(value)).toEqual({ x: { a: { b: 1, c: null } }, y: { a: { b: 1, c: true } }, z: null });
  });

  test('a bare list takes any element type', () => {
    expect(readTypeConstraint(parse('list')).type).toEqual(listOf(DYNAMIC));
  });

  test.each([
    ['"map"', 'map(string)'],
    ['strng', 'Did you mean "string"?'],
    ['list(map)', 'map(string)'],
    ['optional(string)', 'attribute in object()'],
    ['object({ a = optional(number, "x") })', 'a number is required'],
    ['object({ a = string, a = bool })', 'twice'],
  ])('%s is refused with advice', (text, advice) => {
    expect(() => readTypeConstraint(parse(text))).toThrow(advice);
  });
});

test.each(['core::upper("a") == "A"', 'core::try(point.none, true)', 'core::convert(1, string) == "1"'])(
  '%s calls the built-in function',
  (text) => {
    expect(toJson(run(text))).toBe(true);
  },
);

// Terraform compares the attributes in a random order, and so answers now false and now unknown.
test('an object with an unknown part is not one that differs in a known part', () => {
  expect(toJson(run('contains([{ a = later, b = 1 }], { a = "x", b = 2 })'))).toBe(false);
});

describe('a value past a limit is refused with that limit, and try() does not hide it', () => {
  const doubled = (step: string, times: number) =>
    Array.from({ length: times }).reduce((inner) => `[for x in [${inner}] : ${step}][0]`, '"x"');
  const decoding = (name: string, text: string) => `${name}(${JSON.stringify(text)})`;
  const nested = (levels: number) => '['.repeat(levels) + ']'.repeat(levels);
  const aliases = Array.from({ length: 30 }, (_, at) => `a${at + 1}: &a${at + 1} [*a${at}, *a${at}]`);
  test.each([
    ['a tuple', doubled('[x, x]', 40), '16777216 elements'],
    ['an object', doubled('{ a = x, b = x }', 40), '16777216 elements'],
    ['a template', doubled('"${x}${x}"', 40), '268435456 characters'],
    [
      'a loop',
      `[for x in [${doubled('[x, x]', 20)}] : [for i in range(99) : [x, [for j in range(floor(i / 50)) : max()]]]]`,
      '16777216',
    ],
    ["a function's text", 'indent(1e9, "a\\nb")', '268435456 characters'],
    ['the pieces of a text', 'split(" ", indent(2e8, "\\n"))', '16777216 elements'],
    ['the matches in a text', 'replace(indent(2e8, "\\n"), " ", "ab")', '16777216 elements'],
    ['text from a secret', 'indent(1e9, "\\n${secret}")', '268435456 characters'],
    ['nesting', `[${decoding('jsondecode', nested(256))}]`, '256 levels'],
    ['JSON', decoding('jsondecode', nested(100_000)), '256 levels'],
    ['YAML', decoding('yamldecode', nested(5000)), '256 levels'],
    ['YAML aliases', decoding('yamldecode', ['a0: &a0 x', ...aliases].join('\n')), '1000000 elements'],
  ])('%s', (_, text, limit) => {
    expect(faultOf(() => run(`try(${text}, 1)`)).detail).toMatch(new RegExp(`^This value cannot be made.* ${limit}`));
  });
});
