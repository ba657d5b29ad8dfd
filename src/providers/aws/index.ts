import { childAt, valueAt } from '../../language/values/path';
import { NULL } from '../../language/values/value';
import { contextFor, provider } from '../native/provider';
import * as account from './account';
import * as cloudformation from './cloudformation';
import type { Connected } from './context';
import * as elasticsearch from './elasticsearch';
import * as iam from './iam';
import { withIdentities } from './identities';
import * as kms from './kms';
import * as lambda from './lambda';
import * as logs from './logs';
import { SETTINGS_RULES, metaSchema, sessionSettings, settingsSchema } from './settings';
import * as sns from './sns';
import * as sqs from './sqs';
import * as ssm from './ssm';
import { tagSettingsOf } from './tags';

// Each folder's index only lists its types. A type, and the client that it uses, is imported on first use.
const SERVICES = [account, cloudformation, elasticsearch, iam, kms, lambda, logs, sns, sqs, ssm];

export const aws = provider<typeof settingsSchema, Connected>({
  schema: settingsSchema,
  meta: metaSchema,
  resources: withIdentities(Object.assign({}, ...SERVICES.map((service) => service.resources))),
  dataSources: Object.assign({}, ...SERVICES.map((service) => service.dataSources)),
  ...SETTINGS_RULES,
  plansWithout: ['default_tags'],
  realm: {
    reachedBy: async (call) => `account ${(await contextFor<Connected>(call, 'read', {}).session.identity()).account}`,
    namedIn(value) {
      const arn = childAt(value, 'arn');
      return (
        (arn?.kind === 'string' && arn.value.match(/^arn:(?:[^:]*:){3}(\d{12}):/)?.[1]?.replace(/^/, 'account ')) ||
        undefined
      );
    },
  },
  async connect(config, host, value) {
    const { openSession } = await import('./session/session');
    const tagSettings = tagSettingsOf(
      valueAt(value, ['default_tags', 0, 'tags']) ?? NULL,
      config.ignore_tags,
      host.workdir.env,
    );
    const session = await openSession(sessionSettings(config, host.workdir.env), host);
    return (occasion) => ({ session, tagSettings, occasion, workdir: host.workdir });
  },
});
