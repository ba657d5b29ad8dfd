import type { Numeric } from '../values/big-float';
import { compareNumbers, formatNumber, isInfinite, toRatio } from '../values/number';

/** Such as `%-8.2f`. */
export interface Verb {
  readonly letter: string;
  readonly flags: string;
  readonly width: number;
  readonly precision: number | undefined;
}

/** A magnitude of 0.DIGITS times ten to the power of `point`. The digits start and end with no zero. */
interface Decimal {
  readonly digits: string;
  readonly point: number;
}

const BASES: Readonly<Record<string, readonly [number, string]>> = {
  b: [2, '0b'],
  o: [8, '0'],
  d: [10, ''],
  x: [16, '0x'],
};

function signed(negative: boolean, prefix: string, body: string, { flags, width }: Verb, zeroFills: boolean): string {
  const lead = (negative ? '-' : flags.includes('+') ? '+' : flags.includes(' ') ? ' ' : '') + prefix;
  if (flags.includes('-')) return (lead + body).padEnd(width);
  return zeroFills && flags.includes('0')
    ? lead + body.padStart(width - lead.length, '0')
    : (lead + body).padStart(width);
}

export function formatInteger(whole: bigint, verb: Verb): string {
  const { letter, flags, precision } = verb;
  if (whole === 0n && precision === 0) return '';
  const [base, prefix] = BASES[letter.toLowerCase()]!;
  const digits = (whole < 0n ? -whole : whole).toString(base).padStart(precision ?? 0, '0');
  const text = signed(whole < 0n, flags.includes('#') ? prefix : '', digits, verb, precision === undefined);
  return letter === 'X' ? text.toUpperCase() : text;
}

function decimalOf(whole: string, fractionDigits: number): Decimal {
  const significant = whole.replace(/^-?0*/, '');
  return { digits: significant.replace(/(?<!0)0+$/, ''), point: significant ? significant.length - fractionDigits : 1 };
}

function shortestDecimal(number: Numeric): Decimal {
  const [whole = '', fraction = ''] = formatNumber(number).split('.');
  return decimalOf(whole + fraction, fraction.length);
}

/** The denominator is a power of two, so the expansion ends. */
function exactDecimal(number: Numeric): Decimal {
  const [numerator, denominator] = toRatio(number);
  const places = denominator.toString(2).length - 1;
  return decimalOf(String(numerator * 5n ** BigInt(places)), places);
}

/** Keeps so many digits. A tie goes to the even one. */
function round({ digits, point }: Decimal, kept: number): Decimal {
  if (kept < 0) return decimalOf('0', 0);
  if (kept >= digits.length) return { digits, point };
  const [head, tail] = [BigInt(digits.slice(0, kept)), digits.slice(kept)];
  const up = tail === '5' ? head % 2n === 1n : tail > '5';
  return decimalOf(String(up ? head + 1n : head), kept - point);
}

const withFraction = (whole: string, fraction: string, places: number): string =>
  places > 0 ? `${whole}.${fraction.padEnd(places, '0')}` : whole;

function fixed({ digits, point }: Decimal, places: number): string {
  if (point <= 0) return withFraction('0', '0'.repeat(-point) + digits, places);
  return withFraction(digits.slice(0, point).padEnd(point, '0'), digits.slice(point), places);
}

function scientific({ digits, point }: Decimal, places: number): string {
  const exponent = String(Math.abs(point - 1)).padStart(2, '0');
  return `${withFraction(digits[0] ?? '0', digits.slice(1), places)}e${point < 1 ? '-' : '+'}${exponent}`;
}

function general(number: Numeric, precision: number | undefined): string {
  const limit = precision === undefined ? 6 : precision || 1;
  const decimal = precision === undefined ? shortestDecimal(number) : round(exactDecimal(number), limit);
  const { digits, point } = decimal;
  return point < -3 || point > limit ? scientific(decimal, digits.length - 1) : fixed(decimal, digits.length - point);
}

function magnitude(number: Numeric, { letter, precision }: Verb): string {
  if (letter === 'g' || letter === 'G') return general(number, precision);
  const [decimal, places] = [exactDecimal(number), precision ?? 6];
  return letter === 'f'
    ? fixed(round(decimal, decimal.point + places), places)
    : scientific(round(decimal, places + 1), places);
}

export function formatFloat(number: Numeric, verb: Verb): string {
  const negative = compareNumbers(number, 0) < 0;
  if (isInfinite(number))
    return signed(
      negative,
      '',
      'Inf',
      { ...verb, flags: verb.flags.includes(' ') ? verb.flags : `${verb.flags}+` },
      false,
    );
  const text = signed(negative, '', magnitude(number, verb), verb, true);
  return verb.letter === 'E' || verb.letter === 'G' ? text.toUpperCase() : text;
}

/** What `%v` prints. */
export const shortestForm = (number: Numeric): string =>
  formatFloat(number, { letter: 'g', flags: '', width: 0, precision: undefined });
