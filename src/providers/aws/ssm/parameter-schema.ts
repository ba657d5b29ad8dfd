import type { Draft } from '../../native/draft';
import { bool, integer, number, string } from '../../native/fields';
import type { Notes } from '../../native/resource';
import { refuseArgument } from '../../native/validate';
import { fixed, identifier, text } from '../fields';

const VALUE = ['value', 'insecure_value', 'value_wo_version'] as const;
const CONTENTS = [...VALUE, 'type', 'description', 'allowed_pattern', 'key_id'] as const;
/** A change of any of these writes a new version. */
export const VERSIONED = [...CONTENTS, 'tier'] as const;

export const parameterSchema = {
  name: identifier(),
  type: string().required().oneOf('String', 'StringList', 'SecureString'),
  // One of the three holds the value. The plan below empties the others.
  value: string().optional().computed('fixed').sensitive(),
  insecure_value: string().optional().computed('fixed'),
  value_wo: string().writeOnly().sensitive(),
  value_wo_version: integer().optional(),
  has_value_wo: bool().computed('fixed'),
  description: text(),
  allowed_pattern: text(),
  key_id: string().default('alias/aws/ssm').computed(['type']).clearable(),
  tier: string().optional().computed('fixed').oneOf('Standard', 'Advanced', 'Intelligent-Tiering'),
  data_type: string()
    .optional()
    .computed('fixed')
    .forcesReplacement()
    .oneOf('text', 'aws:ec2:image', 'aws:ssm:integration'),
  overwrite: bool().optional(),
  arn: fixed().unsupported(),
  version: number().computed(VERSIONED),
};

type ParameterDraft = Draft<typeof parameterSchema>;

function planValue(draft: ParameterDraft): void {
  const isAbsent = (name: keyof typeof parameterSchema): boolean => draft.configValue(name).kind === 'null';
  const { prior, config } = draft;
  if (config.type === 'SecureString' && config.insecure_value) {
    refuseArgument('insecure_value', 'cannot hold a SecureString. Use value or value_wo');
  }
  if (prior && !draft.changed(...VALUE)) return;
  const isWriteOnly = !isAbsent('value_wo');
  if (isAbsent('insecure_value')) draft.set({ insecure_value: undefined });
  if (isAbsent('value')) draft.set({ value: isWriteOnly ? '' : undefined });
  // An unknown may yet turn out null.
  if (draft.isKnown('value_wo_version')) draft.set({ has_value_wo: !isAbsent('value_wo_version') });
  else draft.setUnknown('has_value_wo');
}

export function planParameter(draft: ParameterDraft, _: unknown, { memo }: Notes): void {
  planValue(draft);
  const { prior, planned } = draft;
  const needsNoKey = planned.type && planned.type !== 'SecureString' && draft.configValue('key_id').kind === 'null';
  if (needsNoKey && draft.changed('key_id', 'type')) draft.set({ key_id: '' });
  if (prior?.tier === 'Advanced' && planned.tier === 'Standard') draft.replaceBecause('tier');
  delete memo.tier;
  if (planned.tier !== 'Intelligent-Tiering') return;
  // This is no tier, but asks SSM to pick one for each version.
  memo.tier = planned.tier;
  if (prior && !draft.changed(...CONTENTS)) draft.set({ tier: prior.tier });
  else draft.setUnknown('tier');
}
