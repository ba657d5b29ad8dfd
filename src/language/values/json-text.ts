import { messageOf } from '../syntax/diagnostics';
import { ValueError } from './error';
import { compareNumbers, fromDouble, parseNumber } from './number';

/** Carries exact numbers through the native parser and printer as strings. No other string starts with it. */
const TAG = `number${Math.random().toString(36).slice(2)}${Math.random().toString(36).slice(2)}:`;

/** A number that a double cannot carry. */
export class JsonNumber {
  constructor(readonly text: string) {}

  /** For printJson, which takes the tag off again. */
  toJSON(): string {
    return TAG + this.text;
  }
}

export type Json = null | boolean | string | number | JsonNumber | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

export function isJsonObject(json: Json | undefined): json is JsonObject {
  return typeof json === 'object' && json !== null && !Array.isArray(json) && !(json instanceof JsonNumber);
}

/** A double holds any number of fifteen digits that has no exponent. */
const RISKY_NUMBER = /(?:^|[:,[])\s*-?\d(?:[\d.]{15}|[\d.]*[eE][+-]?\d+\s*(?:[,\]}]|$))/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

function tagIfInexact(token: string): string {
  if (token[0] === '"' || !RISKY_NUMBER.test(token)) return token;
  const exact = parseNumber(token);
  return exact !== undefined && compareNumbers(exact, fromDouble(Number(token))) === 0 ? token : `"${TAG}${token}"`;
}

/** Throws a ValueError that quotes nothing of the text. */
export function parseJson(text: string): Json {
  let json: Json;
  try {
    json = JSON.parse(text) as Json;
  } catch (thrown) {
    const offset = /in JSON at position (\d+)/.exec(messageOf(thrown))?.[1];
    const place = offset ? ` (line ${text.slice(0, Number(offset)).split('\n').length})` : '';
    throw new ValueError(`the text is not valid JSON${place}`);
  }
  const tagged = RISKY_NUMBER.test(text) ? text.replace(STRING_OR_NUMBER, tagIfInexact) : text;
  if (tagged.length === text.length) return json;
  return JSON.parse(tagged, (_, each: Json) =>
    typeof each === 'string' && each.startsWith(TAG) ? new JsonNumber(each.slice(TAG.length)) : each,
  ) as Json;
}

/** Keys come in JavaScript's order, in which those that are whole numbers go first. */
export function printJson(json: Json, indent?: number): string {
  const text = JSON.stringify(json, undefined, indent);
  return text.includes(TAG) ? text.replace(new RegExp(`"${TAG}([^"]*)"`, 'g'), '$1') : text;
}

const ESCAPED_BY_GO = /[<>&\u2028\u2029]/g;
const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** In JSON, Go escapes what is special in HTML, and the two line separators. */
export const escapedAsInGo = (text: string): string => text.replace(ESCAPED_BY_GO, escape);
