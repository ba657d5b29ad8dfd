import { fail } from './diagnostics';
import { compact, type Scanner, type Token } from './scanner';
import { readHeredoc, readQuoted } from './template';
import type { Grammar } from './template-pieces';
import type { BinaryOperator, Expression, Loop, ObjectItem, Step } from './tree';

const LEVELS: Token[][] = [['||'], ['&&'], ['==', '!='], ['<', '<=', '>', '>='], ['+', '-'], ['*', '/', '%']];
const PRECEDENCE = new Map(LEVELS.flatMap((operators, level) => operators.map((each) => [each, level] as const)));

export function readExpression(scanner: Scanner): Expression {
  const { start } = scanner;
  const condition = readBinary(scanner, 0);
  if (!scanner.accept('?')) return condition;
  const outer = scanner.enter();
  const whenTrue = readExpression(scanner);
  scanner.expect(':', '":" and the result for a false condition');
  const whenFalse = readExpression(scanner);
  scanner.leave(outer);
  return { kind: 'conditional', range: scanner.range(start), condition, whenTrue, whenFalse };
}

/** A chain of operators leans left without limit, so whoever walks it must loop over `left`. */
function readBinary(scanner: Scanner, lowest: number): Expression {
  const { start } = scanner;
  let left = readOperand(scanner);
  for (;;) {
    const operator = scanner.peek() as BinaryOperator;
    const level = PRECEDENCE.get(operator);
    if (level === undefined || level < lowest) return left;
    scanner.advance();
    const outer = scanner.enter();
    const right = readBinary(scanner, level + 1);
    scanner.leave(outer);
    left = { kind: 'binary', range: scanner.range(start), operator, left, right };
  }
}

function readOperand(scanner: Scanner): Expression {
  const { start } = scanner;
  const operator = scanner.peek();
  if (operator === '-' || operator === '!') {
    const outer = scanner.enter();
    scanner.advance();
    const operand = readOperand(scanner);
    scanner.leave(outer);
    return { kind: 'unary', range: scanner.range(start), operator, operand };
  }
  const source = readTerm(scanner);
  if (scanner.peek() !== '.' && scanner.peek() !== '[') return source;
  const steps = readSteps(scanner);
  const range = scanner.range(start);
  return source.kind === 'reference'
    ? { kind: 'reference', range, root: source.root, steps }
    : { kind: 'traversal', range, source, steps };
}

function readSteps(scanner: Scanner): Step[] {
  const steps: Step[] = [];
  for (;;) {
    const { start } = scanner;
    if (scanner.peek() === '[') steps.push(readBracketStep(scanner));
    else if (!scanner.accept('.')) return compact(steps);
    else if (!scanner.accept('*')) steps.push(readDotStep(scanner, start));
    else {
      // The older splat reaches over names and numbers after dots, and no further.
      const each: Step[] = [];
      for (let dot = scanner.start; scanner.accept('.'); dot = scanner.start) each.push(readDotStep(scanner, dot));
      steps.push({ kind: 'splat', range: scanner.range(start), each });
    }
  }
}

function readDotStep(scanner: Scanner, start: number): Step {
  if (scanner.peek() !== 'number') {
    const name = scanner.takeName('the name of an attribute after the dot');
    return { kind: 'attribute', range: scanner.range(start), name };
  }
  if (scanner.tokenText().includes('.')) {
    const detail = 'Two indexes in a row cannot both follow dots. Write them in brackets, such as [0][1].';
    fail('Invalid index', detail, scanner.range(scanner.start, scanner.end));
  }
  const key = readNumber(scanner);
  return { kind: 'index', range: scanner.range(start), key };
}

function readBracketStep(scanner: Scanner): Step {
  const { start } = scanner;
  const outer = open(scanner);
  if (!scanner.accept('*')) {
    const key = readExpression(scanner);
    close(scanner, outer, ']', '"]" after the index');
    return { kind: 'index', range: scanner.range(start), key };
  }
  close(scanner, outer, ']', '"]" after "[*"');
  scanner.enter();
  const each = readSteps(scanner);
  scanner.leave(outer);
  return { kind: 'splat', range: scanner.range(start), each };
}

function open(scanner: Scanner): boolean {
  const outer = scanner.enter(false);
  scanner.advance();
  return outer;
}

function close(scanner: Scanner, outer: boolean, token: Token, wanted: string): void {
  scanner.expect(token, wanted);
  scanner.leave(outer);
}

function readTerm(scanner: Scanner): Expression {
  switch (scanner.peek()) {
    case 'name':
      return readNamed(scanner);
    case '"':
      return readQuoted(scanner, GRAMMAR);
    case '<<':
      return readHeredoc(scanner, GRAMMAR);
    case 'number':
      return readNumber(scanner);
    case '[':
      return readTuple(scanner);
    case '{':
      return readObject(scanner);
    case '(': {
      const { start } = scanner;
      const outer = open(scanner);
      const inner = readExpression(scanner);
      close(scanner, outer, ')', '")"');
      return { kind: 'group', range: scanner.range(start), inner };
    }
    default:
      return scanner.unexpected('an expression');
  }
}

