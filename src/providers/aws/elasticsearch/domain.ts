import {
  AddTagsCommand,
  CreateElasticsearchDomainCommand,
  DeleteElasticsearchDomainCommand,
  DescribeElasticsearchDomainCommand,
  DescribeElasticsearchDomainConfigCommand,
  GetUpgradeStatusCommand,
  ListTagsCommand,
  RemoveTagsCommand,
  UpgradeElasticsearchDomainCommand,
} from '@aws-sdk/client-elasticsearch-service';
import { ProviderError } from '../../provider';
import { byAge } from '../adoption';
import type { Aws } from '../context';
import { awsResource } from '../resource';
import { fromTagList, toTagList } from '../tags';
import { planDomain } from './domain-plan';
import { SETTINGS, domainSchema } from './domain-schema';
import { attributesFrom, settingsRequest } from './domain-settings';
import { configure, describeDomain, elasticsearch, isSettled, settle } from './service';

async function upgrade(DomainName: string, TargetVersion: string, aws: Aws): Promise<void> {
  await aws.send(new UpgradeElasticsearchDomainCommand({ DomainName, TargetVersion }));
  await aws.waitUntil("the domain's upgrade", async () => {
    const live = await describeDomain(DomainName, aws);
    if (!isSettled(live)) return false;
    if (live?.ElasticsearchVersion === TargetVersion) return true;
    const { StepStatus, UpgradeStep } = await aws.send(new GetUpgradeStatusCommand({ DomainName }));
    if (StepStatus !== 'FAILED') return false;
    const detail = `It stopped at the step ${UpgradeStep}. The domain's upgrade history says why.`;
    throw new ProviderError("The domain's upgrade failed", detail, ['elasticsearch_version']);
  });
}

export const domain = awsResource({
  service: elasticsearch,
  schema: domainSchema,
  timeouts: { create: '60m', update: '60m', delete: '90m' },
  tags: {
    read: async ({ arn }, aws) => fromTagList((await aws.send(new ListTagsCommand({ ARN: arn }))).TagList),
    add: ({ arn }, tags) => new AddTagsCommand({ ARN: arn, TagList: toTagList(tags) }),
    remove: ({ arn }, TagKeys) => new RemoveTagsCommand({ ARN: arn, TagKeys }),
  },
  plan: planDomain,
  // AWS might take the create for an update of that domain.
  occupant: async ({ domain_name: id }, aws) => (await describeDomain(id, aws)) && { id },
  async create(planned, aws, { save, wasFree }) {
    const { domain_name: DomainName } = planned;
    if (!wasFree && (await describeDomain(DomainName, aws))) {
      throw new ProviderError('The domain exists', 'Import it, or choose another name.', ['domain_name']);
    }
    // A create takes only a part of the Auto-Tune options, so they follow in an update.
    const given = SETTINGS.filter((name) => planned[name] && name !== 'auto_tune_options');
    const command = new CreateElasticsearchDomainCommand({
      ...settingsRequest(planned, undefined, given),
      DomainName,
      ElasticsearchVersion: planned.elasticsearch_version,
      TagList: toTagList(planned.tags_all),
    });
    const id = (await aws.send(command)).DomainStatus!.ARN;
    await save({ id, arn: id });
    await settle(DomainName, aws);
    if (planned.auto_tune_options) {
      await configure(DomainName, settingsRequest(planned, undefined, ['auto_tune_options']), aws);
    }
    return { id };
  },
  async read(prior, aws) {
    const { domain_name: DomainName } = prior;
    const live = await describeDomain(DomainName, aws);
    if (!live) return undefined;
    const { DomainConfig } = await aws.send(new DescribeElasticsearchDomainConfigCommand({ DomainName }));
    return { ...attributesFrom(live, DomainConfig?.AutoTuneOptions?.Options, prior), id: live.ARN };
  },
  async update(planned, prior, aws, { changed, step }) {
    const names = SETTINGS.filter((name) => changed(name));
    await step(names, () => configure(prior.domain_name, settingsRequest(planned, prior, names), aws));
    if (planned.elasticsearch_version === prior.elasticsearch_version) return;
    await upgrade(prior.domain_name, planned.elasticsearch_version, aws);
  },
  async delete({ domain_name: DomainName }, aws) {
    await aws.send(new DeleteElasticsearchDomainCommand({ DomainName }));
    await aws.waitUntil('the domain to be deleted', async () => {
      const live = (await aws.find(new DescribeElasticsearchDomainCommand({ DomainName })))?.DomainStatus;
      return !live || (live.Deleted && !live.Processing);
    });
  },
  import: (id) => ({ domain_name: id.replace(/^arn:.*:domain\//, '') }),
  async adopt({ domain_name: DomainName }, aws, intent) {
    const live = await describeDomain(DomainName, aws);
    if (!live) return 'absent';
    const { DomainConfig } = await aws.send(new DescribeElasticsearchDomainConfigCommand({ DomainName }));
    return byAge(DomainConfig?.ElasticsearchVersion?.Status?.CreationDate, intent, { id: live.ARN });
  },
});
