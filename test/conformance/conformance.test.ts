// Runs every *.jsonl in this folder. A line is an expression, the files that it reads, and Terraform 1.15's answer:
// "value" and "type" as `output -json` gives them, "planned" where it uses local.unknown_*, or "error". An error
// is in our own words, and must give the reason that Terraform gives.
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { evaluate } from '../../src/language/evaluate/evaluate';
import type { Scope } from '../../src/language/evaluate/scope';
import { DiagnosticError, fail, sourceFile } from '../../src/language/syntax/diagnostics';
import { parseFile } from '../../src/language/syntax/parse';
import { formatNumber } from '../../src/language/values/number';
import { BOOL, NUMBER, STRING, listOf, type Type } from '../../src/language/values/types';
import {
  DECLARED,
  holdsSensitive,
  isMapping,
  isSequence,
  mark,
  objectValue,
  stringValue,
  typeOf,
  unknownValue,
  type Value,
} from '../../src/language/values/value';
import { project } from '../support/project';
import { Workdir } from '../../src/workdir';

const NAMES = {
  local: objectValue([
    ['secret', mark(stringValue('hunter2'), DECLARED)],
    ['unknown_string', unknownValue(STRING)],
    ['unknown_number', unknownValue(NUMBER)],
    ['unknown_bool', unknownValue(BOOL)],
    ['unknown_list', unknownValue(listOf(STRING))],
  ]),
  path: objectValue(['module', 'root'].map((name) => [name, stringValue('.')])),
};

const scopeAt = (phase: 'plan' | 'apply', workdir: Workdir): Scope => ({
  moment: { phase, planTime: '2024-01-02T03:04:05Z', workdir },
  resolve: ({ root, range }) => ({ value: NAMES[root] ?? fail('Unknown name', root, range), used: 0 }),
});

/** Numbers are compared as text, so that none is rounded. */
const parseLine = (line: string) =>
  JSON.parse(line.replace(/"(?:[^"\\]|\\.)*"|(-?[\d.]+)/g, (token, number) => (number ? `{"#":"${number}"}` : token)));

const fromMap = (map, change) => Object.fromEntries([...map].map(([key, each]) => [key, change(each)]));

function plainValue(value: Value) {
  if (isSequence(value)) return value.items.map(plainValue);
  if (isMapping(value)) return fromMap(value.entries, plainValue);
  if (value.kind === 'number') return { '#': formatNumber(value.value) };
  return value.kind === 'unknown' ? '(unknown)' : value.kind === 'null' ? null : value.value;
}

function plainType(type: Type) {
  if (type.kind === 'tuple') return ['tuple', type.elements.map(plainType)];
  if (type.kind === 'object') return ['object', fromMap(type.attributes, plainType)];
  return 'element' in type ? [type.kind, plainType(type.element)] : type.kind;
}

/** The answers were recorded for the value of an argument, where a line break ends the expression. */
function parseAsArgument(expr: string) {
  const { body, diagnostics } = parseFile(sourceFile('main.tf', `value = ${expr}\n`));
  if (diagnostics.length > 0) throw new DiagnosticError(diagnostics);
  return body.content(() => undefined).attributes[0].expression;
}

function answerTo(expr: string, workdir = new Workdir(__dirname, process.env)) {
  const phase = expr.includes('local.unknown_') ? 'plan' : 'apply';
  try {
    const value = evaluate(parseAsArgument(expr), scopeAt(phase, workdir));
    // A root output refuses a value that holds a secret.
    if (holdsSensitive(value)) return { error: 'The result is sensitive' };
    return phase === 'plan'
      ? { planned: plainValue(value) }
      : { value: plainValue(value), type: plainType(typeOf(value)) };
  } catch (thrown) {
    if (!(thrown instanceof DiagnosticError)) throw thrown;
    return { error: `${thrown.diagnostics[0].summary}: ${thrown.diagnostics[0].detail}` };
  }
}

function folderWith(files: Record<string, string | { base64: string }>): Workdir {
  const p = project();
  for (const [path, content] of Object.entries(files))
    p.write(path, typeof content === 'string' ? content : Buffer.from(content.base64, 'base64'));
  return p.workdir;
}

describe.each(readdirSync(__dirname).filter((name) => name.endsWith('.jsonl')))('%s', (name) => {
  for (const line of readFileSync(join(__dirname, name), 'utf8').trim().split('\n')) {
    const { area, expr, files, ...expected } = parseLine(line);
    test(`[${area}] ${expr} gives Terraform's answer`, () => {
      expect(answerTo(expr, files && folderWith(files))).toEqual(expected);
    });
  }
});
