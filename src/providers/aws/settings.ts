// The provider block.
import { durationFault } from '../../language/values/time';
import { block, blocks, bool, integer, list, map, number, set, string, type Planned } from '../native/fields';
import { ENDPOINT_NAMES } from './endpoint-names';

const optionalText = string().optional();
const optionalTexts = set(string()).optional();
const url = optionalText.check((text) =>
  !text || /^https?:\/\/./.test(text) ? undefined : 'must be an HTTP or HTTPS URL',
);

const files = list(string()).optional();

const role = {
  role_arn: optionalText,
  session_name: optionalText,
  duration: optionalText.check(durationFault),
  policy: optionalText,
  policy_arns: optionalTexts,
};

const assumedRole = {
  ...role,
  external_id: optionalText,
  source_identity: optionalText,
  tags: map(string()).optional(),
  transitive_tag_keys: optionalTexts,
};
const webIdentity = { ...role, web_identity_token: optionalText.sensitive(), web_identity_token_file: optionalText };

export const settingsSchema = {
  region: optionalText,
  profile: optionalText,
  shared_config_files: files,
  shared_credentials_files: files,
  access_key: optionalText,
  secret_key: optionalText.sensitive(),
  token: optionalText.sensitive(),
  assume_role: blocks(assumedRole),
  assume_role_with_web_identity: block(webIdentity),
  allowed_account_ids: optionalTexts,
  forbidden_account_ids: optionalTexts,
  endpoints: blocks(Object.fromEntries(ENDPOINT_NAMES.map((name) => [name, url])), 'set'),
  use_fips_endpoint: bool().optional(),
  use_dualstack_endpoint: bool().optional(),
  sts_region: optionalText,
  http_proxy: optionalText,
  https_proxy: optionalText,
  no_proxy: optionalText,
  custom_ca_bundle: optionalText,
  insecure: bool().optional(),
  // It governs calls to S3, which no built-in type makes.
  s3_use_path_style: bool().optional(),
  max_retries: integer().optional().between(0, 1000),
  retry_mode: optionalText.oneOf('', 'standard', 'adaptive'),
  default_tags: block({ tags: map(string()).optional() }),
  ignore_tags: block({ keys: optionalTexts, key_prefixes: optionalTexts }),
  skip_credentials_validation: bool().optional(),
  skip_metadata_api_check: optionalText.oneOf('', 'true', 'false'),
  skip_region_validation: bool().optional(),
  // The account is asked for only where it is needed, so there is nothing more to skip.
  skip_requesting_account_id: bool().optional(),

  ec2_metadata_service_endpoint: string().unsupported(),
  ec2_metadata_service_endpoint_mode: string().unsupported(),
  s3_us_east_1_regional_endpoint: string().unsupported(),
  tag_policy_compliance: string().unsupported(),
  token_bucket_rate_limiter_capacity: number().unsupported(),
  user_agent: list(string()).unsupported(),
};

export const metaSchema = { user_agent: list(string()).optional() };

/** What a block says. The environment, and then the profile, fill what it leaves out. */
export type SessionSettings = Partial<Planned<typeof settingsSchema>>;

/** Either kind of block for a role. */
export type RoleSettings = Partial<Planned<typeof assumedRole & typeof webIdentity>>;

export const SETTINGS_RULES = {
  atMostOneOf: [['allowed_account_ids', 'forbidden_account_ids']],
  needs: [
    ['access_key', 'secret_key'],
    ['secret_key', 'access_key'],
  ],
} as const;
