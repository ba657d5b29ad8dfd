import { nanosecondsIn, timestamp } from '../values/time';
import { NUMBER, STRING } from '../values/types';
import { unknownValue } from '../values/value';
import { atApply, define, refuse, type Family, type Parameter } from './define';
import { string } from './parameters';

interface Time {
  /** Nanoseconds since 1970. */
  readonly instant: bigint;
  /** Minutes east of UTC. */
  readonly offset: number;
}

const SECOND = 1_000_000_000n;
const MINUTE = 60n * SECOND;

const MONTHS = 'January February March April May June July August September October November December'.split(' ');
const DAYS = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');
const RFC_3339 = /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.(\d+))?(?:Z|([+-])([01]\d|2[0-3]):([0-5]\d))$/;

function parseTime(text: string, index: number): Time {
  const [, clock = '', fraction = '', sign, hours = 0, minutes = 0] = RFC_3339.exec(text) ?? [];
  const date = new Date(`${clock}Z`);
  // Date rolls 30 February over into March, so the text must survive the round trip.
  if (Number.isNaN(date.getTime()) || !date.toISOString().startsWith(clock)) {
    refuse(`${JSON.stringify(text)} is not an RFC 3339 time such as 2006-01-02T15:04:05Z`, index);
  }
  const offset = (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
  return { instant: BigInt(date.getTime() / 1000 - offset * 60) * SECOND + nanosecondsIn(`0.${fraction}s`)!, offset };
}

function parseDuration(text: string): bigint {
  const total =
    nanosecondsIn(text) ?? refuse(`${JSON.stringify(text)} is not a duration such as 1h30m (units: h m s ms us ns)`, 1);
  return BigInt.asIntN(64, total) === total ? total : refuse('a duration may be at most 292 years', 1);
}

const padded = (number: number, digits = 2): string => String(number).padStart(digits, '0');

/** What each sequence of letters in a format stands for. */
function fieldsOf({ instant, offset }: Time): Record<string, string | number> {
  const local = instant + BigInt(offset) * MINUTE;
  const date = new Date(Number(local / SECOND - (local % SECOND < 0n ? 1n : 0n)) * 1000);
  const [year, month, hour] = [date.getUTCFullYear(), date.getUTCMonth(), date.getUTCHours()];
  const zone = `${offset < 0 ? '-' : '+'}${padded(Math.trunc(Math.abs(offset) / 60))}:${padded(Math.abs(offset) % 60)}`;
  const [monthName, dayName] = [MONTHS[month]!, DAYS[date.getUTCDay()]!];
  const numbers = {
    M: month + 1,
    D: date.getUTCDate(),
    h: hour,
    H: hour % 12 || 12,
    m: date.getUTCMinutes(),
    s: date.getUTCSeconds(),
  };
  return {
    ...numbers,
    ...Object.fromEntries(Object.entries(numbers).map(([letter, number]) => [letter + letter, padded(number)])),
    YYYY: padded(year, 4),
    YY: padded(year % 100),
    MMMM: monthName,
    MMM: monthName.slice(0, 3),
    EEEE: dayName,
    EEE: dayName.slice(0, 3),
    AA: hour < 12 ? 'AM' : 'PM',
    aa: hour < 12 ? 'am' : 'pm',
    ZZZZZ: zone,
    ZZZZ: zone.replace(':', ''),
    ZZZ: offset === 0 ? 'UTC' : zone.replace(':', ''),
    Z: offset === 0 ? 'Z' : zone,
  };
}

function formatTime(format: string, time: Time): string {
  const fields = fieldsOf(time);
  return format.replace(/''|'((?:[^']|'')*)('?)|([a-zA-Z])\3*/g, (token, quoted?: string, closing?: string) => {
    if (token === "''") return "'";
    if (quoted !== undefined) return closing ? quoted.replaceAll("''", "'") : refuse("a ' is never closed", 0);
    return String(fields[token] ?? refuse(`"${token}" is no part of a date; write literal letters as '${token}'`, 0));
  });
}

const time: Parameter<Time> = { ...string, read: (value, index) => parseTime(string.read(value, index), index) };

export const timeFunctions: Family = {
  formatdate: define([string, time], STRING, formatTime),
  plantimestamp: define(
    [],
    STRING,
    (host) => host.planTime ?? unknownValue(STRING, { name: 'plantimestamp()', fresh: false }),
  ),
  timeadd: define([time, string], STRING, ({ instant, offset }, duration) =>
    formatTime("YYYY-MM-DD'T'hh:mm:ssZ", { instant: instant + parseDuration(duration), offset }),
  ),
  timecmp: define([time, time], NUMBER, (a, b) => Math.sign(Number(a.instant - b.instant))),
  timestamp: define([], STRING, (host) => atApply('timestamp', host, () => timestamp(new Date()))),
};
