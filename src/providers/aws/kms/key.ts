import {
  CreateKeyCommand,
  DisableKeyCommand,
  DisableKeyRotationCommand,
  EnableKeyCommand,
  EnableKeyRotationCommand,
  GetKeyPolicyCommand,
  GetKeyRotationStatusCommand,
  ListKeysCommand,
  ListResourceTagsCommand,
  PutKeyPolicyCommand,
  ScheduleKeyDeletionCommand,
  TagResourceCommand,
  UntagResourceCommand,
  UpdateKeyDescriptionCommand,
  type GetKeyRotationStatusResponse,
  type KeyMetadata,
} from '@aws-sdk/client-kms';
import { MINUTE } from '../../../language/values/time';
import { bool, integer, string, type Planned } from '../../native/fields';
import { refuseArgument } from '../../native/validate';
import { mayBeFrom, notSeen } from '../adoption';
import type { Aws } from '../context';
import { fixed, flag, text } from '../fields';
import { canonicalPolicy } from '../policy/canonical';
import { compact, policy } from '../policy/field';
import { awsResource } from '../resource';
import { DENIED, unless } from '../session/errors';
import type { Tags } from '../tags';
import { namesOf } from '../wire';
import { describeKey, keyIdOf, kms } from './service';

const schema = {
  arn: fixed(),
  key_id: fixed(),
  description: string().optional().computed('fixed').clearable(),
  policy: policy().optional().computed('fixed'),
  bypass_policy_lockout_safety_check: flag(),
  is_enabled: bool().default(true),
  enable_key_rotation: flag(),
  rotation_period_in_days: integer().optional().computed(['enable_key_rotation']).clearable().between(90, 2560),
  deletion_window_in_days: integer().optional().between(7, 30),
  key_usage: string()
    .oneOf('ENCRYPT_DECRYPT', 'SIGN_VERIFY', 'GENERATE_VERIFY_MAC', 'KEY_AGREEMENT')
    .default('ENCRYPT_DECRYPT')
    .forcesReplacement(),
  customer_master_key_spec: string().default('SYMMETRIC_DEFAULT').forcesReplacement(),
  multi_region: bool().optional().computed('fixed').forcesReplacement(),
  custom_key_store_id: text().forcesReplacement(),
  xks_key_id: text().forcesReplacement(),
};

const ROTATION = ['enable_key_rotation', 'rotation_period_in_days'] as const;
const REPLACING = namesOf(schema).filter((name) => schema[name].attribute.forcesReplacement);
const DEFAULT_PERIOD = 365;
const NEW_KEY = { retry: { NotFound: true }, retryFor: 5 * MINUTE } as const;
const NEW_PRINCIPAL = { MalformedPolicyDocument: /invalid principal/i };
// Reads come from several replicas, so one good answer proves little.
const SETTLED = { limit: 10 * MINUTE, times: 3 };

const tagList = (tags: Tags): { TagKey: string; TagValue: string }[] =>
  Object.entries(tags).map(([TagKey, TagValue]) => ({ TagKey, TagValue }));

const policyOf = async (KeyId: string, aws: Aws): Promise<string> =>
  (await aws.send(new GetKeyPolicyCommand({ KeyId, PolicyName: 'default' }))).Policy!;

const rotationOf = async (KeyId: string, aws: Aws): Promise<GetKeyRotationStatusResponse> =>
  (await unless({ UnsupportedOperation: true }, aws.send(new GetKeyRotationStatusCommand({ KeyId })))) ?? {};

async function setEnabled(KeyId: string, enabled: boolean, aws: Aws): Promise<void> {
  await aws.send(enabled ? new EnableKeyCommand({ KeyId }) : new DisableKeyCommand({ KeyId }), NEW_KEY);
  await aws.waitUntil("the key's new state", async () => (await describeKey(KeyId, aws)).Enabled === enabled, SETTLED);
}

