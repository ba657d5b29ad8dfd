import { DescribeKeyCommand, type MultiRegionKey } from '@aws-sdk/client-kms';
import { timestamp } from '../../../language/values/time';
import { bool, list, number, object, string } from '../../native/fields';
import { awsDataSource } from '../data-source';
import { kms } from './service';

const result = string().computed();
const keys = list(object({ arn: string(), region: string() }));
const place = ({ Arn, Region }: MultiRegionKey): Record<string, string | undefined> => ({ arn: Arn, region: Region });

// No result is an identity attribute: `key_id` may be an alias.
export const keyData = awsDataSource({
  service: kms,
  schema: {
    key_id: string().required(),
    grant_tokens: list(string()).optional(),
    arn: result,
    aws_account_id: result,
    cloud_hsm_cluster_id: result,
    creation_date: result,
    custom_key_store_id: result,
    customer_master_key_spec: result,
    deletion_date: result,
    description: result,
    enabled: bool().computed(),
    expiration_model: result,
    key_manager: result,
    key_spec: result,
    key_state: result,
    key_usage: result,
    multi_region: bool().computed(),
    multi_region_configuration: list(
      object({ multi_region_key_type: string(), primary_key: keys, replica_keys: keys }),
    ).computed(),
    origin: result,
    pending_deletion_window_in_days: number().computed(),
    valid_to: result,
    xks_key_configuration: list(object({ id: string() })).computed(),
  },
  async read({ key_id, grant_tokens }, aws) {
    const key = (await aws.send(new DescribeKeyCommand({ KeyId: key_id, GrantTokens: grant_tokens }))).KeyMetadata!;
    const { MultiRegionConfiguration: regions, XksKeyConfiguration: external } = key;
    return {
      id: key.KeyId,
      arn: key.Arn,
      aws_account_id: key.AWSAccountId,
      cloud_hsm_cluster_id: key.CloudHsmClusterId ?? '',
      creation_date: timestamp(key.CreationDate),
      custom_key_store_id: key.CustomKeyStoreId ?? '',
      customer_master_key_spec: key.CustomerMasterKeySpec,
      deletion_date: timestamp(key.DeletionDate),
      description: key.Description ?? '',
      enabled: key.Enabled,
      expiration_model: key.ExpirationModel ?? '',
      key_manager: key.KeyManager,
      key_spec: key.KeySpec,
      key_state: key.KeyState,
      key_usage: key.KeyUsage,
      multi_region: key.MultiRegion ?? false,
      multi_region_configuration: (regions ? [regions] : []).map((each) => ({
        multi_region_key_type: each.MultiRegionKeyType,
        primary_key: each.PrimaryKey ? [place(each.PrimaryKey)] : [],
        replica_keys: (each.ReplicaKeys ?? []).map(place),
      })),
      origin: key.Origin,
      pending_deletion_window_in_days: key.PendingDeletionWindowInDays ?? 0,
      valid_to: timestamp(key.ValidTo),
      xks_key_configuration: external ? [{ id: external.Id }] : [],
    };
  },
});
