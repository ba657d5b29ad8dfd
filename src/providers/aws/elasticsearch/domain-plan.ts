// Which changes a domain can take in place. Replacing one loses its data, so an unknown value never causes that lightly.
import { GetCompatibleElasticsearchVersionsCommand } from '@aws-sdk/client-elasticsearch-service';
import type { Draft } from '../../native/draft';
import type { Aws } from '../context';
import { DENIED, unless } from '../session/errors';
import type { DomainFields } from './domain-schema';

async function canUpgrade(DomainName: string, target: string, aws: Aws): Promise<boolean> {
  const answer = await unless(DENIED, aws.find(new GetCompatibleElasticsearchVersionsCommand({ DomainName })));
  const upgrades = answer?.CompatibleElasticsearchVersions;
  return upgrades?.some(({ TargetVersions }) => TargetVersions?.includes(target)) ?? true;
}

export async function planDomain(draft: Draft<DomainFields>, aws: Aws): Promise<void> {
  const { prior, planned } = draft;
  if (!prior) return;
  const { domain_endpoint_options: endpoint, encrypt_at_rest: encryption } = prior;
  if (endpoint && !planned.domain_endpoint_options && draft.isKnown('domain_endpoint_options')) {
    // HTTPS stays as strict as it is.
    const custom = { custom_endpoint_enabled: false, custom_endpoint: '', custom_endpoint_certificate_arn: '' };
    draft.set({ domain_endpoint_options: { ...endpoint, ...custom } });
  }
  const isBefore67 = prior.elasticsearch_version.localeCompare('6.7', 'en', { numeric: true }) < 0;
  for (const name of ['encrypt_at_rest', 'node_to_node_encryption', 'advanced_security_options'] as const) {
    const [was, is] = [prior[name]?.enabled ?? false, planned[name]?.enabled];
    // These can be switched on from version 6.7, and never off.
    if (is !== undefined && is !== was && (was || isBefore67)) draft.replaceBecause(name);
  }
  if (encryption?.enabled && planned.encrypt_at_rest && planned.encrypt_at_rest.kms_key_id !== encryption.kms_key_id) {
    draft.replaceBecause('encrypt_at_rest');
  }
  if (draft.configValue('vpc_options').kind !== 'unknown' && !prior.vpc_options !== !planned.vpc_options) {
    draft.replaceBecause('vpc_options');
  }
  const version = planned.elasticsearch_version;
  if (version && version !== prior.elasticsearch_version && !(await canUpgrade(prior.domain_name, version, aws))) {
    draft.replaceBecause('elasticsearch_version');
  }
}