function readNumber(scanner: Scanner): Expression {
  const text = scanner.tokenText();
  const range = scanner.range(scanner.start, scanner.end);
  if (Number.isNaN(Number(text)))
    fail('Invalid number', 'This is not a number. If it is text, put it in quotes.', range);
  scanner.advance();
  return { kind: 'number', range, text };
}

function readNamed(scanner: Scanner): Expression {
  const { start } = scanner;
  let name = scanner.takeName('a name');
  if (scanner.peek() !== '(' && scanner.peek() !== '::') {
    const range = scanner.range(start);
    if (name === 'true' || name === 'false') return { kind: 'bool', range, value: name === 'true' };
    return name === 'null' ? { kind: 'null', range } : { kind: 'reference', range, root: name, steps: [] };
  }
  while (scanner.accept('::')) name += `::${scanner.takeName('the name of a function after "::"')}`;
  const nameRange = scanner.range(start);
  if (scanner.peek() !== '(') scanner.unexpected('"(" and the arguments of the function');
  const outer = open(scanner);
  const args: Expression[] = [];
  let expandsLast = false;
  while (scanner.peek() !== ')') {
    args.push(readExpression(scanner));
    expandsLast = scanner.accept('...');
    if (expandsLast || !scanner.accept(',')) break;
  }
  close(scanner, outer, ')', expandsLast ? '")", since only the last argument can be expanded' : 'a comma or ")"');
  return { kind: 'call', range: scanner.range(start), name, nameRange, args: compact(args), expandsLast };
}

function readTuple(scanner: Scanner): Expression {
  const { start } = scanner;
  const outer = open(scanner);
  if (scanner.atKeyword('for')) return readFor(scanner, start, outer, ']');
  const items: Expression[] = [];
  while (scanner.peek() !== ']') {
    items.push(readExpression(scanner));
    if (!scanner.accept(',')) break;
  }
  close(scanner, outer, ']', 'a comma or "]"');
  return { kind: 'tuple', range: scanner.range(start), items: compact(items) };
}

function readObject(scanner: Scanner): Expression {
  const { start } = scanner;
  const outer = open(scanner);
  if (scanner.atKeyword('for')) return readFor(scanner, start, outer, '}');
  scanner.newlinesCount = true;
  const items: ObjectItem[] = [];
  for (scanner.skipNewlines(); scanner.peek() !== '}'; scanner.skipNewlines()) {
    const key = readKey(scanner);
    if (!scanner.accept(':')) scanner.expect('=', '"=" and a value after the key');
    items.push({ key, value: readExpression(scanner) });
    if (!scanner.accept(',') && scanner.peek() !== 'newline') break;
  }
  close(scanner, outer, '}', 'a comma, a new line or "}"');
  return { kind: 'object', range: scanner.range(start), items: compact(items) };
}

function readKey(scanner: Scanner): Expression {
  const { end } = scanner;
  const name = scanner.peek() === 'name' ? scanner.tokenText() : undefined;
  const key = readExpression(scanner);
  return name !== undefined && scanner.previousEnd === end ? { kind: 'string', range: key.range, value: name } : key;
}

/** Reads `for k, v in collection`. */
function readLoop(scanner: Scanner): Loop {
  scanner.advance();
  const first = scanner.takeName('the name of a variable after "for"');
  const second = scanner.accept(',') ? scanner.takeName('the name of a second variable') : undefined;
  if (!scanner.atKeyword('in')) scanner.unexpected('"in" and a collection');
  scanner.advance();
  return { keyName: second && first, valueName: second ?? first, collection: readExpression(scanner) };
}

function readFor(scanner: Scanner, start: number, outer: boolean, closer: ']' | '}'): Expression {
  const loop = readLoop(scanner);
  scanner.expect(':', '":" after the collection');
  const key = closer === '}' ? readExpression(scanner) : undefined;
  if (key) scanner.expect('=>', '"=>" between the key and the value');
  const value = readExpression(scanner);
  const groups = key !== undefined && scanner.accept('...');
  const condition = scanner.atKeyword('if') && scanner.accept('name') ? readExpression(scanner) : undefined;
  const keyed = !key && (scanner.peek() === '=>' || scanner.peek() === '...');
  close(scanner, outer, closer, keyed ? '"]" (to build an object, write the "for" in braces)' : `"${closer}"`);
  return { kind: 'for', range: scanner.range(start), ...loop, key, value, condition, groups };
}

export const GRAMMAR: Grammar = { readExpression, readLoop };
