import { formatProviderName, type Import } from '../../config/model';
import { targetOf } from '../../config/static-address';
import { evaluate } from '../../language/evaluate/evaluate';
import { fitting } from '../../language/evaluate/faults';
import { withElement, type Scope } from '../../language/evaluate/scope';
import { fail, type Range } from '../../language/syntax/diagnostics';
import type { Expression } from '../../language/syntax/tree';
import { convert } from '../../language/values/convert';
import { toJson } from '../../language/values/json';
import { toDouble } from '../../language/values/number';
import { STRING } from '../../language/values/types';
import {
  deepMarks,
  holdsSensitive,
  INFERRED,
  isMapping,
  isSensitive,
  isSequence,
  isWhollyKnown,
  loopEntries,
  mark,
  NULL,
  objectValue,
  unmarkDeep,
  type Value,
} from '../../language/values/value';
import type { Call, ResourceType } from '../../providers/provider';
import { addressOf, formatKey, type Address } from '../../state/address';
import { recordOf } from '../../state/codec';
import { announced } from '../events';
import { blockOf, type ResourceDeclaration } from '../graph/declarations';
import { HIDDEN } from '../secrets/net';
import { markAnswer, typeAt } from '../walk/sites';
import type { Walk } from '../walk/walk';
import type { Prior } from './observations';

export interface ImportRequest {
  /** With an identity, this only spells it out for people. */
  readonly id: string;
  readonly identity?: Value;
  readonly isSecret?: boolean;
  readonly range?: Range;
  /** The instance of the provider that the import block names. */
  readonly providerKey?: string | undefined;
}

function refuse(detail: string, range: Range): never {
  fail('Invalid import', detail, range);
}

function settled(expression: Expression, scope: Scope, what: string): Value {
  const value = evaluate(expression, scope);
  if (value.kind !== 'unknown' && value.kind !== 'null' && !(value.marks & ~INFERRED)) return value;
  refuse(`Its ${what} must be known while planning, and neither null nor secret.`, expression.range);
}

function providerKeyOf(expression: Expression, scope: Scope): string {
  const key = settled(expression, scope, "provider's key");
  return key.kind === 'string' ? key.value : refuse("A provider's key is a string.", expression.range);
}

function scopesOf({ forEach }: Import, scope: Scope): Scope[] {
  if (!forEach) return [scope];
  const collection = settled(forEach, scope, 'for_each');
  if (!isMapping(collection) && !isSequence(collection)) refuse('Its for_each must be a collection.', forEach.range);
  return loopEntries(collection).map(({ key, value }) =>
    withElement(scope, 'each', mark(key, collection.marks), mark(value, collection.marks)),
  );
}

function requestById(expression: Expression, scope: Scope): ImportRequest {
  const id = fitting('id', expression.range, () => convert(settled(expression, scope, 'id'), STRING));
  return { id: String(toJson(id)), isSecret: isSensitive(id) };
}

function requestByIdentity(expression: Expression, scope: Scope, declaration: ResourceDeclaration): ImportRequest {
  const [{ range }, { type }] = [expression, declaration.resource];
  const schema = typeAt<ResourceType>({ declaration }).identity?.schema;
  if (!schema) refuse(`${type} has no identity. Import it by id.`, range);
  const given = settled(expression, scope, 'identity');
  if (!isWhollyKnown(given) || deepMarks(given) & ~INFERRED)
    refuse('All of its identity must be known while planning, and not secret.', range);
  if (!isMapping(given)) refuse('Write its identity as an object: { name = ... }', range);
  const names = [...schema.attributes.keys()];
  const stray = [...given.entries.keys()].find((name) => !names.includes(name));
  if (stray !== undefined) refuse(`The identity of ${type} has no "${stray}". It has ${names.join(', ')}.`, range);
  const entries = Array.from(schema.attributes, ([name, attribute]) => {
    const value = fitting(`"${name}"`, range, () => convert(given.entries.get(name) ?? NULL, attribute.type));
    if (attribute.required && value.kind === 'null') refuse(`The identity of ${type} needs "${name}".`, range);
    return [name, value] as const;
  });
  const words = entries.flatMap(([name, value]) => (value.kind === 'null' ? [] : `${name}=${String(toJson(value))}`));
  return { id: words.join(',') || '{}', identity: unmarkDeep(objectValue(entries)), isSecret: holdsSensitive(given) };
}

/** Notes the object for each address that an import block names. */
export function evaluateImport(walk: Walk, block: Import, imports: Map<string, ImportRequest>): void {
  const { to, by, name, range, provider } = block;
  for (const scope of scopesOf(block, walk.root.scope)) {
    const { module, resource } = targetOf(to, (expression) => {
      const key = settled(expression, scope, 'key');
      if (key.kind === 'number') return toDouble(key.value);
      return key.kind === 'string' ? key.value : refuse('A key is a number or a string.', expression.range);
    });
    const address = addressOf(module, resource!, resource!.key);
    const declaration = blockOf(walk.graph, address)!;
    const own = declaration.resource.provider;
    if (provider && formatProviderName(provider) !== formatProviderName(own)) {
      refuse(`${address.text} uses ${formatProviderName(own)}. Set provider in its resource block.`, range);
    }
    const request = by === 'id' ? requestById(name, scope) : requestByIdentity(name, scope, declaration);
    if (imports.has(address.text)) fail('Duplicate import', `${address.text} is imported twice.`, range);
    imports.set(address.text, { ...request, range, providerKey: provider?.key && providerKeyOf(provider.key, scope) });
  }
}

export async function importObject(
  walk: Walk,
  { provider, id: declarationId }: ResourceDeclaration,
  type: ResourceType,
  address: Address,
  { id, identity, range, isSecret, providerKey }: ImportRequest,
  call: Call,
): Promise<Prior> {
  if (!type.import) fail('Import is not supported', `${address.type} cannot be imported.`, range);
  if (providerKey !== undefined && !provider.id.endsWith(formatKey(providerKey)))
    fail('Invalid import', `${address.text} uses ${provider.id}. Choose the instance in its resource block.`, range);
  // Only the object tells whether its ID is a secret, as a password's is.
  const found = await announced(walk, { subject: address.text, action: 'import' }, undefined, async () =>
    type.refresh(await (identity ? type.identity!.import(identity, call) : type.import!(id, call)), call),
  );
  const by = identity ? 'identity' : 'ID';
  if (!found)
    fail(
      'Cannot import a non-existent object',
      `The ${address.type} with the ${by} "${isSecret ? HIDDEN : id}" does not exist. Check the ${by} and the region.`,
      range,
    );
  const marked = markAnswer(walk, type.schema, found.current.value);
  const dependencies = walk.graph.managedDependencies.get(declarationId)!;
  const record = recordOf({ ...found.current, value: marked }, type, { dependencies });
  const stored = { address, provider: provider.id, record };
  return { stored, provider, type, current: { object: found.current, marked }, recorded: undefined, equivalences: [] };
}
