import { named, type Book, type Name, type Rows, type Rule } from '../vocabulary';

const NAME = 'metadata.0.name';
const namespace = named('kubernetes_namespace_v1', 'metadata.0.namespace');
const namespaced = (kind: string): Name => named(`kubernetes_${kind}_v1`, namespace, NAME);

/** The row of each kind, under both of its types: with `_v1`, and without. */
const kinds = (names: readonly string[], row: (kind: string) => Rule): Rows =>
  Object.fromEntries(
    names.flatMap((kind) => [`kubernetes_${kind}`, `kubernetes_${kind}_v1`].map((type) => [type, row(kind)])),
  );

const inCluster = (kind: string): Rule => ({ name: named(`kubernetes_${kind}_v1`, NAME), refusesTakenName: true });
const inNamespace = (kind: string): Rule => ({ name: namespaced(kind), refusesTakenName: true, livesIn: namespace });

// The server takes away the fields that a manager wrote before and now leaves out.
const dataOf = (kind: string): Rule => ({
  name: [namespaced(kind), 'field_manager'],
  livesIn: namespaced(kind),
  steering: ['force'],
});
const marks: Rule = {
  name: ['api_version', 'kind', 'metadata.0.namespace', NAME, 'field_manager'],
  steering: ['force'],
};

// prettier-ignore
const NAMESPACED = [
  'config_map', 'cron_job', 'deployment', 'ingress', 'job', 'limit_range', 'network_policy', 'pod_disruption_budget',
  'resource_quota', 'role', 'role_binding', 'secret', 'service', 'service_account', 'stateful_set',
];

export const kubernetes: Book = {
  resources: {
    ...kinds(['cluster_role', 'cluster_role_binding', 'namespace', 'persistent_volume', 'storage_class'], inCluster),
    ...kinds(NAMESPACED, inNamespace),
    kubernetes_daemon_set_v1: inNamespace('daemon_set'),
    kubernetes_daemonset: inNamespace('daemon_set'),
    kubernetes_horizontal_pod_autoscaler_v2: inNamespace('horizontal_pod_autoscaler'),
    // It goes with its namespace, but its own delete would wait for each pod that uses it.
    ...kinds(['persistent_volume_claim'], (kind) => ({ name: namespaced(kind), refusesTakenName: true })),

    kubernetes_annotations: marks,
    kubernetes_config_map_v1_data: dataOf('config_map'),
    kubernetes_labels: marks,
    kubernetes_secret_v1_data: dataOf('secret'),
  },
};
