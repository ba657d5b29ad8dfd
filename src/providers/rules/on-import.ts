// Gives an imported object the defaults that its service does not store, and so cannot give back.
import { mapChildren } from '../../language/values/value';
import { fromPlain } from '../native/plain';
import type { RemoteObject, ResourceType } from '../provider';
import type { Rule } from './vocabulary';

export function importing({ onImport }: Rule, type: ResourceType): Partial<ResourceType> {
  const { schema, identity, import: byId } = type;
  if (!onImport) return {};
  const filled = (object: RemoteObject): RemoteObject => ({
    ...object,
    value: mapChildren(object.value, (part, name) =>
      part.kind === 'null' && Object.hasOwn(onImport, name)
        ? fromPlain(onImport[name], schema.attributes.get(String(name))!)
        : part,
    ),
  });
  return {
    import: byId && ((id, call) => byId(id, call).then(filled)),
    identity: identity && { ...identity, import: (given, call) => identity.import(given, call).then(filled) },
  };
}
