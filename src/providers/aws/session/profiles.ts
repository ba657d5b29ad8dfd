// The shared configuration and credentials files, as one set of profiles.
import { devNull } from 'node:os';
import { join } from 'node:path';
import { loadSharedConfigFiles } from '@smithy/core/config';
import type { Workdir } from '../../../workdir';
import { ProviderError } from '../../provider';
import type { SessionSettings } from '../settings';
import { expandPath } from './environment';

type Section = Readonly<Record<string, string | undefined>>;

/** One file, named as the SDK's sources of credentials take it. */
interface SharedFile {
  readonly filepath: string;
  readonly configFilepath: string;
}

export interface Profiles {
  /** The name of the profile in force. */
  readonly name: string;
  /** A profile by its name, or another section, such as `services.NAME`. */
  section(name: string): Section | undefined;
  /** The file whose value for this key counts. */
  fileOf(name: string, key: string): SharedFile;
  missing(name: string): ProviderError;
  /** The variable `AWS_KEY`, or else the `key` of the profile in force. */
  setting(key: string): string | undefined;
}

/** A later file overrides an earlier one key by key, and the credentials files come last. */
export async function loadProfiles(settings: SessionSettings, workdir: Workdir): Promise<Profiles> {
  const { env } = workdir;
  const found = (path: string): string => workdir.path(workdir.withHome(path));
  const paths = (given: readonly string[] | undefined, variable: string, usual: string): string[] =>
    given?.some(Boolean)
      ? given.filter(Boolean).map((path) => expandPath(path, workdir))
      : [env[variable] || join(workdir.home, '.aws', usual)];
  const configs = paths(settings.shared_config_files, 'AWS_CONFIG_FILE', 'config');
  const credentials = paths(settings.shared_credentials_files, 'AWS_SHARED_CREDENTIALS_FILE', 'credentials');
  const layers = await Promise.all(
    [
      ...configs.map((path) => ({ configFilepath: found(path), filepath: devNull })),
      ...credentials.map((path) => ({ configFilepath: devNull, filepath: found(path) })),
    ].map(async (file) => {
      const { configFile, credentialsFile } = await loadSharedConfigFiles({ ...file, ignoreCache: true });
      return { file, sections: new Map(Object.entries({ ...configFile, ...credentialsFile })) };
    }),
  );
  const demanded = settings.profile || env.AWS_PROFILE;
  const profiles: Profiles = {
    name: demanded || env.AWS_DEFAULT_PROFILE || 'default',
    section(name) {
      const parts = layers.map(({ sections }) => sections.get(name)).filter(Boolean);
      return parts.length > 0 ? (Object.assign({}, ...parts) as Section) : undefined;
    },
    fileOf: (name, key) => layers.findLast(({ sections }) => sections.get(name)?.[key])!.file,
    missing: (name) =>
      new ProviderError(
        'No such AWS profile',
        `The profile "${name}" is not in ${[...configs, ...credentials].join(' or ')}. Add it, or name another.`,
      ),
    setting: (key) => env[`AWS_${key.toUpperCase()}`] || profiles.section(profiles.name)?.[key] || undefined,
  };
  if (demanded && !profiles.section(demanded)) throw profiles.missing(demanded);
  return profiles;
}
