import { millisecondsIn } from '../../../language/values/time';
import type { Timeouts } from '../context';
import { identifier } from '../fields';
import { awsResource } from '../resource';
import { accessPolicies } from './domain-schema';
import { configure, describeDomain, elasticsearch, settle, startChange } from './service';

const TIMEOUTS = { update: '60m', delete: '90m' };

const idFor = (name: string): string => `esd-policy-${name}`;

export const domainPolicy = awsResource({
  service: elasticsearch,
  schema: { domain_name: identifier(), access_policies: accessPolicies.required() },
  timeouts: TIMEOUTS,
  occupant: async ({ domain_name: id }, aws) => ((await describeDomain(id, aws))?.AccessPolicies ? { id } : undefined),
  async create(planned, aws, { save }) {
    // To AWS this is an update of the domain, and the update timeout governs it.
    const limit = millisecondsIn((planned as { timeouts?: Timeouts }).timeouts?.update || TIMEOUTS.update);
    const id = idFor(planned.domain_name);
    await startChange(planned.domain_name, { AccessPolicies: planned.access_policies }, aws, limit);
    await save({ id });
    await settle(planned.domain_name, aws, limit);
    return { id };
  },
  async read({ domain_name }, aws, { memo }) {
    const live = await describeDomain(domain_name, aws);
    if (!live?.AccessPolicies) return undefined;
    // No attribute holds the domain's ARN, which the comparison of policies needs.
    memo.arn = live.ARN!;
    return { access_policies: live.AccessPolicies };
  },
  update: ({ access_policies }, { domain_name }, aws, { step }) =>
    step(['access_policies'], () => configure(domain_name, { AccessPolicies: access_policies }, aws)),
  async delete({ domain_name }, aws) {
    if (await describeDomain(domain_name, aws)) await configure(domain_name, { AccessPolicies: '' }, aws);
  },
  import: (domain_name) => ({ id: idFor(domain_name), domain_name }),
  async adopt({ domain_name, access_policies }, aws) {
    const live = await describeDomain(domain_name, aws);
    if (!live?.AccessPolicies) return 'absent';
    const meaning = (text: string): string => accessPolicies.attribute.equivalence!.canonical!(text, { arn: live.ARN });
    return meaning(access_policies) === meaning(live.AccessPolicies) ? { id: idFor(domain_name) } : 'absent';
  },
});
