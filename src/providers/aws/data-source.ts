import { dataSource, type DataSourceDefinition } from '../native/data-source';
import { string, type Fields } from '../native/fields';
import type { DataSource } from '../provider';
import { Aws, type Connected } from './context';
import { regionFault } from './fields';
import type { Service } from './session/service';
import { withoutIgnored, type Tags } from './tags';

/** A result that no update in place can change. */
export const steady = string().computed().identity();

const common = {
  id: string().computed(),
  region: string().optional().computed().identity().check(regionFault),
};

interface AwsDataSourceDefinition<F extends Fields> extends Omit<
  DataSourceDefinition<F & typeof common, Aws>,
  'schema'
> {
  /** Left out by a source that calls nothing. It then has no `region`, as in a global service. */
  readonly service?: Service;
  readonly schema: F;
}

const NO_SERVICE: Service = {
  name: 'none',
  isGlobal: true,
  notFound: {},
  client() {
    throw new TypeError('A data source that makes calls must name its service.');
  },
};

/** Adds `id` and `region`, and takes ignored tags out of a `tags` result. */
export function awsDataSource<F extends Fields>(typed: AwsDataSourceDefinition<F>): DataSource {
  const definition = typed as unknown as AwsDataSourceDefinition<Fields>;
  const { service = NO_SERVICE, fingerprint } = definition;
  return dataSource<Fields & typeof common, Connected>({
    ...definition,
    schema: { ...(service.isGlobal ? { id: common.id } : common), ...definition.schema } as typeof common,
    fingerprint: fingerprint && ((config, connected) => fingerprint(config, new Aws(connected, service))),
    async read(config, connected) {
      const aws = new Aws(connected, service);
      const found = await definition.read(config, aws);
      const tags = found.tags && { tags: withoutIgnored(found.tags as Tags, connected.tagSettings) };
      return { region: aws.region, ...found, ...(tags as object) };
    },
  });
}
