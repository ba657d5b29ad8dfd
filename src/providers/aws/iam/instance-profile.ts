import {
  AddRoleToInstanceProfileCommand,
  CreateInstanceProfileCommand,
  DeleteInstanceProfileCommand,
  GetInstanceProfileCommand,
  RemoveRoleFromInstanceProfileCommand,
  TagInstanceProfileCommand,
  UntagInstanceProfileCommand,
  type InstanceProfile,
} from '@aws-sdk/client-iam';
import { timestamp } from '../../../language/values/time';
import { string } from '../../native/fields';
import { byAge } from '../adoption';
import type { Aws } from '../context';
import { fixed } from '../fields';
import { nameFields } from '../naming';
import { awsResource } from '../resource';
import { fromTagList, toTagList } from '../tags';
import { iam, nameFault, path } from './service';

const getProfile = async (InstanceProfileName: string, aws: Aws): Promise<InstanceProfile> =>
  (await aws.send(new GetInstanceProfileCommand({ InstanceProfileName }))).InstanceProfile!;

/** A profile holds one role. */
async function swapRole(
  InstanceProfileName: string,
  old: string | undefined,
  next: string | undefined,
  aws: Aws,
): Promise<void> {
  if (old) await aws.find(new RemoveRoleFromInstanceProfileCommand({ InstanceProfileName, RoleName: old }));
  if (!next) return;
  const retry = { NoSuchEntity: true, InvalidParameterValue: /Invalid IAM Instance Profile name/ } as const;
  await aws.send(new AddRoleToInstanceProfileCommand({ InstanceProfileName, RoleName: next }), { retry });
}

export const instanceProfile = awsResource({
  service: iam,
  schema: {
    ...nameFields(128, nameFault),
    path: path().forcesReplacement(),
    role: string().optional(),
    arn: fixed(),
    unique_id: fixed(),
    create_date: fixed(),
  },
  naming: {},
  tags: {
    add: ({ id }, tags) => new TagInstanceProfileCommand({ InstanceProfileName: id, Tags: toTagList(tags) }),
    remove: ({ id }, TagKeys) => new UntagInstanceProfileCommand({ InstanceProfileName: id, TagKeys }),
  },
  async create({ name: id, path: Path, role, tags_all }, aws, operation) {
    await aws.send(new CreateInstanceProfileCommand({ InstanceProfileName: id, Path, Tags: toTagList(tags_all) }));
    await operation.save({ id });
    await swapRole(id, undefined, role, aws);
    return { id };
  },
  async read({ id }, aws) {
    const found = await getProfile(id, aws);
    return {
      name: found.InstanceProfileName,
      path: found.Path,
      role: found.Roles?.[0]?.RoleName,
      arn: found.Arn,
      unique_id: found.InstanceProfileId,
      create_date: timestamp(found.CreateDate),
      tags_all: fromTagList(found.Tags),
    };
  },
  update: (planned, prior, aws, { step }) =>
    step(['role'], async () => {
      // The old role has left already if this apply deleted it.
      const held = (await getProfile(prior.id, aws)).Roles?.[0]?.RoleName;
      await swapRole(prior.id, held, planned.role, aws);
    }),
  async delete({ id, role }, aws) {
    await swapRole(id, role, undefined, aws);
    await aws.send(new DeleteInstanceProfileCommand({ InstanceProfileName: id }));
  },
  adopt: async ({ name }, aws, intent) => byAge((await getProfile(name, aws)).CreateDate, intent, { id: name }),
});
