import {
  AddTagsToResourceCommand,
  DeleteParameterCommand,
  DescribeParametersCommand,
  ListTagsForResourceCommand,
  PutParameterCommand,
  RemoveTagsFromResourceCommand,
  type ParameterMetadata,
  type ParameterTier,
  type PutParameterRequest,
} from '@aws-sdk/client-ssm';
import { SECOND } from '../../../language/values/time';
import type { Planned } from '../../native/fields';
import type { Notes } from '../../native/resource';
import { byAge } from '../adoption';
import type { Aws } from '../context';
import { awsResource } from '../resource';
import { fromTagList, toTagList, type Tags } from '../tags';
import { VERSIONED, parameterSchema, planParameter } from './parameter-schema';
import { getParameter, ssm } from './service';

/** For how long a deleted parameter may still hold its name. */
const REST = 30 * SECOND;
/** Regions and names, for the create that follows in a replacement. */
const deleted = new Set<string>();

const tagged = (ResourceId: string): { ResourceType: 'Parameter'; ResourceId: string } => ({
  ResourceType: 'Parameter',
  ResourceId,
});

const tagging = (name: string, tags: Tags | undefined): AddTagsToResourceCommand =>
  new AddTagsToResourceCommand({ ...tagged(name), Tags: toTagList(tags) });

const contents = (planned: Planned<typeof parameterSchema>, { memo }: Notes): PutParameterRequest => ({
  Name: planned.name,
  Type: planned.type,
  Value: planned.value_wo ?? (planned.insecure_value || planned.value),
  Description: planned.description || undefined,
  AllowedPattern: planned.allowed_pattern ?? '',
  KeyId: (planned.type === 'SecureString' && planned.key_id) || undefined,
  Tier: (memo.tier as ParameterTier | undefined) ?? planned.tier,
  DataType: planned.data_type,
});

async function metadataOf(name: string, aws: Aws): Promise<ParameterMetadata | undefined> {
  const ParameterFilters = [{ Key: 'Name', Option: 'Equals', Values: [name] }];
  const found = await aws.list(new DescribeParametersCommand({ ParameterFilters, MaxResults: 50 }), 'Parameters');
  return found[0];
}

export const parameter = awsResource({
  service: ssm,
  schema: parameterSchema,
  exactlyOneOf: [['value', 'insecure_value', 'value_wo']],
  needs: [
    ['value_wo', 'value_wo_version'],
    ['value_wo_version', 'value_wo'],
  ],
  tags: {
    read: async ({ name }, aws) => fromTagList((await aws.send(new ListTagsForResourceCommand(tagged(name)))).TagList),
    add: ({ name }, tags) => tagging(name, tags),
    remove: ({ name }, TagKeys) => new RemoveTagsFromResourceCommand({ ...tagged(name), TagKeys }),
  },
  plan: planParameter,
  async create(planned, aws, operation) {
    const { name: id, overwrite, tags_all } = planned;
    const Tags = toTagList(tags_all);
    // SSM refuses tags together with Overwrite.
    const command = new PutParameterCommand({
      ...contents(planned, operation),
      ...(overwrite ? { Overwrite: true } : { Tags }),
    });
    const isResting = deleted.has(`${aws.region} ${id}`);
    await aws.send(command, isResting ? { retry: { ParameterAlreadyExists: true }, retryFor: REST } : {});
    if (overwrite && Tags) {
      await operation.save({ id });
      await aws.send(tagging(id, tags_all));
    }
    return { id };
  },
  async read(prior, aws) {
    const { has_value_wo: isWriteOnly = false } = prior;
    const live = await getParameter(prior.id, !isWriteOnly, aws);
    const metadata = await metadataOf(live.Name!, aws);
    if (!metadata) return undefined;
    const isSecure = live.Type === 'SecureString';
    const isOpen = Boolean(prior.insecure_value) && !isSecure;
    return {
      name: live.Name,
      arn: live.ARN,
      type: live.Type,
      version: live.Version,
      has_value_wo: isWriteOnly,
      value: isWriteOnly ? '' : isOpen && !prior.value ? undefined : live.Value,
      insecure_value: isOpen ? live.Value : undefined,
      description: metadata.Description,
      allowed_pattern: metadata.AllowedPattern,
      key_id: (isSecure ? metadata.KeyId : prior.key_id) ?? '',
      tier: metadata.Tier,
      data_type: metadata.DataType,
    };
  },
  async update(planned, { name }, aws, operation) {
    await operation.step([...VERSIONED, 'has_value_wo'], async () => {
      const request = { ...contents(planned, operation), Overwrite: true };
      if (operation.changed('description')) request.Description ??= '';
      if (request.DataType === 'text') delete request.DataType;
      if (request.KeyId === 'alias/aws/ssm' && !operation.changed('key_id')) delete request.KeyId;
      // Every write needs a value, but a write-only one may change only with its version.
      if (planned.has_value_wo && !operation.changed('value_wo_version')) {
        request.Value = (await getParameter(name, true, aws)).Value;
      }
      const { Version } = await aws.send(new PutParameterCommand(request));
      // The value of an aws:ec2:image is checked after the call, and never shows if it is bad.
      const shows = async (): Promise<boolean> => (await getParameter(name, false, aws)).Version! >= Version!;
      await aws.waitUntil("the parameter's new version", shows);
    });
  },
  async delete({ name }, aws) {
    await aws.send(new DeleteParameterCommand({ Name: name }));
    deleted.add(`${aws.region} ${name}`);
  },
  import: () => ({ key_id: '' }),
  async adopt({ name, overwrite }, aws, intent) {
    if (overwrite) return 'absent';
    const { Version, LastModifiedDate } = await getParameter(name, false, aws);
    // Only the first version tells when a parameter was made.
    const found = byAge(LastModifiedDate, intent, { id: name });
    return Version === 1 || LastModifiedDate!.getTime() < intent.time ? found : undefined;
  },
});
