import { ValueError } from './error';

const PRECISION = 512;
const DOUBLE_PRECISION = 53;
/** About 39,000 decimal digits on either side of the point. */
const MAX_EXPONENT = 2 ** 17;

/** mantissa × 2^exponent. The mantissa is odd and fits in 512 bits, so that each number has one form. */
export interface BigFloat {
  readonly mantissa: bigint;
  readonly exponent: number;
  /** It came from a function that works in doubles. Sums use all its digits, and its text has only a double's. */
  readonly isDouble?: true;
}

/** A JavaScript number for safe integers, -0 and the infinities, and a BigFloat for all others. */
export type Numeric = number | BigFloat;

const magnitudeOf = (n: bigint): bigint => (n < 0n ? -n : n);

function bitLength(magnitude: bigint): number {
  const hex = magnitude.toString(16);
  return hex.length * 4 + 28 - Math.clz32(parseInt(hex[0]!, 16));
}

/** The number nearest to mantissa × 2^exponent. A tie goes to the even one. */
export function rounded(mantissa: bigint, exponent: number): Numeric {
  if (mantissa === 0n) return 0;
  let magnitude = magnitudeOf(mantissa);
  const excess = Math.max(0, bitLength(magnitude) - PRECISION);
  if (excess > 0) {
    const dropped = BigInt.asUintN(excess, magnitude);
    const half = 1n << BigInt(excess - 1);
    magnitude >>= BigInt(excess);
    if (dropped > half || (dropped === half && magnitude & 1n)) magnitude++;
  }
  const zeros = bitLength(magnitude & -magnitude) - 1;
  const odd = (mantissa < 0n ? -magnitude : magnitude) >> BigInt(zeros);
  const scale = exponent + excess + zeros;
  if (Math.abs(scale) > MAX_EXPONENT) throw new ValueError('the number is too large or too small to work with');
  const double = Number(odd) * 2 ** scale;
  return scale >= 0 && Number.isSafeInteger(double) ? double : { mantissa: odd, exponent: scale };
}

/** The number nearest to dividend / divisor × 2^exponent. */
export function roundedQuotient(dividend: bigint, divisor: bigint, exponent: number): Numeric {
  const shift = PRECISION + 2 + bitLength(magnitudeOf(divisor));
  const scaled = dividend << BigInt(shift);
  const quotient = scaled / divisor;
  // One more bit records a remainder, so that a near tie is not taken for a tie.
  const remainder = scaled % divisor === 0n ? 0n : quotient < 0n ? -1n : 1n;
  return rounded(quotient * 2n + remainder, exponent - shift - 1);
}

/** The fewest decimal digits that tell the number from its neighbours, with no exponent. */
export function shortestDecimal({ mantissa, exponent, isDouble }: BigFloat): string {
  const magnitude = magnitudeOf(mantissa);
  const shift = (isDouble ? DOUBLE_PRECISION : PRECISION) + 1 - bitLength(magnitude);
  const halfSteps = magnitude << BigInt(shift);
  const scale = exponent - shift;
  const halfStep = scale < 0 ? 5n ** BigInt(-scale) : 1n << BigInt(scale);
  const [lower, exact, upper] = [-1n, 0n, 1n].map((side) => String((halfSteps + side) * halfStep));
  const digits = digitsBetween(lower!, exact!, upper!, (halfSteps & 2n) === 0n);
  const places = Math.max(0, -scale);
  const padded = digits.padStart(places + 1, '0');
  const point = padded.length - places;
  const fraction = withoutTrailingZeros(padded.slice(point));
  return `${mantissa < 0n ? '-' : ''}${padded.slice(0, point)}${fraction && '.'}${fraction}`;
}

function withoutTrailingZeros(digits: string): string {
  let end = digits.length;
  while (digits[end - 1] === '0') end--;
  return digits.slice(0, end);
}

/** Rounds `exact` at the first digit where the result stays within the bounds, and fills up with zeros. */
function digitsBetween(lower: string, exact: string, upper: string, inclusive: boolean): string {
  const [low, digits, high] = [withoutTrailingZeros(lower), withoutTrailingZeros(exact), withoutTrailingZeros(upper)];
  for (let kept = 1; kept < digits.length; kept++) {
    const [below, digit, above] = [Number(low[kept - 1] ?? 0), Number(digits[kept - 1]), Number(high[kept - 1] ?? 0)];
    const mayFall = below !== digit || (inclusive && kept === low.length);
    const mayRise = above !== digit && (inclusive || digit + 1 < above || kept < high.length);
    if (!mayFall && !mayRise) continue;
    const rest = digits.slice(kept);
    const nearerAbove = rest === '5' ? digit % 2 === 1 : rest > '5';
    const rises = mayRise && (!mayFall || nearerAbove);
    return String(BigInt(digits.slice(0, kept)) + (rises ? 1n : 0n)) + '0'.repeat(exact.length - kept);
  }
  return exact;
}
