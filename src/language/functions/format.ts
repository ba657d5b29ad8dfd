import { countGraphemes, graphemes } from '../syntax/graphemes';
import { convert } from '../values/convert';
import { ValueError } from '../values/error';
import { BOOL, NUMBER, STRING, listOf } from '../values/types';
import {
  isSequence,
  isWhollyKnown,
  listValue,
  mayBeSequence,
  stringValue,
  unknownFrom,
  type StringValue,
  type Value,
} from '../values/value';
import { ArgumentError, define, refuse, type Family } from './define';
import { encodable, encodeJson } from './documents';
import { hasKnownLength } from './elements';
import { formatFloat, formatInteger, shortestForm, type Verb } from './format-number';
import { bigInteger, number, orUnknown, repeated, string } from './parameters';

const VERB = /%(?:%|([-+# 0]*)([1-9]\d*)?(?:\.(\d*))?(?:\[([1-9]\d*)\])?([a-zA-Z])|)/g;
const WIDEST = 1_000_000;

function pad(text: string, { flags, width }: Verb): string {
  const fill = (flags.includes('0') ? '0' : ' ').repeat(width && Math.max(0, width - countGraphemes(text)));
  return flags.includes('-') ? text + fill : fill + text;
}

const textOf = (value: Value): string => (convert(value, STRING) as StringValue).value;

function formatValue(value: Value, verb: Verb, index: number): string {
  const { letter, flags, precision } = verb;
  if (letter === 'v') {
    if (!flags.includes('#') && value.kind === 'string') return pad(value.value, verb);
    return pad(!flags.includes('#') && value.kind === 'number' ? shortestForm(value.value) : encodeJson(value), verb);
  }
  if (value.kind === 'null') refuse(`%${letter} cannot format null`, index);
  if (letter === 't') return textOf(convert(value, BOOL));
  if ('bdoxX'.includes(letter)) return formatInteger(bigInteger.read(convert(value, NUMBER), index), verb);
  if ('eEfgG'.includes(letter)) return formatFloat(number.read(convert(value, NUMBER), index), verb);
  if (letter !== 's' && letter !== 'q') refuse(`there is no verb %${letter}`, 0);
  const text = precision ? graphemes(textOf(value)).slice(0, precision).join('') : textOf(value);
  return pad(letter === 'q' ? encodeJson(stringValue(text)) : text, verb);
}

function format(template: string, values: readonly Value[]): string {
  let [position, highest] = [0, 0];
  const result = template.replace(
    VERB,
    (token, flags: string, width?: string, precision?: string, chosen?: string, letter?: string) => {
      if (token === '%%') return '%';
      if (!letter) refuse('a % must start a verb, such as %s; write %% for the sign itself', 0);
      position = chosen ? Number(chosen) : position + 1;
      highest = Math.max(highest, position);
      const value =
        values[position - 1] ?? refuse(`${token} needs value ${position}, but there are ${values.length}`, 0);
      const verb = {
        letter,
        flags,
        width: Number(width ?? 0),
        precision: precision === undefined ? undefined : Number(precision),
      };
      if (Math.max(verb.width, verb.precision ?? 0) > WIDEST)
        refuse(`a width or precision may be at most ${WIDEST}`, 0);
      try {
        return formatValue(value, verb, position);
      } catch (thrown) {
        throw thrown instanceof ValueError ? new ArgumentError(`for ${token}, ${thrown.message}`, position) : thrown;
      }
    },
  );
  return highest < values.length ? refuse('the format has no verb for this value', highest + 1) : result;
}

function formatList(template: string, values: Value[]): Value {
  if (values.some((value) => mayBeSequence(value) && !hasKnownLength(value)))
    return unknownFrom(listOf(STRING), values);
  const length = values.find(isSequence)?.items.length ?? 1;
  const uneven = values.findIndex((value) => isSequence(value) && value.items.length !== length);
  if (uneven >= 0) refuse(`all lists must have the same length, and the first has ${length}`, uneven + 1);
  const lines = Array.from({ length }, (_, at) => {
    const row = values.map((value) => (isSequence(value) ? value.items[at]! : value));
    return row.every(isWhollyKnown) ? stringValue(format(template, row)) : unknownFrom(STRING, row);
  });
  return listValue(STRING, lines);
}

export const formatFunctions: Family = {
  format: define([string, repeated(encodable)], STRING, format),
  formatlist: define([string, repeated(orUnknown(encodable))], listOf(STRING), formatList),
};
