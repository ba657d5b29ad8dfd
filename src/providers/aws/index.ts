import { childAt, valueAt } from '../../language/values/path';
import { NULL } from '../../language/values/value';
import { contextFor, provider } from '../native/provider';
import { type Provider, wrapping } from '../provider';
import { DATA_SOURCES, RESOURCES } from './catalogue';
import type { Connected } from './context';
import { withIdentity } from './identities';
import { SETTINGS_RULES, metaSchema, settingsSchema } from './settings';
import { tagSettingsOf } from './tags';

const native = provider<typeof settingsSchema, Connected>({
  schema: settingsSchema,
  meta: metaSchema,
  resources: RESOURCES,
  dataSources: DATA_SOURCES,
  ...SETTINGS_RULES,
  plansWithout: ['default_tags'],
  realm: {
    reachedBy: async (call) => `account ${(await contextFor<Connected>(call, 'read', {}).session.identity()).account}`,
    namedIn(value) {
      const arn = childAt(value, 'arn');
      const account = arn?.kind === 'string' ? /^arn:(?:[^:]*:){3}(\d{12}):/.exec(arn.value)?.[1] : undefined;
      return account && `account ${account}`;
    },
  },
  async connect(config, host, value) {
    const { openSession } = await import('./session/session');
    const defaultTags = valueAt(value, ['default_tags', 0, 'tags']) ?? NULL;
    const tagSettings = tagSettingsOf(defaultTags, config.ignore_tags, host.workdir.env);
    // The official provider passes over a lone block that names no role.
    const roles = config.assume_role.length === 1 && !config.assume_role[0]!.role_arn ? [] : config.assume_role;
    const session = await openSession({ ...config, assume_role: roles }, host);
    return (occasion) => ({ session, tagSettings, occasion, workdir: host.workdir });
  },
});

export const aws: Provider = { ...native, resourceType: wrapping(native.resourceType, withIdentity) };
