import {
  CreateRoleCommand,
  DeleteRoleCommand,
  DeleteRolePermissionsBoundaryCommand,
  GetRoleCommand,
  ListInstanceProfilesForRoleCommand,
  PutRolePermissionsBoundaryCommand,
  RemoveRoleFromInstanceProfileCommand,
  TagRoleCommand,
  UntagRoleCommand,
  UpdateAssumeRolePolicyCommand,
  UpdateRoleCommand,
  UpdateRoleDescriptionCommand,
  type Role,
} from '@aws-sdk/client-iam';
import { timestamp } from '../../../language/values/time';
import { blocks, integer, set, string, type Found, type Planned } from '../../native/fields';
import { byAge } from '../adoption';
import { arnFault, parseArn } from '../arn';
import type { Aws } from '../context';
import { fixed, flag, text } from '../fields';
import { nameFields } from '../naming';
import { compact, policy } from '../policy/field';
import { awsResource, type WithCommon } from '../resource';
import { fromTagList, toTagList } from '../tags';
import { detachAll, holder, removeAllInline, type Holder } from './holder';
import { decodeDocument, iam, nameFault, path } from './service';

const schema = {
  ...nameFields(64, nameFault),
  path: path().forcesReplacement(),
  assume_role_policy: policy().required(),
  description: text(),
  max_session_duration: integer().default(3600).between(3600, 43200),
  permissions_boundary: text().check(arnFault),
  force_detach_policies: flag(),
  // Once set, these two are the whole truth. Unset, they report what other resources gave the role.
  managed_policy_arns: set(string()).optional().computed('fixed'),
  inline_policy: blocks({ name: string().optional(), policy: policy().optional() }, 'set').computed('fixed'),
  arn: fixed(),
  unique_id: fixed(),
  create_date: fixed(),
};

type Inline = Planned<typeof schema>['inline_policy'];

const NEW_PRINCIPAL = { retry: { MalformedPolicyDocument: /Invalid principal in policy/ } };

export const getRole = async (RoleName: string, aws: Aws): Promise<Role> =>
  (await aws.send(new GetRoleCommand({ RoleName }))).Role!;

/** What the resource and the data source both report. */
export const roleAttributes = (role: Role): Omit<Found<WithCommon<typeof schema>>, 'region'> => ({
  id: role.RoleName,
  name: role.RoleName,
  path: role.Path,
  assume_role_policy: decodeDocument(role.AssumeRolePolicyDocument),
  description: role.Description ?? '',
  max_session_duration: role.MaxSessionDuration,
  permissions_boundary: role.PermissionsBoundary?.PermissionsBoundaryArn ?? '',
  arn: role.Arn,
  unique_id: role.RoleId,
  create_date: timestamp(role.CreateDate),
});

async function readInline(policies: Holder): Promise<Inline> {
  const names = await policies.inlineNames();
  const found = await Promise.all(names.map(async (name) => ({ name, policy: await policies.inline(name) })));
  return found.filter((each) => each.policy);
}

async function setInline(policies: Holder, before: Inline, after: Inline): Promise<void> {
  for (const { name } of before) if (name && !after.some((each) => each.name === name)) await policies.remove(name);
  for (const { name, policy: document } of after) {
    const isThere = before.some((each) => each.name === name && each.policy === document);
    if (name && document && !isThere) await policies.put(name, document);
  }
}

async function setAttached(policies: Holder, before: readonly string[], after: readonly string[]): Promise<void> {
  for (const arn of before) if (!after.includes(arn)) await policies.detach(arn);
  for (const arn of after) if (!before.includes(arn)) await policies.attach(arn);
}

export const role = awsResource({
  service: iam,
  schema,
  naming: {},
  tags: {
    add: ({ id }, tags) => new TagRoleCommand({ RoleName: id, Tags: toTagList(tags) }),
    remove: ({ id }, TagKeys) => new UntagRoleCommand({ RoleName: id, TagKeys }),
  },
  async create(planned, aws, operation) {
    const command = new CreateRoleCommand({
      RoleName: planned.name,
      Path: planned.path,
      AssumeRolePolicyDocument: compact(planned.assume_role_policy),
      Description: planned.description || undefined,
      MaxSessionDuration: planned.max_session_duration,
      PermissionsBoundary: planned.permissions_boundary || undefined,
      Tags: toTagList(planned.tags_all),
    });
    await aws.send(command, NEW_PRINCIPAL);
    const id = planned.name;
    await operation.save({ id });
    // For a moment, a new role may be missing, or have its unique ID in place of an ARN.
    await aws.waitUntil('the new role to show in reads', async () => parseArn((await getRole(id, aws)).Arn));
    await setInline(holder('role', id, aws), [], planned.inline_policy ?? []);
    await setAttached(holder('role', id, aws), [], planned.managed_policy_arns ?? []);
    return { id };
  },
  async read({ id, arn }, aws) {
    const policies = holder('role', id, aws);
    const [found, managed_policy_arns, inline_policy] = await Promise.all([
      getRole(id, aws),
      policies.attachedArns(),
      readInline(policies),
    ]);
    return {
      ...roleAttributes(found),
      arn: parseArn(found.Arn) ? found.Arn : arn,
      managed_policy_arns,
      inline_policy,
      tags_all: fromTagList(found.Tags),
    };
  },
  async update(planned, prior, aws, { step }) {
    const { id: RoleName } = prior;
    const {
      description: Description,
      max_session_duration: MaxSessionDuration,
      permissions_boundary: boundary,
    } = planned;
    const policies = holder('role', RoleName, aws);
    await step(['assume_role_policy'], () => {
      const PolicyDocument = compact(planned.assume_role_policy);
      return aws.send(new UpdateAssumeRolePolicyCommand({ RoleName, PolicyDocument }), NEW_PRINCIPAL);
    });
    // UpdateRole could set both, but each call is a right of its own, and these are the ones that Terraform needs.
    await step(['description'], () => aws.send(new UpdateRoleDescriptionCommand({ RoleName, Description })));
    await step(['max_session_duration'], () => aws.send(new UpdateRoleCommand({ RoleName, MaxSessionDuration })));
    await step(['permissions_boundary'], () =>
      boundary
        ? aws.send(new PutRolePermissionsBoundaryCommand({ RoleName, PermissionsBoundary: boundary }))
        : aws.send(new DeleteRolePermissionsBoundaryCommand({ RoleName })),
    );
    await step(['inline_policy'], () => setInline(policies, prior.inline_policy, planned.inline_policy));
    await step(['managed_policy_arns'], () =>
      setAttached(policies, prior.managed_policy_arns ?? [], planned.managed_policy_arns ?? []),
    );
  },
  async delete({ id: RoleName, force_detach_policies: forced, managed_policy_arns, inline_policy }, aws) {
    const profiles = await aws.list(new ListInstanceProfilesForRoleCommand({ RoleName }), 'InstanceProfiles');
    for (const { InstanceProfileName } of profiles) {
      await aws.find(new RemoveRoleFromInstanceProfileCommand({ RoleName, InstanceProfileName }));
    }
    if (forced || managed_policy_arns?.length) await detachAll(holder('role', RoleName, aws));
    if (forced || inline_policy.length > 0) await removeAllInline(holder('role', RoleName, aws));
    await aws.send(new DeleteRoleCommand({ RoleName }), { retry: { DeleteConflict: true } });
  },
  adopt: async ({ name }, aws, intent) => byAge((await getRole(name, aws)).CreateDate, intent, { id: name }),
});
