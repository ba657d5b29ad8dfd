import { fromJson, toJson } from '../values/json';
import { escapedAsInGo, parseJson, printJson } from '../values/json-text';
import { DYNAMIC, STRING, objectOf } from '../values/types';
import { isMapping, isSequence, listValue, normalizeText, objectValue, stringValue, type Value } from '../values/value';
import { define, refuse, type Family } from './define';
import { any, orNull, string, whollyKnown } from './parameters';
import { decodeYaml } from './yaml-decode';
import { encodeYaml } from './yaml-encode';

/** Not through a JavaScript object, which would put keys that look like numbers first. */
function jsonText(value: Value): string {
  if (value.kind === 'string') return JSON.stringify(value.value);
  if (isSequence(value)) return `[${value.items.map(jsonText).join()}]`;
  if (!isMapping(value)) return printJson(toJson(value));
  const members: string[] = [];
  value.entries.forEach((each, key) => members.push(`${JSON.stringify(key)}:${jsonText(each)}`));
  return `{${members.join()}}`;
}

export const encodeJson = (value: Value): string => escapedAsInGo(jsonText(value));

/** An escape for half of a surrogate pair reads as U+FFFD. */
function decodeJson(text: string): Value {
  const escapes = /\\(?:ud[89ab]..\\ud[c-f]..|(ud[89a-f][\da-f]{2})|\\)/gi;
  return fromJson(parseJson(text.replace(escapes, (escape, lone) => (lone ? '\ufffd' : escape))));
}

function decodeCsv(text: string): Value {
  const { parse } = require('csv-parse/sync') as typeof import('csv-parse/sync');
  const [header, ...rows] = parse(text.replace(/\r(\n|$)/g, '$1'), { record_delimiter: '\n', skip_empty_lines: true });
  if (!header) refuse('the text has no header line', 0);
  const repeated = header.find((name, at) => header.indexOf(name) < at);
  if (repeated !== undefined) refuse(`two columns are named ${JSON.stringify(repeated)}`, 0);
  const names = header.map((name) => normalizeText(name));
  return listValue(
    objectOf(names.map((name) => [name, STRING])),
    rows.map((row) => objectValue(row.map((field, at) => [names[at]!, stringValue(field)]))),
  );
}

export const encodable = whollyKnown(orNull(any));

export const documentFunctions: Family = {
  csvdecode: define([string], DYNAMIC, decodeCsv),
  jsondecode: define([string], DYNAMIC, decodeJson),
  jsonencode: define([encodable], STRING, encodeJson),
  yamldecode: define([string], DYNAMIC, decodeYaml),
  yamlencode: define([encodable], STRING, encodeYaml),
};
