import type { ParsedNode, Scalar, YAMLMap } from 'yaml';
import { convert } from '../values/convert';
import { fromBigInt, fromDouble } from '../values/number';
import { NUMBER, STRING } from '../values/types';
import {
  NULL,
  boolValue,
  isMapping,
  numberValue,
  objectValue,
  sizeOf,
  stringValue,
  tupleValue,
  type Value,
} from '../values/value';
import { ExcessError, refuse } from './define';
import { parseYaml } from './yaml-parse';

const MAX_REPEATED = 1_000_000;
const CORE_TAG = 'tag:yaml.org,2002:';
const TIMESTAMP = /^(\d{4})-(\d\d?)-(\d\d?)(?:([Tt ])(\d\d?):(\d\d?):(\d\d?)(?:\.\d+)?(Z|[+-]\d\d:\d\d)?)?$/;

function readTimestamp(text: string): Value | undefined {
  const match = TIMESTAMP.exec(text);
  // A time has a zone after T, and none after a space.
  if (!match || /t/i.test(match[4] ?? '') !== (match[8] !== undefined)) return undefined;
  const [year, month, day, hour, minute, second] = [1, 2, 3, 5, 6, 7].map((at) => (match[at] ?? '').padStart(2, '0'));
  const clock = `${year}-${month}-${day}T${hour}:${minute}:${second}`;
  if (!new Date(`${clock}Z`).toJSON()?.startsWith(clock)) return undefined;
  return stringValue(clock + (match[8] ?? 'Z').replace(/.00:00/, 'Z'));
}

function readNumber(text: string): Value | undefined {
  if (/^[+-]?\.(inf|Inf|INF)$/.test(text)) return numberValue(fromDouble(text.startsWith('-') ? -Infinity : Infinity));
  if (/^\.(nan|NaN|NAN)$/.test(text)) refuse('the document holds .nan, which no number can stand for', 0);
  if (/^(0o[0-7]+|0x[\da-fA-F]+)$/.test(text)) {
    return BigInt(text) >> 64n ? refuse(`${text} does not fit in 64 bits`, 0) : numberValue(fromBigInt(BigInt(text)));
  }
  return /^[+-]?(\.\d+|\d+(\.\d*)?)([eE][+-]?\d+)?$/.test(text) ? convert(stringValue(text), NUMBER) : undefined;
}

function readBool(text: string): Value | undefined {
  if (/^(y|Y|yes|Yes|YES|on|On|ON|true|True|TRUE)$/.test(text)) return boolValue(true);
  return /^(n|N|no|No|NO|off|Off|OFF|false|False|FALSE)$/.test(text) ? boolValue(false) : undefined;
}

const readNull = (text: string): Value | undefined => (/^(~|null|Null|NULL|)$/.test(text) ? NULL : undefined);

const READERS = new Map<string, (text: string) => Value | undefined>([
  [`${CORE_TAG}str`, stringValue],
  [`${CORE_TAG}binary`, stringValue],
  [`${CORE_TAG}int`, readNumber],
  [`${CORE_TAG}float`, readNumber],
  [`${CORE_TAG}bool`, readBool],
  [`${CORE_TAG}null`, readNull],
  [`${CORE_TAG}timestamp`, readTimestamp],
]);

const unsupported = (tag: string): never => refuse(`the tag ${tag.replace(CORE_TAG, '!!')} is not supported here`, 0);

/** Terraform's rules are a blend of YAML 1.1 and 1.2, so the library is asked only for the text of a scalar. */
function readScalar({ source: text, tag, type }: Scalar.Parsed): Value {
  if (tag) {
    const read = READERS.get(tag) ?? unsupported(tag);
    if (type?.startsWith('QUOTE')) return stringValue(text);
    return read(text) ?? refuse(`${JSON.stringify(text)} is not a valid ${tag.replace(CORE_TAG, '!!')}`, 0);
  }
  if (type !== 'PLAIN') return stringValue(text);
  return readNull(text) ?? readBool(text) ?? readNumber(text) ?? readTimestamp(text) ?? stringValue(text);
}

export function decodeYaml(text: string): Value {
  const { isAlias, isScalar, isSeq } = require('yaml') as typeof import('yaml');
  const anchors = new Map<string, Value>();
  let repeated = 0;

  function readAlias(name: string): Value {
    const value = anchors.get(name) ?? refuse(`*${name} follows no finished anchor of that name`, 0);
    if ((repeated += sizeOf(value)) > MAX_REPEATED)
      throw new ExcessError(
        `the aliases of the YAML document repeat too much, and the limit is ${MAX_REPEATED} elements`,
      );
    return value;
  }

  function readMapping({ items }: YAMLMap.Parsed): Value {
    const entries = new Map<string, Value>();
    for (const pair of items) {
      const [key, value] = [read(pair.key), read(pair.value)];
      if (key.kind === 'string' && key.value === '<<') {
        if (!isMapping(value)) refuse('only a mapping can be merged with <<', 0);
        value.entries.forEach((each, name) => entries.set(name, each));
      } else {
        const name = 'value' in key ? convert(key, STRING) : key;
        entries.set(name.kind === 'string' ? name.value : refuse('a key must be a string, number or bool', 0), value);
      }
    }
    return objectValue(entries);
  }

  function read(node: ParsedNode | null): Value {
    if (!node) return NULL;
    if (isAlias(node)) return readAlias(node.source);
    if (!isScalar(node) && node.tag && node.tag !== CORE_TAG + (isSeq(node) ? 'seq' : 'map')) unsupported(node.tag);
    const value = isScalar(node)
      ? readScalar(node)
      : isSeq(node)
        ? tupleValue(node.items.map(read))
        : readMapping(node);
    if (node.anchor) anchors.set(node.anchor, value);
    return value;
  }

  return read(parseYaml(text));
}
