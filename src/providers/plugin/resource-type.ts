// A plugin's resource type behind the engine's contract.
import { sameValue } from '../../language/values/equal';
import { fromJson, toJson } from '../../language/values/json';
import { printJson } from '../../language/values/json-text';
import { markPaths, valueAt, type MarkedPath } from '../../language/values/path';
import { NULL, isWhollyKnown, nullValue, unmarkDeep, type Value } from '../../language/values/value';
import { ProviderError, type Call, type RemoteObject, type ResourceType } from '../provider';
import { pathOf, problemsIn, refuseErrors } from './faults';
import { pack, unpack } from './packing';
import type { PluginProcess } from './process';
import { propose, withEmptyBlocks } from './proposal';
import type { Answer, Method, Packed } from './protocol';
import type { TypeSchema } from './schemas';

export const ABILITIES = { writeOnly: true };

/** An interrupt asks the plugin to wind up what it is doing, and its answer is still heard out. */
export async function ask({ connection, signal }: Call, method: Method, request: object): Promise<Answer> {
  const plugin = connection as PluginProcess;
  const stop = (): void => void plugin.call('stop').catch(() => undefined);
  signal.addEventListener('abort', stop);
  return plugin.call(method, request).finally(() => signal.removeEventListener('abort', stop));
}

/** `anyProcess` is for the calls that need no configuration. `secretTags` grows as provider blocks are connected. */
export function pluginResourceType(
  type: string,
  { schema, version, identity }: TypeSchema,
  anyProcess: () => Promise<PluginProcess>,
  secretTags: readonly MarkedPath[],
): ResourceType {
  const packed = (value: Value | undefined): Packed => pack(value ?? nullValue(schema.type), schema.type);

  /** What travels with an object. An identity of another version is left out, and the next read brings a new one. */
  function luggage(object: RemoteObject | undefined): object {
    const stored = identity && object?.identity?.version === identity.version ? object.identity.value : null;
    return {
      type,
      abilities: ABILITIES,
      private: object?.private && Buffer.from(object.private, 'base64'),
      identity: stored === null ? undefined : { data: pack(fromJson(stored, identity!.type), identity!.type) },
    };
  }

  function objectIn(answer: Answer): RemoteObject | undefined {
    const value = withEmptyBlocks(schema, unpack(answer.state, schema.type));
    const found = identity ? unpack(answer.identity?.data, identity.type) : NULL;
    const isIdentified = identity && found.kind !== 'null' && isWhollyKnown(found);
    if (value.kind === 'null') return undefined;
    return {
      value: markPaths(value, secretTags),
      private: answer.private?.length ? Buffer.from(answer.private).toString('base64') : undefined,
      identity: isIdentified ? { version: identity.version, value: toJson(found) } : undefined,
    };
  }

  function requireObject(answer: Answer, action: string): RemoteObject {
    const object = objectIn(answer);
    if (object) return object;
    throw new ProviderError(
      'The provider gave no object',
      `Its answer to ${action} ${type} was empty. This is a fault of the provider.`,
    );
  }

  return {
    schema,
    version,
    livesOutside: true,
    redirects: false,
    validate: async (config) =>
      problemsIn(
        await (await anyProcess()).call('validateManaged', { type, config: packed(config), abilities: ABILITIES }),
      ),
    async restore(attributes, storedVersion, connect) {
      if (storedVersion > version) {
        const detail = `The state holds schema version ${storedVersion} of ${type}, and this provider knows ${version}. Run tsiac init -upgrade.`;
        throw new ProviderError('Unknown schema version', detail);
      }
      // A real upgrade may need the provider's settings.
      const plugin = storedVersion < version ? ((await connect()).connection as PluginProcess) : await anyProcess();
      const answer = await plugin.call('upgrade', {
        type,
        version: storedVersion,
        raw: { json: Buffer.from(printJson(attributes)) },
      });
      return { value: requireObject(refuseErrors(answer), 'the upgrade of').value };
    },
    async refresh(prior, call) {
      const current = objectIn(
        refuseErrors(await ask(call, 'read', { ...luggage(prior), state: packed(prior.value) }), call.warn),
      );
      return current && { current, equivalences: [] };
    },
    async plan({ prior, config }, call) {
      const proposed = propose(schema, prior?.value, unmarkDeep(config));
      const request = {
        ...luggage(prior),
        prior: packed(prior?.value),
        state: packed(proposed),
        config: packed(config),
      };
      const answer = refuseErrors(await ask(call, 'plan', request), call.warn);
      const planned = requireObject(answer, 'the plan of');
      // A plugin may list arguments that would force a replacement, though they have not changed.
      const paths = prior ? (answer.replace ?? []).map(pathOf) : [];
      const replaceBecause = paths.filter(
        (path) => !sameValue(valueAt(prior!.value, path) ?? NULL, valueAt(planned.value, path) ?? NULL),
      );
      return {
        planned: { ...planned, identity: planned.identity ?? prior?.identity },
        replaceBecause,
        equivalences: [],
      };
    },
    async apply({ prior, planned, config, save }, call) {
      const request = {
        ...luggage(planned ?? prior),
        prior: packed(prior?.value),
        state: packed(planned?.value),
        config: packed(planned && config),
      };
      const answer = await ask(call, 'apply', request);
      const partial = problemsIn(answer).some(({ isWarning }) => !isWarning) && planned ? objectIn(answer) : undefined;
      if (partial) await save(partial);
      refuseErrors(answer, call.warn);
      return planned && requireObject(answer, 'the change of');
    },
    async import(id, call) {
      const { found = [] } = refuseErrors(await ask(call, 'import', { type, id, abilities: ABILITIES }), call.warn);
      return requireObject(found.find((each) => each.type === type) ?? {}, 'the import of');
    },
    adopt: async () => undefined,
    remoteName: () => undefined,
    parents: () => [],
  };
}
