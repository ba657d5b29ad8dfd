// What the types of one binary share, and how each of them calls it.
import type { MarkedPath } from '../../language/values/path';
import { NULL } from '../../language/values/value';
import type { Call } from '../provider';
import { pack } from './packing';
import type { PluginProcess } from './process';
import type { Answer, Method } from './protocol';
import type { Catalogue } from './schemas';

export const ABILITIES = { writeOnly: true };

export interface Binary {
  readonly catalogue: Catalogue;
  /** It grows as provider blocks are connected. */
  readonly secretTags: readonly MarkedPath[];
  /** For the calls that need no configuration. */
  anyProcess(): Promise<PluginProcess>;
}

/** An interrupt asks the plugin to wind up what it is doing, and its answer is still heard out. */
export async function ask({ catalogue }: Binary, call: Call, method: Method, request: object): Promise<Answer> {
  const plugin = call.connection as PluginProcess;
  const meta = catalogue.meta && pack(call.meta ?? NULL, catalogue.meta.type);
  const stop = (): void => void plugin.call('stop').catch(() => undefined);
  call.signal.addEventListener('abort', stop);
  return plugin.call(method, { ...request, meta }).finally(() => call.signal.removeEventListener('abort', stop));
}