async function setRotation(KeyId: string, planned: Planned<typeof schema>, aws: Aws): Promise<void> {
  const { enable_key_rotation: rotates } = planned;
  const RotationPeriodInDays = (rotates && planned.rotation_period_in_days) || undefined;
  const command = rotates
    ? new EnableKeyRotationCommand({ KeyId, RotationPeriodInDays })
    : new DisableKeyRotationCommand({ KeyId });
  await aws.send(command, NEW_KEY);
  const shows = async (): Promise<boolean> => {
    const status = await rotationOf(KeyId, aws);
    const period = status.RotationPeriodInDays ?? RotationPeriodInDays;
    return status.KeyRotationEnabled === rotates && (!RotationPeriodInDays || period === RotationPeriodInDays);
  };
  await aws.waitUntil("the key's new rotation setting", shows, SETTLED);
}

async function setPolicy(KeyId: string, planned: Planned<typeof schema>, old: string, aws: Aws): Promise<void> {
  const command = new PutKeyPolicyCommand({
    KeyId,
    PolicyName: 'default',
    Policy: compact(planned.policy!),
    BypassPolicyLockoutSafetyCheck: planned.bypass_policy_lockout_safety_check || undefined,
  });
  await aws.send(command, { retry: NEW_PRINCIPAL });
  const canonical = (document: string): string => canonicalPolicy(document, { partition: aws.partition });
  // KMS may reword the policy in ways that we do not equate, so anything but the old one counts too.
  const shows = async (): Promise<boolean> => {
    const live = canonical(await policyOf(KeyId, aws));
    return live === canonical(planned.policy!) || live !== canonical(old);
  };
  await aws.waitUntil("the key's new policy", shows, SETTLED);
}

