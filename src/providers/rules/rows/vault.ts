import { asJson } from '../meanings';
import { from, named, type Book, type Name, type Place, type Reading, type Rule } from '../vocabulary';

const trim = (path: string): string => path.replace(/^\/+|\/+$/g, '');

const mount = (place: Place): Name => named('vault_mount', from(place, trim));
const authMethod = (place: Place): Name => named('vault_auth_backend', from(place, trim));

/** No mount lies inside another, so any start of a path that is a mount is the path's own. Few are deeper than this. */
const mountsAbove = [1, 2, 3].map((depth) =>
  named(
    'vault_mount',
    from('path', (path) => trim(path).split('/').slice(0, -1).slice(0, depth).join('/')),
  ),
);

/** By its path as `vault kv` takes it, so that the three types of secret agree. */
const secret = (path: Reading): Name => named('vault_kv_secret', path);

const engine: Rule = { name: mount('path'), refusesTakenName: true };
const method: Rule = { name: authMethod('path'), refusesTakenName: true };
const inEngine: Rule = { name: [mount('backend'), 'name'], livesIn: mount('backend') };
const authRole = (place: Place): Rule => ({ name: [authMethod('backend'), place], livesIn: authMethod('backend') });

export const vault: Book = {
  scope: { argument: 'namespace' },
  resources: {
    vault_password_policy: { name: ['name'] },
    vault_policy: { name: [from('name', (name) => name.trim().toLowerCase())], compare: { policy: asJson } },

    vault_aws_secret_backend: engine,
    vault_database_secrets_mount: engine,
    vault_mount: engine,

    // A path that is never read may be any endpoint, to which several blocks each send a part. An endpoint may also
    // refuse a delete, so this is not replaced with its mount.
    vault_generic_secret: {
      name: secret(from(['path', 'disable_read'], (path, isUnread) => (isUnread === 'true' ? undefined : trim(path)))),
    },
    vault_kv_secret: { name: secret(from('path', trim)), livesIn: mountsAbove },
    vault_kv_secret_backend_v2: { name: [mount('mount')], livesIn: mount('mount') },
    vault_kv_secret_v2: {
      name: secret(from(['mount', 'name'], (path, name) => `${trim(path)}/${trim(name)}`)),
      livesIn: mount('mount'),
      steering: ['cas', 'disable_read'],
      // The binary does not read the data back. A newer version may be a rotation's, so nothing is written again.
      witnesses: { metadata: [] },
    },

    vault_aws_secret_backend_role: inEngine,
    vault_database_secret_backend_connection: inEngine,
    vault_database_secret_backend_role: inEngine,
    vault_pki_secret_backend_config_urls: { name: [mount('backend')], livesIn: mount('backend') },
    vault_pki_secret_backend_role: inEngine,
    // It goes with its mount, but to replace it with that would fail: by default, a key refuses its own delete.
    vault_transit_secret_backend_key: { name: [mount('backend'), 'name'] },

    vault_auth_backend: method,
    vault_jwt_auth_backend: method,

    vault_approle_auth_backend_role: authRole('role_name'),
    vault_approle_auth_backend_role_secret_id: {
      livesIn: named('vault_approle_auth_backend_role', authMethod('backend'), 'role_name'),
    },
    vault_aws_auth_backend_role: authRole('role'),
    vault_jwt_auth_backend_role: authRole('role_name'),
    vault_kubernetes_auth_backend_config: { name: [authMethod('backend')], livesIn: authMethod('backend') },
    vault_kubernetes_auth_backend_role: authRole('role_name'),
    vault_token_auth_backend_role: { name: ['role_name'] },
  },
  dataSources: { vault_policy_document: { pure: true } },
};
