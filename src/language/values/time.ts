// Durations and times, spelt as Go spells them.

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;

const NANOSECONDS = { ns: 1, us: 1e3, ms: 1e6, s: 1e9, m: 60e9, h: 3600e9 };
const TERM = /^(?=\.?\d)(\d*)(?:\.(\d*))?([num]?s|m|h)$/;

/** Nothing unless the text is a duration, such as `-1h30m`. */
export function nanosecondsIn(text: string): bigint | undefined {
  const terms = text.replace(/^[+-]/, '').replace(/[µμ]/g, 'u');
  let total = 0n;
  for (const term of terms === '0' ? [] : terms.split(/(?<=[a-z])(?=[\d.])/)) {
    const [, whole = '', fraction = '', unit] = TERM.exec(term) ?? [];
    if (!unit) return undefined;
    total += (BigInt(whole + fraction) * BigInt(NANOSECONDS[unit as 's'])) / 10n ** BigInt(fraction.length);
  }
  return text.startsWith('-') ? -total : total;
}

/** NaN unless the text is a duration. */
export const millisecondsIn = (text: string): number => Number(nanosecondsIn(text)) / NANOSECONDS.ms;

/** For a field's `check`. Empty text passes, since modules use it for "none". */
export const durationFault = (text: string): string | undefined =>
  !text || millisecondsIn(text) >= 0 ? undefined : 'must be a duration such as "30s", "10m" or "1h30m"';

/** RFC 3339: UTC, in whole seconds. */
export function timestamp<Given extends Date | undefined>(date: Given): string | Exclude<Given, Date> {
  return date?.toISOString().replace(/\.\d+Z$/, 'Z') as string | Exclude<Given, Date>;
}
