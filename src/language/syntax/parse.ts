import { cached } from '../../maps';
import { readNativeFile } from './body';
import { collecting, error, failOnErrors, type Diagnostic, type Range, type SourceFile } from './diagnostics';
import { GRAMMAR, readExpression } from './expression';
import { readJsonFile } from './json-body';
import { Scanner } from './scanner';
import { readWholeTemplate } from './template';
import type { Body, Expression, ExpressionOf } from './tree';

export const emptyBody = (range: Range): Body => ({ range, content: () => ({ attributes: [], blocks: [] }) });

/** The body holds what could be read in spite of the diagnostics. A name that ends in .json means the JSON syntax. */
export function parseFile(file: SourceFile): { body: Body; diagnostics: Diagnostic[] } {
  const diagnostics: Diagnostic[] = [];
  const empty = emptyBody({ file, start: 0, end: 0 });
  if (file.name.endsWith('.json'))
    return { body: collecting(diagnostics, () => readJsonFile(file)) ?? empty, diagnostics };
  // Such a file is one line, so a comment at its top would hide every resource, and the plan would destroy them.
  if (!file.text.includes('\n') && /\r./s.test(file.text)) {
    const detail = `The lines of ${file.name} end in CR alone. Save it again with LF or CRLF line endings.`;
    return { body: empty, diagnostics: [error('Invalid line endings', detail, empty.range)] };
  }
  return { body: readNativeFile(file, diagnostics), diagnostics };
}

/** For a file that is of no use with an error in it. Throws a DiagnosticError. */
export function parseBody(file: SourceFile): Body {
  const { body, diagnostics } = parseFile(file);
  failOnErrors(diagnostics);
  return body;
}

function readWholeExpression(scanner: Scanner): Expression {
  const expression = readExpression(scanner);
  scanner.expect('end', 'the end of the expression');
  return expression;
}

/** Throws a DiagnosticError. */
export const parseExpression = (file: SourceFile): Expression => readWholeExpression(new Scanner(file));

/** Throws a DiagnosticError. */
export const parseTemplate = (file: SourceFile): Expression => readWholeTemplate(new Scanner(file), GRAMMAR);

type JsonString = ExpressionOf<'jsonString'>;

/** Scans the decoded text, and gives ranges in the file, where an escape takes more room. */
function scannerOf({ range, value }: JsonString): Scanner {
  const { text } = range.file;
  const offsets = [range.start + 1];
  for (let at = range.start + 1; offsets.length <= value.length; offsets.push(at)) {
    at += text[at] !== '\\' ? 1 : text[at + 1] === 'u' ? 6 : 2;
  }
  return new Scanner(range.file, value, (offset) => offsets[offset] ?? range.end);
}

/** Throws a DiagnosticError. */
export const jsonStringAsExpression = (string: JsonString): Expression => readWholeExpression(scannerOf(string));

const templates = new WeakMap<JsonString, Expression>();

/** Throws a DiagnosticError. */
export function jsonStringAsTemplate(string: JsonString): Expression {
  if (!string.value.includes('{')) return { ...string, kind: 'string' };
  return cached(templates, string, () => readWholeTemplate(scannerOf(string), GRAMMAR));
}