export const key = awsResource({
  service: kms,
  schema,
  timeouts: { create: '2m' },
  needs: [
    ['rotation_period_in_days', 'enable_key_rotation'],
    ['xks_key_id', 'custom_key_store_id'],
  ],
  tags: {
    async read({ id: KeyId }, aws) {
      const tags = await aws.list(new ListResourceTagsCommand({ KeyId }), 'Tags');
      return Object.fromEntries(tags.map((tag) => [tag.TagKey, tag.TagValue]));
    },
    add: ({ id: KeyId }, tags) => new TagResourceCommand({ KeyId, Tags: tagList(tags) }),
    remove: ({ id: KeyId }, TagKeys) => new UntagResourceCommand({ KeyId, TagKeys }),
  },
  plan(draft) {
    const { prior, planned } = draft;
    const isUnset = (name: keyof typeof schema): boolean => draft.configValue(name).kind === 'null';
    if (isUnset('description')) draft.set({ description: planned.description ?? '' });
    if (isUnset('multi_region') && !prior) draft.set({ multi_region: false });
    const stopsRotating = draft.changed('enable_key_rotation') && planned.enable_key_rotation === false;
    if (stopsRotating && isUnset('rotation_period_in_days')) draft.set({ rotation_period_in_days: 0 });
    const losesPeriod = prior && isUnset('rotation_period_in_days') && draft.changed('rotation_period_in_days');
    if (losesPeriod && planned.enable_key_rotation) draft.set({ rotation_period_in_days: DEFAULT_PERIOD });
    else if (losesPeriod && !stopsRotating) draft.set({ rotation_period_in_days: prior.rotation_period_in_days });
    if (prior && planned.policy === '') draft.set({ policy: prior.policy });
    // Enabling the key for a moment would let it be used, and no plan would have shown that.
    const staysDisabled = prior?.is_enabled === false && planned.is_enabled === false;
    const rotation = ROTATION.find((name) => draft.changed(name) && draft.isKnown(name));
    if (
      staysDisabled &&
      rotation &&
      (prior.enable_key_rotation || planned.enable_key_rotation) &&
      !draft.changed(...REPLACING)
    ) {
      const remedy = 'Apply the change with is_enabled = true, and then disable the key again';
      refuseArgument(rotation, `cannot change while the key is disabled, because KMS refuses that. ${remedy}`);
    }
  },
  async create(planned, aws, operation) {
    const { custom_key_store_id: store, xks_key_id: externalKey } = planned;
    const tags = tagList(planned.tags_all ?? {});
    const command = new CreateKeyCommand({
      Description: planned.description || undefined,
      Policy: planned.policy ? compact(planned.policy) : undefined,
      BypassPolicyLockoutSafetyCheck: planned.bypass_policy_lockout_safety_check || undefined,
      KeyUsage: planned.key_usage,
      KeySpec: planned.customer_master_key_spec as KeyMetadata['KeySpec'],
      MultiRegion: planned.multi_region || undefined,
      Origin: externalKey ? 'EXTERNAL_KEY_STORE' : store ? 'AWS_CLOUDHSM' : undefined,
      CustomKeyStoreId: store || undefined,
      XksKeyId: externalKey || undefined,
      Tags: tags.length > 0 ? tags : undefined,
    });
    const made = await aws.send(command, { once: true, retry: NEW_PRINCIPAL, retryFor: aws.timeout });
    const id = made.KeyMetadata!.KeyId!;
    await operation.save({ id, key_id: id, arn: made.KeyMetadata!.Arn });
    if (planned.enable_key_rotation) await setRotation(id, planned, aws);
    if (!planned.is_enabled) await setEnabled(id, false, aws);
    return { id };
  },
  async read({ id, rotation_period_in_days: lastPeriod, custom_key_store_id: store }, aws) {
    // A key in a custom store cannot rotate, so its role need not be allowed to ask.
    const details = Promise.all([policyOf(id, aws), unless(store ? DENIED : {}, rotationOf(id, aws))]);
    // These calls may be refused for a key that is being deleted, which is then no error.
    details.catch(() => {});
    const metadata = await describeKey(id, aws);
    if (metadata.KeyState === 'PendingDeletion' || metadata.KeyState === 'PendingReplicaDeletion') return undefined;
    const [document, rotation = {}] = await details;
    return {
      arn: metadata.Arn,
      key_id: metadata.KeyId,
      description: metadata.Description ?? '',
      policy: document,
      is_enabled: metadata.Enabled,
      enable_key_rotation: rotation.KeyRotationEnabled,
      // KMS keeps no period while rotation is off, though the configuration may.
      rotation_period_in_days: rotation.RotationPeriodInDays ?? lastPeriod ?? 0,
      key_usage: metadata.KeyUsage,
      customer_master_key_spec: metadata.KeySpec,
      multi_region: metadata.MultiRegion ?? false,
      custom_key_store_id: metadata.CustomKeyStoreId,
      xks_key_id: metadata.XksKeyConfiguration?.Id,
    };
  },
  async update(planned, prior, aws, { step }) {
    const { id: KeyId } = prior;
    // Rotation cannot be changed on a disabled key: enable first, disable last.
    if (planned.is_enabled) await step(['is_enabled'], () => setEnabled(KeyId, true, aws));
    // KMS has no period for a key that does not rotate.
    if (prior.enable_key_rotation || planned.enable_key_rotation)
      await step(ROTATION, () => setRotation(KeyId, planned, aws));
    await step(['description'], async () => {
      const Description = planned.description ?? '';
      await aws.send(new UpdateKeyDescriptionCommand({ KeyId, Description }));
      const shows = async (): Promise<boolean> => ((await describeKey(KeyId, aws)).Description ?? '') === Description;
      await aws.waitUntil("the key's new description", shows, SETTLED);
    });
    await step(['policy'], () => setPolicy(KeyId, planned, prior.policy, aws));
    if (!planned.is_enabled) await step(['is_enabled'], () => setEnabled(KeyId, false, aws));
  },
  delete({ id: KeyId, deletion_window_in_days: days }, aws) {
    const command = new ScheduleKeyDeletionCommand({ KeyId, PendingWindowInDays: days || undefined });
    return unless({ KMSInvalidState: /pending (replica )?deletion/i }, aws.send(command));
  },
  import: (id) => ({ id: keyIdOf(id) }),
  // Nothing tells a key from a like one that someone else made at that time, so only its absence can be proved.
  async adopt(planned, aws, intent) {
    const listed = await aws.list(new ListKeysCommand({ Limit: 1000 }), 'Keys');
    const keys = await Promise.all(listed.map(({ KeyId }) => unless(kms.notFound, describeKey(KeyId!, aws))));
    const isLike = (live: KeyMetadata | undefined): boolean =>
      live !== undefined &&
      live.KeyManager !== 'AWS' &&
      !live.DeletionDate &&
      (live.Description ?? '') === (planned.description ?? '') &&
      mayBeFrom(live.CreationDate, intent);
    return keys.some(isLike) ? undefined : notSeen(intent);
  },
});
