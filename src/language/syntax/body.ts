import { DiagnosticError, error, fail, positionOf, type Diagnostic, type Range, type SourceFile } from './diagnostics';
import { GRAMMAR, readExpression } from './expression';
import { nextItem } from './recovery';
import { MAX_NESTING, Scanner, compact } from './scanner';
import { readQuoted } from './template';
import type { Attribute, Block, Body } from './tree';

/** After so many, the file is probably not a configuration at all. */
const MAX_ERRORS = 20;

interface Draft {
  readonly attributes: Map<string, Attribute>;
  readonly blocks: Block[];
}

export function readNativeFile(file: SourceFile, diagnostics: Diagnostic[]): Body {
  const scanner = new Scanner(file);
  scanner.newlinesCount = true;
  const draft: Draft = { attributes: new Map(), blocks: [] };
  readItems(scanner, draft, diagnostics);
  return bodyOf(draft, scanner.range(0, file.text.length));
}

function bodyOf(draft: Draft, range: Range): Body {
  const content = { attributes: Array.from(draft.attributes.values()), blocks: draft.blocks };
  return { range, content: () => content };
}

export function duplicateArgument(first: Attribute, again: Range): Diagnostic {
  const { file, start } = first.nameRange;
  const subject = file.quotable ? `"${first.name}"` : 'This argument';
  const detail = `${subject} is already set on line ${positionOf(file, start).line}. Remove one of the two.`;
  return error('Duplicate argument', detail, again);
}

/** Reads up to the brace that closes the body, or the end of the text. */
function readItems(scanner: Scanner, draft: Draft, diagnostics: Diagnostic[]): void {
  const { depth, text } = scanner;
  for (scanner.skipNewlines(); scanner.peek() !== 'end'; scanner.skipNewlines()) {
    if (scanner.peek() === '}' && depth > 0) return;
    // Recovery may have left a block early, and then its brace is no news.
    if (diagnostics.length > 0 && scanner.accept('}')) continue;
    const { start } = scanner;
    try {
      readItem(scanner, draft, diagnostics);
      if (scanner.peek() !== 'newline' && scanner.peek() !== 'end') {
        scanner.unexpected('a new line, since each argument and block stands on its own');
      }
    } catch (thrown) {
      if (!(thrown instanceof DiagnosticError)) throw thrown;
      const fault = thrown.diagnostics[0]!;
      diagnostics.push(fault);
      const hopeless = scanner.depth > MAX_NESTING || diagnostics.length >= MAX_ERRORS;
      scanner.resumeAt(hopeless ? text.length : nextItem(text, start, fault.range!.start));
      scanner.depth = depth;
      scanner.newlinesCount = true;
    }
  }
}

function readItem(scanner: Scanner, draft: Draft, diagnostics: Diagnostic[]): void {
  const { start } = scanner;
  const name = scanner.takeName('the name of an argument or a block');
  if (scanner.peek() === '=') return readAttribute(scanner, name, scanner.range(start), draft, diagnostics);
  const labels: string[] = [];
  while (scanner.peek() !== '{') labels.push(readLabel(scanner, labels.length === 0));
  const header = scanner.range(start);
  const topLevel = scanner.depth === 0;
  const body = readBlockBody(scanner, header, diagnostics);
  const block = { type: name, labels: compact(labels), header, body };
  draft.blocks.push(block);
  if (topLevel) addToOutline(block, start);
}

export function addToOutline({ type, labels, body }: Block, start: number): void {
  const { file, end } = body.range;
  if (!file.quotable) return;
  let header = type;
  for (const label of labels) header += ` "${label}"`;
  file.outline.push({ start, end, header });
}

function readAttribute(scanner: Scanner, name: string, nameRange: Range, draft: Draft, found: Diagnostic[]): void {
  scanner.expect('=', '"=", since a block on one line holds one argument and no block');
  const first = draft.attributes.get(name);
  if (first) found.push(duplicateArgument(first, nameRange));
  let expression: Attribute['expression'] | undefined;
  try {
    expression = readExpression(scanner);
  } finally {
    // An argument with a faulty value is still set, so that nobody reports it missing.
    expression ??= { kind: 'invalid', range: nameRange };
    if (!first) draft.attributes.set(name, { name, nameRange, expression });
  }
}

function readLabel(scanner: Scanner, isFirst: boolean): string {
  if (scanner.peek() !== '"') {
    return scanner.takeName(isFirst ? '"=" to set an argument, or "{" to open a block' : '"{" to open the block');
  }
  const label = readQuoted(scanner, GRAMMAR);
  if (label.kind === 'string') return label.value;
  return fail('Invalid label', 'The label of a block is plain text. Remove the template from it.', label.range);
}

function readBlockBody(scanner: Scanner, header: Range, diagnostics: Diagnostic[]): Body {
  const { start } = scanner;
  const draft: Draft = { attributes: new Map(), blocks: [] };
  const outer = scanner.enter();
  scanner.advance();
  if (scanner.peek() === 'newline' || scanner.peek() === 'end') {
    readItems(scanner, draft, diagnostics);
    if (!scanner.accept('}') && diagnostics.length === 0) {
      diagnostics.push(error('Unclosed block', 'This block never ends. Add the "}" that closes it.', header));
    }
  } else if (!scanner.accept('}')) {
    const nameStart = scanner.start;
    const name = scanner.takeName('the name of an argument, or "}"');
    readAttribute(scanner, name, scanner.range(nameStart), draft, diagnostics);
    scanner.expect('}', '"}", since a block that starts on one line holds one argument and ends there');
  }
  scanner.leave(outer);
  return bodyOf(draft, scanner.range(start));
}
