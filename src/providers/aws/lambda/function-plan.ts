import { isWhollyKnown } from '../../../language/values/value';
import type { Draft } from '../../native/draft';
import { ProviderError } from '../../provider';
import { CODE, SETTINGS, type FunctionFields } from './function-schema';
import { defaultLogging } from './function-settings';

type FunctionDraft = Draft<FunctionFields>;
type Name = keyof FunctionFields;

/** Lambda's defaults are known, so a setting that is absent, or was removed, is planned as its default. */
function planDefaults(draft: FunctionDraft): void {
  const { planned } = draft;
  const isOpen = (name: Name): boolean => isWhollyKnown(draft.configValue(name));
  if (isOpen('source_code_hash') && !draft.prior) draft.set({ source_code_hash: planned.source_code_hash ?? '' });
  if (isOpen('architectures')) draft.set({ architectures: planned.architectures ?? ['x86_64'] });
  if (isOpen('tracing_config')) draft.set({ tracing_config: planned.tracing_config ?? { mode: 'PassThrough' } });
  if (isOpen('ephemeral_storage')) draft.set({ ephemeral_storage: planned.ephemeral_storage ?? { size: 512 } });
  if (!isOpen('logging_config') || !planned.function_name) return;
  const [logging, defaults] = [planned.logging_config, defaultLogging(planned)];
  if (!logging && draft.configValue('capacity_provider_config').kind === 'unknown') return;
  const log_format = logging?.log_format ?? defaults.log_format;
  const level = log_format === 'JSON' ? 'INFO' : '';
  // Where a refresh finds no logging settings at all, the region has none to plan.
  if (draft.prior && !draft.prior.logging_config && !logging) return;
  draft.set({
    logging_config: {
      log_format,
      log_group: logging?.log_group || defaults.log_group,
      application_log_level: logging?.application_log_level ?? level,
      system_log_level: logging?.system_log_level ?? level,
    },
  });
}

function requireCompleteness(draft: FunctionDraft): void {
  const { planned } = draft;
  const lacks = (name: Name): boolean => draft.isKnown(name) && !planned[name];
  const missing = (['handler', 'runtime'] as const).find(lacks);
  if (planned.package_type === 'Zip' && missing) {
    throw new ProviderError('Missing argument', `A function with package_type "Zip" needs ${missing}.`);
  }
  const replacesGroups = planned.replace_security_groups_on_destroy && planned.vpc_config;
  if (replacesGroups && lacks('replacement_security_group_ids')) {
    const detail = "tsiac does not look up the VPC's default security group. Set replacement_security_group_ids.";
    throw new ProviderError('Missing argument', detail, ['replace_security_groups_on_destroy']);
  }
}

/** With `publish`, a change of any of these publishes a version. */
export const PUBLISHED_ON = ['publish', 'publish_to', ...CODE, ...SETTINGS] as const;

export function planFunction(draft: FunctionDraft): void {
  requireCompleteness(draft);
  planDefaults(draft);
  const { prior, planned } = draft;
  if (!prior) {
    if (planned.publish === false) draft.set({ version: '$LATEST' });
    return;
  }
  // A package that is built during the first apply has no hash until the second plan. It is the code that runs.
  const namesLiveCode = !prior.source_code_hash && planned.source_code_hash === prior.code_sha256;
  const others = CODE.filter((name) => name !== 'source_code_hash');
  if (namesLiveCode && draft.isKnown('source_code_hash') && !draft.changed(...others))
    draft.set({ source_code_hash: prior.source_code_hash });

  const isOff = draft.isKnown('publish') && !planned.publish;
  if (!isOff && draft.changed(...PUBLISHED_ON)) draft.setUnknown('version', 'qualified_arn', 'qualified_invoke_arn');
  // A function is durable, or runs on managed instances, from its creation or never.
  for (const name of ['durable_config', 'capacity_provider_config'] as const) {
    if (draft.configValue(name).kind !== 'unknown' && !prior[name] !== !planned[name]) draft.replaceBecause(name);
  }
}
