import { rounded, roundedQuotient, shortestDecimal, type BigFloat, type Numeric } from './big-float';
import { ValueError } from './error';

const MAX_DECIMAL_EXPONENT = 20_000;

/** Undefined for text that is no number, or one too large or too small to work with. */
export function parseNumber(text: string): Numeric | undefined {
  if (/^[+-]?\d{1,15}$/.test(text)) return Number(text);
  if (/^[+-]?[Ii]nf$/.test(text)) return text[0] === '-' ? -Infinity : Infinity;
  const [, sign, whole = '', fraction = '', base, power = 0] =
    /^([+-]?)(\d*)(?:\.(\d*))?(?:([eEpP])([+-]?\d+))?$/.exec(text) ?? [];
  const digits = whole + fraction;
  if (!digits || digits.length + Math.abs(Number(power)) > MAX_DECIMAL_EXPONENT) return undefined;
  const mantissa = BigInt(sign + digits);
  if (mantissa === 0n) return sign === '-' ? -0 : 0;
  const twos = Number(power) - fraction.length;
  const fives = base === 'p' || base === 'P' ? -fraction.length : twos;
  const factor = 5n ** BigInt(Math.abs(fives));
  return fives < 0 ? roundedQuotient(mantissa, factor, twos) : rounded(mantissa * factor, twos);
}

/** The shortest plain decimal that reads back as the same number. */
export function formatNumber(n: Numeric): string {
  if (typeof n !== 'number') return shortestDecimal(n);
  if (isInfinite(n)) return n > 0 ? '+Inf' : '-Inf';
  return Object.is(n, -0) ? '-0' : String(n);
}

/** Goes through the shortest decimal text, so that 0.1 gives the number that the literal gives. */
export function fromDouble(double: number): Numeric {
  if (Number.isNaN(double)) throw new ValueError('the result is not a number');
  return Number.isSafeInteger(double) || isInfinite(double) ? double : parseNumber(String(double))!;
}

/** For the result of a calculation: a whole number keeps its exact value, as the size of a network must. */
export function fromCalculated(double: number): Numeric {
  const exact = Number.isInteger(double) ? fromBigInt(BigInt(double)) : 0;
  return typeof exact === 'number' ? fromDouble(double) : { ...exact, isDouble: true };
}

export const isDouble = (n: Numeric): boolean => typeof n !== 'number' && n.isDouble === true;

export const toDouble = (n: Numeric): number =>
  typeof n === 'number' ? n : Number(n.isDouble ? toBigInt(n) : formatNumber(n));

export const fromBigInt = (whole: bigint): Numeric => rounded(whole, 0);

/** Rounds towards zero. */
export function toBigInt(n: Numeric): bigint {
  const [numerator, denominator] = toRatio(n);
  return numerator / denominator;
}

export const isInfinite = (n: Numeric): boolean => n === Infinity || n === -Infinity;

export const isInteger = (n: Numeric): boolean => (typeof n === 'number' ? !isInfinite(n) : n.exponent >= 0);

function partsOf(n: Numeric): BigFloat {
  if (isInfinite(n)) throw new ValueError('a finite number is required');
  return typeof n === 'number' ? { mantissa: BigInt(n), exponent: 0 } : n;
}

/** The exact numerator and the positive denominator. */
export function toRatio(n: Numeric): [bigint, bigint] {
  const { mantissa, exponent } = partsOf(n);
  return exponent < 0 ? [mantissa, 1n << BigInt(-exponent)] : [mantissa << BigInt(exponent), 1n];
}

/** Both mantissas at one exponent, and that exponent. */
function aligned(a: Numeric, b: Numeric): [bigint, bigint, number] {
  const [x, y] = [partsOf(a), partsOf(b)];
  const exponent = Math.min(x.exponent, y.exponent);
  return [x.mantissa << BigInt(x.exponent - exponent), y.mantissa << BigInt(y.exponent - exponent), exponent];
}

/** Against a zero or an infinity only the sign of a number counts, and doubles have the same rules for those. */
const coarse = (n: Numeric): number => (typeof n === 'number' ? n : n.mantissa < 0n ? -1 : 1);

const isExtreme = (n: Numeric): boolean => n === 0 || isInfinite(n);

export function compareNumbers(a: Numeric, b: Numeric): number {
  const plain = (typeof a === 'number' && typeof b === 'number') || isInfinite(a) || isInfinite(b);
  const [x, y] = plain ? [coarse(a), coarse(b)] : aligned(a, b);
  return x < y ? -1 : x > y ? 1 : 0;
}

/** Whether they are written alike, and so are the same in a state and to a provider. */
export const sameNumber = (a: Numeric, b: Numeric): boolean =>
  isDouble(a) || isDouble(b) ? formatNumber(a) === formatNumber(b) : compareNumbers(a, b) === 0;

function defined(result: number, fault: string): number {
  if (Number.isNaN(result)) throw new ValueError(fault);
  return result;
}

export function add(a: Numeric, b: Numeric): Numeric {
  if (typeof a === 'number' && typeof b === 'number' && Number.isSafeInteger(a + b)) return a + b;
  if (isInfinite(a) || isInfinite(b)) return defined(coarse(a) + coarse(b), 'opposite infinities have no sum');
  const [x, y, exponent] = aligned(a, b);
  return rounded(x + y, exponent);
}

export const negate = (n: Numeric): Numeric => (typeof n === 'number' ? -n : { ...n, mantissa: -n.mantissa });

export const subtract = (a: Numeric, b: Numeric): Numeric => add(a, negate(b));

export function multiply(a: Numeric, b: Numeric): Numeric {
  if (typeof a === 'number' && typeof b === 'number' && Number.isSafeInteger(a * b)) return a * b;
  if (isExtreme(a) || isExtreme(b)) return defined(coarse(a) * coarse(b), 'zero cannot be multiplied by infinity');
  const [x, y] = [partsOf(a), partsOf(b)];
  return rounded(x.mantissa * y.mantissa, x.exponent + y.exponent);
}

export function divide(a: Numeric, b: Numeric): Numeric {
  if (isExtreme(a) || isExtreme(b)) {
    return defined(coarse(a) / coarse(b), 'zero cannot be divided by zero, nor infinity by infinity');
  }
  if (typeof a === 'number' && typeof b === 'number' && a % b === 0) return a / b;
  const [x, y] = [partsOf(a), partsOf(b)];
  return roundedQuotient(x.mantissa, y.mantissa, x.exponent - y.exponent);
}

/** The result has the sign of `a`. A divisor of zero gives `a`, as in Terraform. */
export function modulo(a: Numeric, b: Numeric): Numeric {
  if (b === 0) return a;
  if (isInfinite(a) || isInfinite(b)) throw new ValueError('a remainder needs finite numbers');
  if (typeof a === 'number' && typeof b === 'number' && a !== 0) return (a % b) + 0;
  return subtract(a, multiply(b, fromBigInt(toBigInt(divide(a, b)))));
}

export function floor(n: Numeric): Numeric {
  if (typeof n === 'number') return n + 0;
  return n.exponent >= 0 ? n : fromBigInt(n.mantissa >> BigInt(-n.exponent));
}

export const ceil = (n: Numeric): Numeric => (isDouble(n) ? n : subtract(0, floor(negate(n))));
