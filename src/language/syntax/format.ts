// Lays a file out with the same bytes as `terraform fmt`. Line breaks stay where they are.
import { sourceFile, type SourceFile } from './diagnostics';
import { modernize } from './format-rewrites';
import { depthOf, lexemesOf, type Lexeme, type LexemeKind } from './format-tokens';
import { countGraphemes } from './graphemes';
import { parseBody, parseFile } from './parse';

const kinds = (names: string): ReadonlySet<string | undefined> => new Set(names.split(' '));

const NO_SPACE_BEFORE = kinds('newline . , ...');
const TEMPLATE_INSIDE_AFTER = kinds('text quote heredoc');
const TEMPLATE_INSIDE_BEFORE = kinds('text unquote');
const INDEXABLE = kinds('name number ) ] } ~}');
const BEFORE_AN_OPERAND = kinds('( { [ = : , ? + * / % - == != > >= < <= && || !');
const TIGHT_PAIRS = kinds('name( name:: ::name {} ~}${');

/** `earlier` comes before `left`, and tells a keyword from a name and a sign from a subtraction. */
function areSpaced(earlier: LexemeKind | undefined, left: Lexeme, right: Lexeme): boolean {
  const [first, second] = [left.kind, right.kind];
  if (first === '.' || NO_SPACE_BEFORE.has(second) || TIGHT_PAIRS.has(first + second)) return false;
  if (first === ',') return true;
  if (TEMPLATE_INSIDE_AFTER.has(first) || TEMPLATE_INSIDE_BEFORE.has(second)) return false;
  if (left.text === 'in' && earlier === 'name') return true;
  if (first === '!' || (second === '[' && INDEXABLE.has(first))) return false;
  if (first === '-') return earlier !== undefined && !BEFORE_AN_OPERAND.has(earlier);
  if (first === '{' || second === '}' || first + second === '${{' || first + second === '}~}') return true;
  return depthOf([left]) <= 0 && depthOf([right]) >= 0;
}

const spaced = (lexemes: readonly Lexeme[]): string =>
  lexemes
    .map((each, at) => (at > 0 && areSpaced(lexemes[at - 2]?.kind, lexemes[at - 1]!, each) ? ' ' : '') + each.text)
    .join('');

function linesOf(lexemes: readonly Lexeme[]): Lexeme[][] {
  const lines: Lexeme[][] = [[]];
  for (const lexeme of lexemes) {
    lines.at(-1)!.push(lexeme);
    if (lexeme.kind === 'newline' || (lexeme.kind === 'comment' && lexeme.text.endsWith('\n'))) lines.push([]);
  }
  return lines;
}

/** A line as three cells, of which the last two line up with those of its neighbours. */
interface Row {
  text: string;
  readonly assignment: string;
  readonly comment: string;
}

function rowsOf(lines: readonly Lexeme[][]): Row[] {
  // One indent for each line that left brackets open, however many: this is the depth before each of those lines.
  const indents: number[] = [];
  let depth = 0;
  return lines.map((line) => {
    const comment = line.length > 1 && line.at(-1)!.kind === 'comment' ? line.pop()!.text : '';
    const equals = line.findIndex(({ kind }, at) => kind === '=' && at > 0);
    const assignment = equals > 0 && depthOf(line.slice(equals)) === 0 ? line.splice(equals) : [];
    const heredoc = line.findIndex(({ kind }) => kind === 'heredoc');
    const change = depthOf(heredoc < 0 ? line : line.slice(0, heredoc));
    while (indents.length > 0 && indents.at(-1)! >= depth + change) indents.pop();
    const indent = line[0] && line[0].kind !== 'newline' ? '  '.repeat(indents.length) : '';
    if (change > 0) indents.push(depth);
    depth = Math.max(0, depth + change);
    return { text: indent + spaced(line), assignment: spaced(assignment), comment };
  });
}

function appendAligned(rows: readonly Row[], cell: 'assignment' | 'comment'): void {
  const runs: Row[][] = [[]];
  for (const row of rows) {
    if (row[cell]) runs.at(-1)!.push(row);
    else runs.push([]);
  }
  for (const run of runs) {
    const widths = run.map(({ text }) => countGraphemes(text));
    const widest = widths.reduce((a, b) => Math.max(a, b), 0);
    for (const [at, row] of run.entries()) row.text += ' '.repeat(widest - widths[at]! + 1) + row[cell];
  }
}

function layOut(lexemes: readonly Lexeme[]): string {
  const rows = rowsOf(linesOf(lexemes.slice(0, -1)));
  appendAligned(rows, 'assignment');
  appendAligned(rows, 'comment');
  return rows.map(({ text }) => text).join('') + lexemes.at(-1)!.text;
}

/** Throws a DiagnosticError if the file has a syntax error. */
export function formatSource(file: SourceFile): string {
  const body = parseBody(file);
  const lexemes = lexemesOf(file);
  const text = layOut(modernize(lexemes, body));
  // Terraform's rewrites break a few rare expressions of several lines. Such a file is only laid out.
  return text === file.text || !parseFile(sourceFile('', text)).diagnostics[0] ? text : layOut(lexemes);
}
