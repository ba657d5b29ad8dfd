import { HIDDEN } from '../engine/secrets/net';
import { stringLiteral } from '../language/syntax/literal';
import { isName } from '../language/values/path';
import { isCollectionType, type Type } from '../language/values/types';
import { childrenOf, deepMarks, typeOf, type Value } from '../language/values/value';

function spell(type: Type, indent: string): string {
  if (isCollectionType(type)) return `${type.kind}(${spell(type.element, indent)})`;
  const inner = `${indent}    `;
  const line = (label: string, each: Type): string => `${inner}${label}${spell(each, inner)},\n`;
  if (type.kind === 'tuple') return `tuple([\n${type.elements.map((each) => line('', each)).join('')}${indent}])`;
  if (type.kind !== 'object') return type.kind;
  const lines = Array.from(type.attributes, ([name, each]) =>
    line(`${isName(name) ? name : stringLiteral(name)}: `, each),
  );
  return `object({\n${lines.join('')}${indent}})`;
}

const holdsSecretObject = (value: Value, isSecret: boolean): boolean =>
  (isSecret && value.kind === 'object') ||
  [...childrenOf(value)].some((child) => holdsSecretObject(child, isSecret || child.marks !== 0));

/** The type of a value. That of a secret object is hidden, since it lists the keys. */
export const typeText = (value: Value): string =>
  deepMarks(value) && holdsSecretObject(value, value.marks !== 0) ? HIDDEN : spell(typeOf(value), '');
