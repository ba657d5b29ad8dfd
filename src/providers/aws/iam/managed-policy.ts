import {
  CreatePolicyCommand,
  CreatePolicyVersionCommand,
  DeletePolicyCommand,
  DeletePolicyVersionCommand,
  GetPolicyCommand,
  GetPolicyVersionCommand,
  ListPolicyVersionsCommand,
  TagPolicyCommand,
  UntagPolicyCommand,
  type PolicyVersion,
} from '@aws-sdk/client-iam';
import { SECOND } from '../../../language/values/time';
import { integer, number, type Found } from '../../native/fields';
import { byAge } from '../adoption';
import type { Aws } from '../context';
import { fixed, text } from '../fields';
import { nameFields } from '../naming';
import { compact, policy } from '../policy/field';
import { awsResource, type WithCommon } from '../resource';
import { fromTagList, toTagList } from '../tags';
import { decodeDocument, iam, nameFault, path } from './service';

const MOST_VERSIONS = 5;

const schema = {
  ...nameFields(128, nameFault),
  path: path().forcesReplacement(),
  description: text().forcesReplacement(),
  policy: policy().required(),
  delay_after_policy_creation_in_ms: integer().unsupported(),
  arn: fixed(),
  policy_id: fixed(),
  // Other resources change it, never an update of this one.
  attachment_count: number().computed('fixed'),
};

/** What the resource and the data source both report. */
export async function readPolicy(PolicyArn: string, aws: Aws): Promise<Found<WithCommon<typeof schema>>> {
  const found = (await aws.send(new GetPolicyCommand({ PolicyArn }))).Policy!;
  const version = new GetPolicyVersionCommand({ PolicyArn, VersionId: found.DefaultVersionId });
  // The policy exists, so a version that is missing is lag, and must not pass for a deleted policy.
  const { PolicyVersion: current } = await aws.waitUntil("the policy's default version", () => aws.send(version));
  return {
    id: found.Arn,
    arn: found.Arn,
    name: found.PolicyName,
    path: found.Path,
    description: found.Description ?? '',
    policy: decodeDocument(current!.Document),
    policy_id: found.PolicyId,
    attachment_count: found.AttachmentCount,
    tags_all: fromTagList(found.Tags),
  };
}

/** Deletes the oldest versions, but never the one in force, until only so many are left. */
async function pruneVersions(PolicyArn: string, keep: number, aws: Aws): Promise<void> {
  const versions = await aws.list(new ListPolicyVersionsCommand({ PolicyArn }), 'Versions');
  const serial = (version: PolicyVersion): number => parseInt(version.VersionId!.slice(1));
  const spare = versions.filter((version) => !version.IsDefaultVersion).sort((a, b) => serial(a) - serial(b));
  for (const { VersionId } of spare.slice(0, Math.max(0, versions.length - keep))) {
    await aws.find(new DeletePolicyVersionCommand({ PolicyArn, VersionId }));
  }
}

export const managedPolicy = awsResource({
  service: iam,
  schema,
  naming: {},
  tags: {
    add: ({ id }, tags) => new TagPolicyCommand({ PolicyArn: id, Tags: toTagList(tags) }),
    remove: ({ id }, TagKeys) => new UntagPolicyCommand({ PolicyArn: id, TagKeys }),
  },
  async create(planned, aws) {
    const command = new CreatePolicyCommand({
      PolicyName: planned.name,
      Path: planned.path,
      Description: planned.description || undefined,
      PolicyDocument: compact(planned.policy),
      Tags: toTagList(planned.tags_all),
    });
    return { id: (await aws.send(command)).Policy!.Arn };
  },
  read: ({ id }, aws) => readPolicy(id, aws),
  update: (planned, { id: PolicyArn }, aws, { step }) =>
    step(['policy'], async () => {
      await pruneVersions(PolicyArn, MOST_VERSIONS - 1, aws);
      const PolicyDocument = compact(planned.policy);
      await aws.send(new CreatePolicyVersionCommand({ PolicyArn, PolicyDocument, SetAsDefault: true }));
    }),
  async delete({ id: PolicyArn }, aws) {
    await pruneVersions(PolicyArn, 1, aws);
    // A detach that has just been made may not show yet.
    await aws.send(new DeletePolicyCommand({ PolicyArn }), { retry: { DeleteConflict: true }, retryFor: 20 * SECOND });
  },
  async adopt(planned, aws, intent) {
    const id = `arn:${aws.partition}:iam::${(await aws.identity()).account}:policy${planned.path}${planned.name}`;
    const { Policy } = await aws.send(new GetPolicyCommand({ PolicyArn: id }));
    return byAge(Policy!.CreateDate, intent, { id });
  },
});
