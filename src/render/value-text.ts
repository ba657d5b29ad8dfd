// A value as the language would write it, for outputs and the console.
import { HIDDEN } from '../engine/secrets/net';
import { stringLiteral } from '../language/syntax/literal';
import { formatNumber } from '../language/values/number';
import { isMapping, isSequence, type Value } from '../language/values/value';
import { harmless } from './look';

/** A value that fits on one line. Nothing for a collection. It cannot print a marked value. */
export function scalarText(value: Value): string | undefined {
  if (value.marks) return HIDDEN;
  switch (value.kind) {
    case 'null':
      return 'null';
    case 'unknown':
      return '(known after apply)';
    case 'string':
      return stringLiteral(value.value);
    case 'number':
      return formatNumber(value.value);
    case 'bool':
      return String(value.value);
    default:
      return undefined;
  }
}

const WRAPPERS: Readonly<Record<string, string>> = { list: 'tolist', set: 'toset', map: 'tomap' };

export function valueText(value: Value, indent = ''): string {
  if (value.kind === 'string' && !value.marks && !indent && value.value.includes('\n')) {
    return `<<EOT\n${harmless(value.value)}\nEOT`;
  }
  const scalar = scalarText(value);
  if (scalar !== undefined) return scalar;
  const inner = `${indent}  `;
  const lines = isMapping(value)
    ? Array.from(value.entries, ([key, part]) => `${inner}${stringLiteral(key)} = ${valueText(part, inner)}\n`)
    : (isSequence(value) ? value.items : []).map((item) => `${inner}${valueText(item, inner)},\n`);
  const [open, close] = isMapping(value) ? '{}' : '[]';
  const text = lines.length > 0 ? `${open}\n${lines.join('')}${indent}${close}` : `${open}${close}`;
  return WRAPPERS[value.kind] ? `${WRAPPERS[value.kind]}(${text})` : text;
}

export function renderOutputs(outputs: ReadonlyMap<string, Value>): string {
  const line = ([name, value]: [string, Value]): string =>
    `${name} = ${value.marks ? '<sensitive>' : valueText(value)}\n`;
  return [...outputs].map(line).join('');
}
