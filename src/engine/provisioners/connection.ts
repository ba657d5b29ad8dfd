// What a connection block takes.
import { millisecondsIn } from '../../language/values/time';
import { bool, emptyFault, integer, schemaFrom, string, type Field, type Planned } from '../../providers/native/fields';

/** An empty value or `false` asks for nothing, and passes. */
const refused = <T>(field: Field<T, 'maybe'>, reason: string): Field<T, 'maybe'> =>
  field.optional().check((value) => (value ? `is not supported: ${reason}` : undefined));
const only = (choice: string, other: string): Field<string, 'maybe'> =>
  string()
    .optional()
    .check((value) => (!value || value === choice ? undefined : `must be "${choice}": "${other}" is not supported`));

const NO_CERTIFICATES = 'log in with a plain key, a password or the agent';
const NO_PROXY = 'connect directly, or through bastion_host';
const NO_WINRM = 'it is for WinRM, and tsiac connects only over SSH';

const FIELDS = {
  type: only('ssh', 'winrm'),
  target_platform: only('unix', 'windows'),
  host: string().optional().check(emptyFault),
  port: integer().optional().between(0, 65535),
  user: string().optional(),
  password: string().optional().sensitive(),
  private_key: string().optional().sensitive(),
  host_key: string().optional(),
  agent: bool().optional(),
  agent_identity: string().optional(),
  timeout: string()
    .optional()
    .check((text) =>
      !text || millisecondsIn(text) > 0 ? undefined : 'must be a duration above zero, such as "30s" or "5m"',
    ),
  script_path: string().optional(),
  bastion_host: string().optional(),
  bastion_port: integer().optional().between(0, 65535),
  bastion_user: string().optional(),
  bastion_password: string().optional().sensitive(),
  bastion_private_key: string().optional().sensitive(),
  bastion_host_key: string().optional(),
  certificate: refused(string(), NO_CERTIFICATES),
  bastion_certificate: refused(string(), NO_CERTIFICATES),
  proxy_scheme: refused(string(), NO_PROXY),
  proxy_host: refused(string(), NO_PROXY),
  proxy_port: refused(integer(), NO_PROXY),
  proxy_user_name: refused(string(), NO_PROXY),
  proxy_user_password: refused(string().sensitive(), NO_PROXY),
  https: refused(bool(), NO_WINRM),
  insecure: refused(bool(), NO_WINRM),
  use_ntlm: refused(bool(), NO_WINRM),
  cacert: refused(string(), NO_WINRM),
};

export type ConnectionSettings = Planned<typeof FIELDS>;

/** No argument is required here, because a block may leave any to the one that it is merged with. */
export const CONNECTION_SCHEMA = schemaFrom(FIELDS);
