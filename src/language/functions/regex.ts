import type { Matcher, RE2JS } from 're2js';
import { cached } from '../../maps';
import { messageOf } from '../syntax/diagnostics';
import { DYNAMIC, STRING, listOf, objectOf, tupleOf, type Type } from '../values/types';
import { listValue, nullValue, objectValue, stringValue, tupleValue, type Value } from '../values/value';
import { define, refuse, type Family } from './define';
import { string } from './parameters';
import { splitText } from './strings';

interface Pattern {
  readonly regex: RE2JS;
  /** The numbers of all groups, and of those that have a name. */
  readonly groups: readonly number[];
  readonly named: ReadonlyMap<string, number>;
}

const compiled = new Map<string, Pattern>();

const compile = (source: string, index: number): Pattern => cached(compiled, source, () => readPattern(source, index));

function readPattern(source: string, index: number): Pattern {
  const { RE2JS } = require('re2js') as typeof import('re2js');
  try {
    const regex = RE2JS.compile(source);
    const groups = Array.from({ length: regex.groupCount() }, (_, at) => at + 1);
    return { regex, groups, named: new Map(Object.entries(regex.namedGroups())) };
  } catch (thrown) {
    refuse(`the pattern is not valid RE2 syntax (${messageOf(thrown).replace(/^.*?: /, '')})`, index);
  }
}

/** Yields the matcher at each match. As in Go, an empty match directly after another match does not count. */
function* matchesOf({ regex }: Pattern, text: string): Generator<Matcher> {
  const matcher = regex.matcher(text);
  let previousEnd = -1;
  while (matcher.find()) {
    if (matcher.end() === previousEnd) continue;
    previousEnd = matcher.end();
    yield matcher;
  }
}

function matchType({ groups, named }: Pattern): Type {
  if (named.size === 0) return groups.length === 0 ? STRING : tupleOf(groups.map(() => STRING));
  if (named.size < groups.length) refuse('either all groups of the pattern or none must have a name', 0);
  return objectOf(Array.from(named.keys(), (name) => [name, STRING]));
}

function matchValue(pattern: Pattern, match: Matcher): Value {
  const captured = (group: number): Value => {
    const text = match.group(group);
    return text === null ? nullValue(STRING) : stringValue(text);
  };
  const { kind } = matchType(pattern);
  if (kind === 'object') return objectValue(Array.from(pattern.named, ([name, group]) => [name, captured(group)]));
  return kind === 'tuple' ? tupleValue(pattern.groups.map(captured)) : captured(0);
}

const typeOfMatch = (source: Value): Type => (source.kind === 'string' ? matchType(compile(source.value, 0)) : DYNAMIC);

/** `$1`, `${1}`, `$name`, `${name}` and `$$`. A name is as long as it can be, and an absent group is empty. */
function expand(replacement: string, { groups, named }: Pattern, match: Matcher): string {
  return replacement.replace(
    /\$(?:\$|([\p{L}\p{Nd}_]+)|\{([\p{L}\p{Nd}_]+)\})/gu,
    (_, bare?: string, braced?: string) => {
      const name = bare ?? braced;
      if (name === undefined) return '$';
      const group = /^(0|[1-9]\d*)$/.test(name) ? Number(name) : named.get(name);
      return group !== undefined && group <= groups.length ? (match.group(group) ?? '') : '';
    },
  );
}

/** One class of ASCII characters, as in `/[^a-z0-9]+/`, which is how modules clean up names. */
const ONE_CLASS = /^\/(\[\^?(?:a-z|A-Z|0-9|[\w .,:@/]|\\[wd./-])+-?\]\+?)\/$/;

const classes = new Map<string, RegExp | undefined>();

/** JavaScript reads such a pattern as RE2 does, and cannot backtrack in it, so the library need not be loaded. */
function nativeClass(search: string): RegExp | undefined {
  const source = ONE_CLASS.exec(search)?.[1];
  return source === undefined ? undefined : new RegExp(source, 'gu');
}

function replace(text: string, search: string, replacement: string): string {
  if (search === '') return ['', ...splitText(text, ''), ''].join(replacement);
  if (search.length < 2 || !search.startsWith('/') || !search.endsWith('/'))
    return splitText(text, search).join(replacement);
  const native = replacement.includes('$') ? undefined : cached(classes, search, nativeClass);
  if (native) return text.replace(native, replacement);
  const pattern = compile(search.slice(1, -1), 1);
  let [result, done] = ['', 0];
  for (const match of matchesOf(pattern, text)) {
    result += text.slice(done, match.start()) + expand(replacement, pattern, match);
    done = match.end();
  }
  return result + text.slice(done);
}

export const regexFunctions: Family = {
  regex: define([string, string], typeOfMatch, (source, text) => {
    const pattern = compile(source, 0);
    const [match] = matchesOf(pattern, text);
    return match ? matchValue(pattern, match) : refuse('the pattern matches no part of the string');
  }),
  regexall: define(
    [string, string],
    (source) => listOf(typeOfMatch(source)),
    (source, text) => {
      const pattern = compile(source, 0);
      const matches = Array.from(matchesOf(pattern, text), (match) => matchValue(pattern, match));
      return listValue(matchType(pattern), matches);
    },
  ),
  replace: define([string, string, string], STRING, replace),
};
