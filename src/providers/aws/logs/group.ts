import {
  AssociateKmsKeyCommand,
  CreateLogGroupCommand,
  DeleteLogGroupCommand,
  DeleteRetentionPolicyCommand,
  DescribeLogGroupsCommand,
  DisassociateKmsKeyCommand,
  ListTagsForResourceCommand,
  PutLogGroupDeletionProtectionCommand,
  PutRetentionPolicyCommand,
  TagResourceCommand,
  UntagResourceCommand,
  type LogGroup,
} from '@aws-sdk/client-cloudwatch-logs';
import { MINUTE } from '../../../language/values/time';
import { bool, integer, map, number, string, type Found } from '../../native/fields';
import { ProviderError } from '../../provider';
import { byAge } from '../adoption';
import type { Aws } from '../context';
import { awsDataSource, steady } from '../data-source';
import { fixed, flag, text } from '../fields';
import { nameFields } from '../naming';
import { awsResource } from '../resource';
import type { Tags } from '../tags';
import { logs } from './service';

const DAYS = [
  0, 1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 2192, 2557, 2922, 3288, 3653,
];

const schema = {
  ...nameFields(512, (name) => (/^[\w./#-]+$/.test(name) ? undefined : 'must be letters, digits or any of _ . / # -')),
  retention_in_days: integer()
    .default(0)
    .oneOf(...DAYS),
  kms_key_id: text(),
  log_group_class: string()
    .optional()
    .computed('fixed')
    .forcesReplacement()
    .oneOf('STANDARD', 'INFREQUENT_ACCESS', 'DELIVERY'),
  deletion_protection_enabled: flag().computed('fixed').clearable(),
  skip_destroy: flag(),
  arn: fixed(),
};

/** A short name can be the prefix of thousands, so this stops at the page that holds it. */
async function findGroup(name: string, aws: Aws, nextToken?: string): Promise<LogGroup | undefined> {
  const page = await aws.send(new DescribeLogGroupsCommand({ logGroupNamePrefix: name, nextToken }));
  const found = page.logGroups?.find(({ logGroupName }) => logGroupName === name);
  return found ?? (page.nextToken ? findGroup(name, aws, page.nextToken) : undefined);
}

const attributesOf = (live: LogGroup): Found<typeof schema> => ({
  name: live.logGroupName,
  arn: live.arn!.replace(/:\*$/, ''),
  retention_in_days: live.retentionInDays ?? 0,
  kms_key_id: live.kmsKeyId ?? '',
  log_group_class: live.logGroupClass ?? '',
  deletion_protection_enabled: live.deletionProtectionEnabled ?? false,
});

const tagsOf = async (resourceArn: string, aws: Aws): Promise<Tags> =>
  (await aws.send(new ListTagsForResourceCommand({ resourceArn }))).tags ?? {};

export const group = awsResource({
  service: logs,
  schema,
  naming: {},
  tags: {
    read: ({ arn }, aws) => tagsOf(arn, aws),
    add: ({ arn }, tags) => new TagResourceCommand({ resourceArn: arn, tags }),
    remove: ({ arn }, tagKeys) => new UntagResourceCommand({ resourceArn: arn, tagKeys }),
  },
  plan(draft) {
    // AWS sets the retention of this class.
    if (draft.prior?.log_group_class === 'DELIVERY') draft.set({ retention_in_days: draft.prior.retention_in_days });
  },
  async create(planned, aws, { save }) {
    const { name: logGroupName, retention_in_days: retentionInDays, tags_all: tags = {} } = planned;
    const command = new CreateLogGroupCommand({
      logGroupName,
      kmsKeyId: planned.kms_key_id || undefined,
      logGroupClass: planned.log_group_class,
      deletionProtectionEnabled: planned.deletion_protection_enabled || undefined,
      tags: Object.keys(tags).length > 0 ? tags : undefined,
    });
    await aws.send(command);
    if (retentionInDays && planned.log_group_class !== 'DELIVERY') {
      await save({ id: logGroupName });
      await aws.send(new PutRetentionPolicyCommand({ logGroupName, retentionInDays }), { retry: logs.notFound });
    }
    return { id: logGroupName };
  },
  async read({ id }, aws) {
    const live = await findGroup(id, aws);
    return live && attributesOf(live);
  },
  async update(planned, { id: logGroupName }, aws, { step }) {
    const { retention_in_days: retentionInDays, kms_key_id: kmsKeyId } = planned;
    await step(['retention_in_days'], () =>
      retentionInDays
        ? aws.send(new PutRetentionPolicyCommand({ logGroupName, retentionInDays }))
        : aws.send(new DeleteRetentionPolicyCommand({ logGroupName })),
    );
    await step(['kms_key_id'], () =>
      kmsKeyId
        ? aws.send(new AssociateKmsKeyCommand({ logGroupName, kmsKeyId }))
        : aws.send(new DisassociateKmsKeyCommand({ logGroupName })),
    );
    const protection = {
      logGroupIdentifier: logGroupName,
      deletionProtectionEnabled: planned.deletion_protection_enabled,
    };
    await step(['deletion_protection_enabled'], () => aws.send(new PutLogGroupDeletionProtectionCommand(protection)));
  },
  delete: async ({ id, skip_destroy }, aws) =>
    skip_destroy || aws.send(new DeleteLogGroupCommand({ logGroupName: id }), { retryFor: MINUTE }),
  async adopt({ name }, aws, intent) {
    const live = await findGroup(name, aws);
    if (!live) return 'absent';
    return byAge(new Date(live.creationTime!), intent, { id: name });
  },
});

export const groupData = awsDataSource({
  service: logs,
  schema: {
    name: string().required(),
    id: steady,
    arn: steady,
    creation_time: number().computed(),
    retention_in_days: number().computed(),
    kms_key_id: string().computed(),
    log_group_class: string().computed(),
    deletion_protection_enabled: bool().computed(),
    tags: map(string()).optional().computed(),
  },
  async read({ name }, aws) {
    const live = await findGroup(name, aws);
    if (!live) throw new ProviderError('No such log group', `No log group in ${aws.region} has this name.`, ['name']);
    const attributes = attributesOf(live);
    return { ...attributes, id: name, creation_time: live.creationTime, tags: await tagsOf(attributes.arn!, aws) };
  },
});
