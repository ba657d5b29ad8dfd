// One of Terraform's provider binaries behind the engine's contract.
import pLimit, { type LimitFunction } from 'p-limit';
import { childAt, type MarkedPath } from '../../language/values/path';
import { isWhollyKnown, type Value } from '../../language/values/value';
import { cached } from '../../maps';
import type { Workdir } from '../../workdir';
import { checked } from '../checked';
import type { Call, Mode, Provider } from '../provider';
import { ABILITIES } from './binary';
import { problemsIn, refuseErrors } from './faults';
import { laneOf } from './services';
import { pack } from './packing';
import { PluginProcess } from './process';
import { pluginDataSource } from './reads';
import { pluginResourceType } from './resource-type';
import { catalogueOf, type Catalogue, type TypeSchema } from './schemas';
import { secretDefaultTags } from './tags';

interface PluginSettings {
  readonly source: string;
  readonly binary: string;
  readonly version: string;
  readonly workdir: Workdir;
  /** The version of Terraform to tell the plugin. */
  readonly languageVersion: string;
  /** Takes the function that ends all of its processes. */
  onStop(stop: () => Promise<void>): void;
}

/** No process is started until a call needs one. Each configuration then has its own. */
export async function pluginProvider(settings: PluginSettings): Promise<Provider> {
  const { source, binary, version, workdir, languageVersion, onStop } = settings;
  const schemaCache = workdir.cache('schemas') ?? workdir.path(workdir.ownData('schemas'));
  const processes: Promise<PluginProcess>[] = [];
  const configured = new Map<string, Promise<PluginProcess>>();
  const closers: (() => Promise<void>)[] = [];
  const secretTags: MarkedPath[] = [];
  onStop(async () => {
    const closed = await Promise.allSettled(closers.map((close) => close()));
    await Promise.allSettled(processes.map(async (plugin) => (await plugin).stop()));
    for (const outcome of closed) if (outcome.status === 'rejected') throw outcome.reason;
  });

  async function start(known?: Catalogue): Promise<PluginProcess> {
    const plugin = await PluginProcess.start(binary, workdir);
    // Older plugins set themselves up only when they are asked for their schemas.
    if (known && !known.capabilities?.schemaOptional) await plugin.call('schemas');
    return plugin;
  }
  const catalogue = await catalogueOf(binary, schemaCache, () => (processes[0] ??= start()));
  const processAt = (index: number): Promise<PluginProcess> => (processes[index] ??= start(catalogue));
  const anyProcess = (): Promise<PluginProcess> => processAt(0);
  const { provider: schema, names } = catalogue;
  const queues = new Map<string, LimitFunction>();
  let parallelism: number | undefined;
  const queueOf = (type: string, onlyLooks: boolean): LimitFunction => {
    const { name, width } = laneOf(source, type, onlyLooks);
    return cached(queues, name, () => pLimit(parallelism ?? width));
  };
  const shared = { catalogue, secretTags, anyProcess, queueOf };

  const lookup =
    <T>(mode: Mode, make: (name: string, found: TypeSchema) => T) =>
    async (name: string): Promise<T | undefined> => {
      const found = await catalogue.typeSchema(mode, name);
      return found && make(name, found);
    };

  async function configure(index: number, config: Value, warn: Call['warn']): Promise<PluginProcess> {
    const plugin = await processAt(index);
    const request = { version: languageVersion, config: pack(config, schema.type), abilities: ABILITIES };
    // Some plugins fill in their defaults while they validate.
    await plugin.call('validateProvider', request);
    refuseErrors(await plugin.call('configure', request), warn);
    return plugin;
  }

  return checked({
    schema,
    metaSchema: catalogue.meta,
    version,
    listsAllTypes: true,
    typeNames: (mode) => names[mode],
    resourceType: lookup('managed', (name, found) => pluginResourceType(shared, name, found)),
    dataSource: lookup('data', (name, found) => pluginDataSource(shared, name, found)),
    ephemeralResource: lookup('ephemeral', (name, found) => pluginDataSource(shared, name, found, closers)),
    functions: async () => (await import('./functions')).pluginFunctions(catalogue.functions ?? {}, await anyProcess()),
    async validate(config) {
      const answer = await (await anyProcess()).call('validateProvider', { config: pack(config, schema.type) });
      return problemsIn(answer);
    },
    // The AWS provider plans with tags that are unknown. Of any other setting we cannot tell, so its resources wait.
    canConnect: (config) =>
      [...schema.attributes.keys()].every((name) => name === 'default_tags' || isWhollyKnown(childAt(config, name)!)),
    connect(config, host, warn) {
      parallelism = host.parallelism ?? parallelism;
      secretTags.push(...secretDefaultTags(config));
      const key = Buffer.from(pack(config, schema.type).msgpack!).toString('latin1');
      return cached(configured, key, () => configure(configured.size, config, warn));
    },
  });
}
