// The makers that users get: those of the built-in providers, behind the checks that a compiler does for those.
import { dataSource as nativeDataSource, type DataSourceDefinition } from '../native/data-source';
import { schemaFrom, type Fields, type Found } from '../native/fields';
import { provider as nativeProvider, type ProviderDefinition } from '../native/provider';
import { resource as nativeResource, type Operation, type ResourceDefinition } from '../native/resource';
import type { DataSource, Provider, ResourceType } from '../provider';
import { requireFit } from './answers';
import { checkDefinition } from './definitions';
import { calling } from './exceptions';

export function resource<F extends Fields, Context = unknown>(
  definition: ResourceDefinition<F, Context>,
): ResourceType {
  checkDefinition('resource', definition);
  const schema = schemaFrom(definition.schema);
  /** The write has happened by the time that its answer is seen, so what fits is saved. */
  async function write(
    method: string,
    operation: Operation<F>,
    run: (checked: Operation<F>) => Found<F> | Promise<Found<F>>,
  ): Promise<Found<F>> {
    const save = async (values: Found<F>): Promise<void> =>
      operation.save(await requireFit('save', values, schema, operation.save));
    return requireFit(method, await calling(method, () => run({ ...operation, save })), schema, operation.save);
  }
  const checked: ResourceDefinition<F, Context> = {
    ...definition,
    create: (planned, context, operation) =>
      write('create', operation, (each) => definition.create(planned, context, each)),
  };
  if (definition.update) {
    checked.update = (planned, prior, context, operation) =>
      write('update', operation, (each) => definition.update!(planned, prior, context, each));
  }
  if (definition.read) {
    checked.read = async (...args) => {
      const found = await calling('read', () => definition.read!(...args));
      return found === undefined ? found : requireFit('read', found, schema);
    };
  }
  if (definition.delete) checked.delete = (...args) => calling('delete', () => definition.delete!(...args));
  if (definition.import)
    checked.import = async (...args) =>
      requireFit('import', await calling('import', () => definition.import!(...args)), schema);
  return nativeResource(checked);
}

export function dataSource<F extends Fields, Context = unknown>(
  definition: DataSourceDefinition<F, Context>,
): DataSource {
  checkDefinition('dataSource', definition);
  const schema = schemaFrom(definition.schema);
  return nativeDataSource<F, Context>({
    ...definition,
    read: async (...args) => requireFit('read', await calling('read', () => definition.read(...args)), schema),
  });
}

export function provider<F extends Fields, Context>(definition: ProviderDefinition<F, Context>): Provider {
  checkDefinition('provider', definition);
  if (!definition.connect) return nativeProvider(definition);
  return nativeProvider<F, Context>({
    ...definition,
    async connect(...args) {
      const connection = await calling('connect', () => definition.connect!(...args));
      if (typeof connection === 'function') return connection;
      throw new TypeError('connect must give a function that gives the context, as in: return () => client');
    },
  });
}
