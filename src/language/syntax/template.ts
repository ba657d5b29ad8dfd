import { fail } from './diagnostics';
import { compact, endOfName, type Scanner } from './scanner';
import { type Grammar, leadingSpaces, type Piece, readPieces } from './template-pieces';
import type { Expression } from './tree';

export function readQuoted(scanner: Scanner, grammar: Grammar): Expression {
  const { text, start, end } = scanner;
  const stop = endOfPlainText(text, end);
  if (text[stop] !== '"') return assemble(scanner, start, readPieces(scanner, grammar, end, 'quoted'));
  scanner.resumeAt(stop + 1);
  return { kind: 'string', range: scanner.range(start), value: text.slice(end, stop) };
}

/** Most strings hold neither an escape nor a template, and need no pieces. */
function endOfPlainText(text: string, start: number): number {
  for (let at = start; ; at++) {
    const next = text[at];
    if (next === '"' || next === '\\' || next === '{' || next === '\n' || next === undefined) return at;
  }
}

/** Reads all of the scanner's text as a template. */
export const readWholeTemplate = (scanner: Scanner, grammar: Grammar): Expression =>
  assemble(scanner, 0, readPieces(scanner, grammar, 0, 'whole'));

export function readHeredoc(scanner: Scanner, grammar: Grammar): Expression {
  const { text, start, end } = scanner;
  const indented = text[end] === '-';
  const markerStart = indented ? end + 1 : end;
  const markerEnd = endOfName(text, markerStart);
  const lineEnd = text[markerEnd] === '\r' ? markerEnd + 1 : markerEnd;
  if (markerEnd === markerStart || text[lineEnd] !== '\n') {
    const detail = 'A heredoc starts with a marker, such as <<EOT, and nothing may follow that on its line.';
    fail('Invalid heredoc', detail, scanner.range(start, markerEnd));
  }
  const pieces = readPieces(scanner, grammar, lineEnd + 1, { marker: text.slice(markerStart, markerEnd) });
  if (indented) removeIndent(pieces);
  return assemble(scanner, start, pieces);
}

/** Blank lines neither count nor change. */
function removeIndent(pieces: readonly Piece[]): void {
  const lines: { value: string }[] = [];
  let indent = Infinity;
  let startsLine = true;
  for (const piece of pieces) {
    const endsLine = piece.kind === 'text' && piece.value.endsWith('\n');
    if (startsLine) {
      if (piece.kind !== 'text') return;
      const spaces = leadingSpaces(piece.value);
      if (!endsLine || spaces < piece.value.length) {
        indent = Math.min(indent, spaces);
        lines.push(piece);
      }
    }
    startsLine = endsLine;
  }
  for (const line of lines) line.value = line.value.slice(indent);
}

function assemble(scanner: Scanner, start: number, pieces: Piece[]): Expression {
  const range = scanner.range(start);
  const only = pieces.length === 1 ? pieces[0] : undefined;
  if (only?.kind === 'text') return { kind: 'string', range, value: only.value };
  if (only?.kind === 'interpolation') return { kind: 'group', range, inner: only.expression };
  const pending = pieces.reverse();
  const parts = takeParts(scanner, pending);
  const stray = pending.pop();
  if (stray) {
    const detail = `This "${stray.kind}" belongs to no open "${stray.kind === 'endfor' ? 'for' : 'if'}". Remove it, or add one.`;
    fail('Unbalanced template', detail, scanner.range(stray.start, stray.end));
  }
  const first = parts[0];
  if (!first) return { kind: 'string', range, value: '' };
  if (parts.length === 1 && first.kind === 'string') return { kind: 'string', range, value: first.value };
  return { kind: 'template', range, parts: compact(parts) };
}

/** Takes pieces off the end of `pending`, up to a directive that closes something. */
function takeParts(scanner: Scanner, pending: Piece[]): Expression[] {
  const parts: Expression[] = [];
  for (let piece = pending.pop(); piece; piece = pending.pop()) {
    if (piece.kind === 'text') {
      let { value, end } = piece;
      for (let next = pending.at(-1); next?.kind === 'text'; pending.pop(), next = pending.at(-1)) {
        value += next.value;
        end = next.end;
      }
      parts.push({ kind: 'string', range: scanner.range(piece.start, end), value });
    } else if (piece.kind === 'interpolation') parts.push(piece.expression);
    else if (piece.kind === 'if' || piece.kind === 'for') parts.push(takeDirective(scanner, piece, pending));
    else {
      pending.push(piece);
      break;
    }
  }
  return parts;
}

function takeDirective(scanner: Scanner, opener: Piece & { kind: 'if' | 'for' }, pending: Piece[]): Expression {
  const openerRange = scanner.range(opener.start, opener.end);
  const takeBody = (): Expression => ({ kind: 'template', range: openerRange, parts: takeParts(scanner, pending) });
  const outer = scanner.enter();
  const body = takeBody();
  const otherwise = opener.kind === 'if' && pending.at(-1)?.kind === 'else' && pending.pop() ? takeBody() : undefined;
  scanner.leave(outer);
  const closer = pending.pop();
  if (closer?.kind !== `end${opener.kind}`) {
    fail('Unbalanced template', `This "${opener.kind}" must be closed with %{ end${opener.kind} }.`, openerRange);
  }
  const range = scanner.range(opener.start, closer.end);
  if (opener.kind === 'for') return { kind: 'templateFor', range, ...opener.loop, body };
  const whenFalse = otherwise ?? { kind: 'string', range, value: '' };
  return { kind: 'conditional', range, condition: opener.expression, whenTrue: body, whenFalse };
}
