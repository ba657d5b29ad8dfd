// Adapts a data source that is written against plain objects to the engine's contract.
import { sameValue } from '../../language/values/equal';
import { childAt } from '../../language/values/path';
import { objectValue, unmarkDeep, type Value } from '../../language/values/value';
import type { Workdir } from '../../workdir';
import type { DataSource, FilesRead, ReadKind } from '../provider';
import { isArgument, type Schema } from '../schema';
import { comparisonFor, keepEquivalent } from './equivalence';
import { schemaFrom, type Fields, type Found, type Planned } from './fields';
import { mergeAttributes } from './merge';
import { fromPlainObject, toPlainObject } from './plain';
import { contextFor } from './provider';
import { validateConfig, type Rules } from './validate';

export interface DataSourceDefinition<F extends Fields, Context> extends Rules<keyof F & string> {
  readonly schema: F;
  readonly kind?: ReadKind;
  readonly writesFiles?: boolean;
  /** For a stable source: what the answer depends on beside the arguments, such as the key behind an alias. */
  fingerprint?(config: Planned<F>, context: Context): string | Promise<string>;
  filesRead?(config: Planned<F>, workdir: Workdir): FilesRead | undefined;
  read(config: Planned<F>, context: Context): Found<F> | Promise<Found<F>>;
}

function hasSameArguments(schema: Schema, stored: Value, asked: Value): boolean {
  const how = comparisonFor(schema, stored, true);
  return [...schema.attributes].every(([name, attribute]) => {
    const [before, now] = [childAt(stored, name)!, childAt(asked, name)!];
    if (!isArgument(attribute) || now.kind === 'unknown') return true;
    return sameValue(before, keepEquivalent(attribute, before, now, [name], how));
  });
}

export function dataSource<F extends Fields, Context = unknown>(
  definition: DataSourceDefinition<F, Context>,
): DataSource {
  const schema = schemaFrom(definition.schema);
  const kind = definition.kind ?? 'remote';
  return {
    schema,
    kind,
    version: 0,
    writesFiles: definition.writesFiles ?? false,
    validate: (config) => validateConfig(schema, definition, config),
    filesRead: (result, workdir) => definition.filesRead?.(toPlainObject(result, schema) as Planned<F>, workdir),
    async read(config, stored, call) {
      const merge = { how: comparisonFor(schema, config, false), configured: [], wasConfigured: new Set<string>() };
      const asked = objectValue(mergeAttributes(schema, undefined, unmarkDeep(config), [], merge));
      const values = toPlainObject(asked, schema) as Planned<F>;
      const context = contextFor<Context>(call, 'read', values);
      const fingerprint = await definition.fingerprint?.(values, context);
      const memo = fingerprint === undefined ? undefined : { fingerprint };
      const stands = kind === 'stable' && stored && (stored.memo?.fingerprint ?? fingerprint) === fingerprint;
      if (stands && hasSameArguments(schema, stored.value, asked)) return { value: stored.value, memo };
      return { value: fromPlainObject(await definition.read(values, context), schema, asked), memo };
    },
  };
}
