import {
  CreateAliasCommand,
  DeleteAliasCommand,
  ListAliasesCommand,
  UpdateAliasCommand,
  type AliasListEntry,
} from '@aws-sdk/client-kms';
import { MINUTE } from '../../../language/values/time';
import { string } from '../../native/fields';
import { mayBeFrom } from '../adoption';
import type { Aws } from '../context';
import { fixed } from '../fields';
import { nameFields } from '../naming';
import { awsResource } from '../resource';
import { keyIdOf, kms, sameKey } from './service';

const NEW_KEY = { retry: { NotFound: true }, retryFor: 3 * MINUTE } as const;

function nameFault(name: string): string | undefined {
  if (name.startsWith('alias/aws/')) return 'must not begin with "alias/aws/", which AWS keeps for itself';
  return /^alias\/[\w/-]*$/.test(name) ? undefined : 'must be "alias/" followed by letters, digits, "/", "_" or "-"';
}

async function findAlias(name: string, aws: Aws): Promise<AliasListEntry | undefined> {
  const aliases = await aws.list(new ListAliasesCommand({ Limit: 100 }), 'Aliases');
  return aliases.find((each) => each.AliasName === name);
}

export const alias = awsResource({
  service: kms,
  schema: {
    ...nameFields(256, nameFault),
    target_key_id: string().required().equivalentWhen('same key, by ID and by ARN', sameKey),
    arn: fixed(),
    target_key_arn: string().computed(['target_key_id']),
  },
  naming: { defaultPrefix: 'alias/' },
  async create({ name, target_key_id }, aws) {
    await aws.send(new CreateAliasCommand({ AliasName: name, TargetKeyId: target_key_id }), NEW_KEY);
    return { id: name };
  },
  async read({ id }, aws) {
    const found = await findAlias(id, aws);
    if (!found) return undefined;
    const { AliasArn: arn, TargetKeyId: target = '' } = found;
    const target_key_id = keyIdOf(target);
    return { name: id, arn, target_key_id, target_key_arn: arn!.replace(/:alias\/.*/, `:key/${target_key_id}`) };
  },
  async update({ target_key_id }, { id }, aws, { step }) {
    await step(['target_key_id'], async () => {
      await aws.send(new UpdateAliasCommand({ AliasName: id, TargetKeyId: target_key_id }), NEW_KEY);
      // What is encrypted through the alias next must not go to the old key.
      const shows = async (): Promise<boolean> =>
        keyIdOf((await findAlias(id, aws))?.TargetKeyId ?? '') === keyIdOf(target_key_id);
      await aws.waitUntil("the alias's new target", shows, { times: 3 });
    });
  },
  delete: ({ id }, aws) => aws.send(new DeleteAliasCommand({ AliasName: id })),
  async adopt({ name, target_key_id }, aws, intent) {
    const found = await findAlias(name, aws);
    const isOurs = found && keyIdOf(found.TargetKeyId ?? '') === keyIdOf(target_key_id);
    return isOurs && mayBeFrom(found.CreationDate, intent) ? { id: name } : 'absent';
  },
});
