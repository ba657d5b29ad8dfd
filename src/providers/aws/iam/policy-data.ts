import { ListPoliciesCommand } from '@aws-sdk/client-iam';
import { map, number, string } from '../../native/fields';
import { ProviderError } from '../../provider';
import { arnFault } from '../arn';
import type { Aws } from '../context';
import { awsDataSource, steady } from '../data-source';
import { readPolicy } from './managed-policy';
import { iam } from './service';

async function search(name: string | undefined, PathPrefix: string | undefined, aws: Aws): Promise<string> {
  const listing = new ListPoliciesCommand({ PathPrefix: PathPrefix || undefined, MaxItems: 1000 });
  const [found, another] = (await aws.list(listing, 'Policies')).filter((each) => !name || each.PolicyName === name);
  if (!found) throw new ProviderError('No such policy', 'No IAM policy has this name and path.');
  if (another)
    throw new ProviderError('Several policies match', 'Give the arn, or a name and a path_prefix that fit one.');
  return found.Arn!;
}

export const policyData = awsDataSource({
  service: iam,
  schema: {
    arn: steady.optional().check(arnFault),
    name: steady.optional(),
    path_prefix: string().optional(),
    id: steady,
    path: steady,
    policy_id: steady,
    description: steady,
    policy: string().computed(),
    attachment_count: number().computed(),
    tags: map(string()).optional().computed(),
  },
  atMostOneOf: [
    ['arn', 'name'],
    ['arn', 'path_prefix'],
  ],
  async read({ arn, name, path_prefix }, aws) {
    const found = await readPolicy(arn || (await search(name, path_prefix, aws)), aws);
    return { ...found, tags: found.tags_all };
  },
});
