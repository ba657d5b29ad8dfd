// tags, tags_all, default_tags and ignore_tags, for every type.
import { STRING, mapOf } from '../../language/values/types';
import {
  INFERRED,
  deepMarks,
  isMapping,
  mapValue,
  mark,
  stringValue,
  unknownFrom,
  unmarkDeep,
  type Value,
} from '../../language/values/value';
import type { Env } from '../../workdir';
import { map, string } from '../native/fields';
import { ProviderError } from '../provider';

export type Tags = Record<string, string>;

export interface TagSettings {
  /** A map, with its marks and unknowns, or null. */
  readonly defaults: Value;
  readonly ignoredKeys: readonly string[];
  readonly ignoredPrefixes: readonly string[];
}

const DEFAULT_TAG = 'TF_AWS_DEFAULT_TAGS_';

function withDefaultsIn(env: Env, written: Value): Value {
  const entries = Object.entries(env)
    .filter(([name]) => name.startsWith(DEFAULT_TAG))
    .map(([name, text = '']) => [name.slice(DEFAULT_TAG.length), stringValue(text)] as const);
  if (entries.length === 0 || written.kind === 'unknown') return written;
  const own = (isMapping(written) ? [...written.entries] : [])
    .filter(([, value]) => value.kind !== 'null')
    .map(([key, value]) => [key, mark(value, written.marks)] as const);
  return mapValue(STRING, [...entries, ...own]);
}

/** The provider block's `default_tags` and `ignore_tags`, on top of those in the environment. */
export function tagSettingsOf(
  defaults: Value,
  ignored: { readonly keys?: string[] | undefined; readonly key_prefixes?: string[] | undefined } | undefined,
  env: Env,
): TagSettings {
  if ((env.TF_AWS_TAG_POLICY_COMPLIANCE || 'disabled') !== 'disabled') {
    const detail = 'The built-in types do not check tag policies. Set TSIAC_OFFICIAL=aws to use the official binary.';
    throw new ProviderError('TF_AWS_TAG_POLICY_COMPLIANCE is not implemented', detail);
  }
  const listIn = (text = ''): string[] => text.split(',').flatMap((each) => each.trim() || []);
  return {
    defaults: withDefaultsIn(env, defaults),
    ignoredKeys: [...(ignored?.keys ?? []), ...listIn(env.TF_AWS_IGNORE_TAGS_KEYS)],
    ignoredPrefixes: [...(ignored?.key_prefixes ?? []), ...listIn(env.TF_AWS_IGNORE_TAGS_KEY_PREFIXES)],
  };
}

export const tagFields = {
  tags: map(string()).optional(),
  // The wrapper plans it.
  tags_all: map(string()).computed('fixed').mirrors('tags'),
};

const isIgnored = (key: string, { ignoredKeys, ignoredPrefixes }: TagSettings): boolean =>
  key.startsWith('aws:') || ignoredKeys.includes(key) || ignoredPrefixes.some((prefix) => key.startsWith(prefix));

export const withoutIgnored = (tags: Tags, settings: TagSettings): Tags =>
  Object.fromEntries(Object.entries(tags).filter(([key]) => !isIgnored(key, settings)));

/** The value of `tags_all`. A secret among the defaults is hidden by inference: Terraform would not mark it. */
export function allTags(configured: Value, settings: TagSettings): Value {
  const { defaults } = settings;
  if (defaults.kind === 'unknown' || configured.kind === 'unknown') {
    return mark(unknownFrom(mapOf(STRING), [defaults, configured]), deepMarks(defaults) && INFERRED);
  }
  const entries = [defaults, configured].flatMap((tags) =>
    (isMapping(tags) ? [...tags.entries] : [])
      .filter(([key, value]) => value.kind !== 'null' && !isIgnored(key, settings))
      .map(([key, value]) => [key, mark(unmarkDeep(value), tags.marks | value.marks && INFERRED)] as const),
  );
  return mapValue(STRING, entries);
}

interface StoredTags {
  readonly tags?: Tags | undefined;
  readonly tags_all?: Tags | undefined;
}

/** Tells which of the tags in AWS are the resource's own. */
export function sortOutTags(remote: Tags, prior: StoredTags, settings: TagSettings): StoredTags {
  const { tags: own = {}, tags_all: known = {} } = prior;
  const tags_all = withoutIgnored(remote, settings);
  const isDefault = (key: string, text: string): boolean => {
    const value = isMapping(settings.defaults) ? settings.defaults.entries.get(key) : undefined;
    return Object.hasOwn(known, key) || (value?.kind === 'string' && value.value === text);
  };
  const tags = Object.fromEntries([
    ...Object.entries(own).filter(([key]) => isIgnored(key, settings)),
    ...Object.entries(tags_all).filter(([key, text]) => Object.hasOwn(own, key) || !isDefault(key, text)),
  ]);
  return { tags, tags_all };
}

export function tagChanges(before: Tags = {}, after: Tags = {}): { added: Tags; removed: string[] } {
  return {
    added: Object.fromEntries(Object.entries(after).filter(([key, value]) => before[key] !== value)),
    removed: Object.keys(before).filter((key) => !Object.hasOwn(after, key)),
  };
}

/** Nothing if there are none, since several APIs refuse an empty list. */
export function toTagList(tags: Tags = {}): { Key: string; Value: string }[] | undefined {
  const list = Object.entries(tags).map(([Key, Value]) => ({ Key, Value }));
  return list.length > 0 ? list : undefined;
}

export const fromTagList = (list: readonly { Key?: string | undefined; Value?: string | undefined }[] = []): Tags =>
  Object.fromEntries(list.map(({ Key, Value }) => [Key!, Value ?? '']));
