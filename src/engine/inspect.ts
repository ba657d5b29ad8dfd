// Reads a state or a plan without a configuration.
import { fromJson, fromTypedJson } from '../language/values/json';
import type { Value } from '../language/values/value';
import { typeIn } from '../providers/provider';
import type { Schema } from '../providers/schema';
import type { Address } from '../state/address';
import { withStoredMarks } from '../state/codec';
import { sortedObjects } from '../state/format';
import type { StoredObject } from '../state/state';
import { sourceIn } from './graph/provider-sources';
import type { ProviderSupply } from './graph/provider-wiring';

interface TypeInfo {
  readonly schema: Schema;
  readonly version: number;
}

export interface Provided {
  readonly address: Address;
  readonly provider: string;
}

/** Gives nothing for a type that tsiac does not have. */
export type TypeLookup = (item: Provided) => TypeInfo | undefined;

export async function lookUpTypes(items: Iterable<Provided>, supply: ProviderSupply): Promise<TypeLookup> {
  const types = new Map<string, TypeInfo | undefined>();
  const keyOf = ({ address: { mode, type }, provider }: Provided): string => `${provider} ${mode} ${type}`;
  for (const item of items) {
    if (types.has(keyOf(item))) continue;
    const find = async (onlyBinary: boolean): Promise<TypeInfo | undefined> =>
      typeIn(await supply(sourceIn(item.provider), onlyBinary), item.address.mode, item.address.type);
    types.set(keyOf(item), (await find(false)) ?? (await find(true)));
  }
  return (item) => types.get(keyOf(item));
}

export interface InspectedObject extends StoredObject {
  /** With its marks. */
  readonly value: Value;
  readonly schema: Schema | undefined;
}

/** In order of address. An object of a type or version that tsiac does not have is read by its JSON alone. */
export async function inspectObjects(
  objects: readonly StoredObject[],
  supply: ProviderSupply,
): Promise<InspectedObject[]> {
  const typeOf = await lookUpTypes(objects, supply);
  return sortedObjects(objects).map((object) => {
    const { record } = object;
    const type = typeOf(object);
    const fits = type?.version === (record.schema_version ?? 0);
    const value = fits ? fromTypedJson(record.attributes, type.schema.type) : fromJson(record.attributes);
    return { ...object, value: withStoredMarks(value, record, type?.schema), schema: fits ? type.schema : undefined };
  });
}
