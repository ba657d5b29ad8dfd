// A digest of all that an object's plan or read was made from. While it stands, -refresh=affected asks no provider.
import { sameValue } from '../../language/values/equal';
import { toJson } from '../../language/values/json';
import { printJson } from '../../language/values/json-text';
import { childAt, markedPaths } from '../../language/values/path';
import {
  deepMarks,
  EPHEMERAL,
  isMapping,
  isSequence,
  isWhollyKnown,
  mapChildren,
  NULL,
  SENSITIVE,
  unmarkDeep,
  type Value,
} from '../../language/values/value';
import { isPlainClient } from '../../providers/plugin/known';
import type { DataSource, ResourceType } from '../../providers/provider';
import { isUnset, type Schema } from '../../providers/schema';
import { markBySchema } from '../../providers/sensitivity';
import { type Digests, saltedDigest, type Verdict } from '../../state/last-apply';
import { providerFor } from './provider-instances';
import type { Site } from './sites';
import { providerConfig, type ProviderInstance, type Walk } from './walk';

/** What these look at is on this machine or in another state, and is as much a part of an edit as the configuration. */
const ALWAYS_ASKED = /\/(terraform|local|archive|external|template)$/;

const textOf = (value: Value): string => printJson(toJson(unmarkDeep(value)));

/** A secret counts only if the object holds it, as it does a default tag. So a new token is no edit. */
function withoutSecrets(value: Value, held: string, isSecret = false): Value {
  if (value.marks & EPHEMERAL) return NULL;
  const isWithin = isSecret || Boolean(value.marks & SENSITIVE);
  if (!isWithin && !deepMarks(value)) return value;
  if (isMapping(value) || isSequence(value)) return mapChildren(value, (part) => withoutSecrets(part, held, isWithin));
  return value.kind === 'string' && held.includes(JSON.stringify(value.value)) ? value : NULL;
}

/** Nothing while they are unknown. `held` is the text of an object, whose secrets count. */
export function settingsOf(walk: Walk, provider: ProviderInstance, held = ''): string | undefined {
  const settings = withoutSecrets(markBySchema(provider.body!.schema!, providerConfig(walk, provider)), held);
  return isWhollyKnown(settings) ? textOf(settings) : undefined;
}

/**
 * What the record of the last apply calls them. One block may configure a built-in provider and a binary, of which
 * another version may read more, so that its settings count as not on record.
 */
export const settingsName = ({ id, provider }: ProviderInstance): string =>
  `${id} settings${provider?.version ? ` of ${provider.version}` : ''}`;

/** Other settings than at the last apply may lead to another server or account. */
export function compareSettings(walk: Walk, provider: ProviderInstance, digests: Digests): Verdict {
  const settings = settingsOf(walk, provider);
  return settings === undefined ? 'unknown' : digests.compare(settingsName(provider), settings);
}

/** A built-in type plans without a call, so only a binary's types and what a data source reads are worth it. */
function isWorthIt({ declaration: { type, resource, provider } }: Site): boolean {
  if (!type || ALWAYS_ASKED.test(provider.source)) return false;
  return (
    type.schema.isOpaque ??
    (resource.mode === 'data' && (type as DataSource).kind !== 'pure' && Boolean(provider.provider?.realm))
  );
}

/** Nothing goes into it that is ephemeral, or a secret that the state does not hold. */
export function fingerprintOf(walk: Walk, site: Site, config: Value, value: Value): string | undefined {
  if (!isWorthIt(site)) return undefined;
  const provider = providerFor(walk, site);
  const written = withoutWriteOnly(site.declaration.type!.schema, config);
  if (!isWhollyKnown(written) || !isWhollyKnown(value)) return undefined;
  // A binary may keep a digest of a write-only argument, to tell when it changes. Those that we know go by a version.
  if (!isPlainClient(provider.source) && !sameValue(written, config)) return undefined;
  // What only shows the work of other blocks is read again after an apply, and decides nothing here.
  const { schema, mirrors = [] } = site.declaration.type as Partial<ResourceType> & { schema: Schema };
  const isMirror = (name: string): boolean =>
    mirrors.includes(name) && isUnset(childAt(config, name)!, schema.attributes.get(name)!);
  const held = textOf(mapChildren(value, (part, name) => (isMirror(String(name)) ? NULL : part)));
  const settings = settingsOf(walk, provider, held);
  if (!settings) return undefined;
  const texts = [settings, textOf(written), held];
  return saltedDigest(
    '',
    JSON.stringify([provider.id, provider.provider!.version, texts, markedPaths(written, SENSITIVE)]),
    12,
  );
}

function withoutWriteOnly(schema: Schema, config: Value): Value {
  return mapChildren(config, (part, name) => {
    const { writeOnly, nested } = schema.attributes.get(String(name))!;
    if (writeOnly || !nested) return writeOnly ? NULL : part;
    return part.kind === 'object'
      ? withoutWriteOnly(nested.schema, part)
      : mapChildren(part, (each) => withoutWriteOnly(nested.schema, each));
  });
}
