import type { Numeric } from './big-float';
import { compareNumbers, formatNumber, toDouble } from './number';
import { compareText } from './order';
/** As much of a value as its place in a set depends on. */
type Element =
  | { readonly kind: 'unknown' | 'null' }
  | { readonly kind: 'bool'; readonly value: boolean }
  | { readonly kind: 'number'; readonly value: Numeric }
  | { readonly kind: 'string'; readonly value: string }
  | { readonly kind: 'list' | 'set' | 'tuple'; readonly items: readonly Element[] }
  | { readonly kind: 'map' | 'object'; readonly entries: ReadonlyMap<string, Element> };

const ESCAPES = new Map([...'\x07\b\f\n\r\t\v"\\'].map((character, at) => [character, `\\${'abfnrtv"\\'[at]}`]));

function escape(character: string): string {
  const code = character.codePointAt(0)!;
  const [letter, width] = code < 0x80 ? ['x', 2] : code < 0x10000 ? ['u', 4] : ['U', 8];
  return ESCAPES.get(character) ?? `\\${letter}${code.toString(16).padStart(width, '0')}`;
}

/** As Go's %q writes it. */
function quote(text: string): string {
  return `"${/^[ !#-[\]-~]*$/.test(text) ? text : text.replace(/["\\]|(?! )[\p{C}\p{Z}]/gu, escape)}"`;
}

/** As Go's %.10g writes it. */
function tenDigits(n: Numeric): string {
  const double = toDouble(n);
  if (double === 0 || !Number.isFinite(double)) return formatNumber(n);
  const [digits, power] = double.toExponential(9).split('e').map(Number) as [number, number];
  if (power >= -4 && power < 10) return String(Number(double.toPrecision(10)));
  return `${digits}e${power < 0 ? '-' : '+'}${String(Math.abs(power)).padStart(2, '0')}`;
}

/** The text by which Terraform orders the elements of a set that are not primitive. */
function hashText(value: Element, writeNumber: (n: Numeric) => string): string {
  const member = (child: Element): string => `${hashText(child, writeNumber)};`;
  switch (value.kind) {
    case 'unknown':
      return '?';
    case 'null':
      return '~';
    case 'bool':
      return value.value ? 'T' : 'F';
    case 'number':
      return writeNumber(value.value);
    case 'string':
      return quote(value.value);
    case 'list':
    case 'set':
      return `[${value.items.map(member).join('')}]`;
    case 'tuple':
      return `<${value.items.map(member).join('')}>`;
    case 'map':
      return `{${Array.from(value.entries, ([key, child]) => `${quote(key)}:${member(child)}`).join('')}}`;
    case 'object':
      return `<${Array.from(value.entries.values(), member).join('')}>`;
  }
}

const rankOf = (value: Element): number => (value.kind === 'null' ? 2 : value.kind === 'unknown' ? 1 : 0);

/** The values must have one type. Two that hold unknowns may turn out to differ, so both stay. */
export function distinctInSetOrder<V extends Element>(values: readonly V[], isWhollyKnown: (value: V) => boolean): V[] {
  if (values.length < 2) return [...values];
  const seen = new Set<string>();
  const distinct: { value: V; key: string }[] = [];
  for (const value of values) {
    const identity = hashText(value, formatNumber);
    if (isWhollyKnown(value) && seen.has(identity)) continue;
    seen.add(identity);
    distinct.push({ value, key: value.kind === 'string' ? value.value : hashText(value, tenDigits) });
  }
  distinct.sort(({ value: a, key: first }, { value: b, key: second }) =>
    a.kind === 'number' && b.kind === 'number'
      ? compareNumbers(a.value, b.value)
      : rankOf(a) - rankOf(b) || compareText(first, second),
  );
  return distinct.map(({ value }) => value);
}
