import { asJson } from '../../meanings';
import { ONLY, from, lastSegment, parent, unique, type Name, type Place, type Rows, type Rule } from '../../vocabulary';
import { asPolicy, inOwnAccount, policyOf } from './words';

const repository = parent('aws_ecr_repository', 'repository');

const ecsCluster = (place: Place): Name => parent('aws_ecs_cluster', lastSegment(place));
const service = (place: Place): Name => parent('aws_ecs_service', ecsCluster('cluster'), lastSegment(place));

const eksCluster = parent('aws_eks_cluster', 'cluster_name');
const inCluster: Rule = { livesIn: eksCluster };
const accessEntry = parent('aws_eks_access_entry', eksCluster, 'principal_arn');

/** An entry holds its principal's unique ID, so it admits no successor, though that has the same ARN. */
function principal(kind: 'role' | 'user'): Name {
  const { places, read } = inOwnAccount('principal_arn', 'access_entry_arn', new RegExp(`:${kind}/(?:.*/)?(.+)`));
  return parent(
    `aws_iam_${kind}`,
    from(places, (...arns) => read(...arns)?.toLowerCase()),
  );
}

export const containers: Rows = {
  aws_ecr_lifecycle_policy: { livesIn: repository, owns: 'lifecycle policy' },
  aws_ecr_pull_through_cache_rule: unique('ecr_repository_prefix'),
  aws_ecr_registry_policy: { name: ONLY, compare: { policy: asPolicy } },
  aws_ecr_registry_scanning_configuration: { name: ONLY },
  aws_ecr_replication_configuration: { name: ONLY },
  aws_ecr_repository: unique('name'),
  aws_ecr_repository_creation_template: unique('prefix'),
  aws_ecr_repository_policy: policyOf(repository),
  aws_ecrpublic_repository: unique('repository_name'),
  aws_ecrpublic_repository_policy: policyOf(parent('aws_ecrpublic_repository', 'repository_name')),

  aws_ecs_cluster: { name: ['name'] },
  aws_ecs_cluster_capacity_providers: { livesIn: ecsCluster('cluster_name'), owns: 'capacity providers' },
  aws_ecs_express_gateway_service: { livesIn: ecsCluster('cluster') },
  aws_ecs_service: {
    name: service('name'),
    livesIn: ecsCluster('cluster'),
    onImport: { wait_for_steady_state: false },
  },
  aws_ecs_task_set: { livesIn: service('service') },

  aws_eks_access_entry: {
    name: accessEntry,
    refusesTakenName: true,
    livesIn: [eksCluster, principal('role'), principal('user')],
  },
  aws_eks_access_policy_association: { name: [accessEntry, 'policy_arn'], livesIn: [accessEntry, eksCluster] },
  aws_eks_addon: { ...inCluster, compare: { configuration_values: asJson } },
  aws_eks_capability: inCluster,
  aws_eks_cluster: unique('name'),
  aws_eks_fargate_profile: inCluster,
  aws_eks_identity_provider_config: inCluster,
  aws_eks_node_group: inCluster,
  aws_eks_pod_identity_association: inCluster,
};
