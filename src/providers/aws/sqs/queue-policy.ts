import { SetQueueAttributesCommand } from '@aws-sdk/client-sqs';
import { identifier } from '../fields';
import { policy } from '../policy/field';
import { awsResource } from '../resource';
import { attributesOf, awaitAttributes, setAttributes, notShown, sqs } from './service';

export const queuePolicy = awsResource({
  service: sqs,
  schema: { queue_url: identifier(), policy: policy().required() },
  version: 1,
  upgrade: (stored, version) => (version === 0 ? { ...stored, id: stored.queue_url ?? null } : undefined),
  occupant: async ({ queue_url: id }, aws) => ((await attributesOf(id, aws)).Policy ? { id } : undefined),
  async create({ queue_url: id, policy: Policy }, aws, { save }) {
    await aws.send(new SetQueueAttributesCommand({ QueueUrl: id, Attributes: { Policy } }));
    await save({ id });
    await awaitAttributes(id, { Policy }, aws);
    return { id };
  },
  async read({ id }, aws) {
    const { Policy } = await attributesOf(id, aws);
    return Policy ? { queue_url: id, policy: Policy } : undefined;
  },
  update: ({ policy: Policy }, { id }, aws) => setAttributes(id, { Policy }, aws),
  delete: ({ id }, aws) => setAttributes(id, { Policy: '' }, aws),
  async adopt({ queue_url: id, policy: Policy }, aws) {
    const live = await attributesOf(id, aws);
    return live.Policy && notShown(live, { Policy }, aws).length === 0 ? { id } : 'absent';
  },
});
