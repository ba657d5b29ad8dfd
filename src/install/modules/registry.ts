// A client of the module registry protocol.
import { cached } from '../../maps';
import { compareVersions } from '../../config/versions';
import type { RegistryPackage, Source } from './address';
import { defaultRegistry, type CliConfiguration } from '../cli-configuration';
import { sourceNamedBy } from '../http';
import { serviceAt, type Ask } from '../service';

interface ModuleRegistries {
  newest(module: RegistryPackage, accepts: (version: string) => boolean): Promise<string>;
  locate(module: RegistryPackage, version: string): Promise<Source>;
}

export function moduleRegistries(cli: CliConfiguration): ModuleRegistries {
  const services = new Map<string, Promise<Ask>>();
  const registryAt = (host: string): Promise<Ask> => cached(services, host, () => serviceAt(cli, host, 'modules.v1'));
  return {
    async newest({ host = defaultRegistry(cli), name }, accepts) {
      const ask = await registryAt(host);
      const { modules } = await ask<{ modules: { versions?: { version: string }[] }[] }>(`${name}/versions`);
      const versions = (modules?.[0]?.versions ?? []).map(({ version }) => version);
      const newest = versions.filter(accepts).sort(compareVersions).at(-1);
      if (!newest) throw new Error(`None of the ${versions.length} versions that ${host} lists fits the constraint.`);
      return newest;
    },
    async locate({ host = defaultRegistry(cli), name }, version) {
      const ask = await registryAt(host);
      const { url, header, location } = await ask<{ location: string }>(`${name}/${version}/download`);
      const place = location || header;
      if (!place) throw new Error(`${host} does not say where version ${version} is.`);
      return sourceNamedBy(place, url);
    },
  };
}
