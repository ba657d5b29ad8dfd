// Runs the engine in this process, on a state in memory, for tests that need thousands of runs.
import { join } from 'node:path';
import { inputValue } from '../../src/config/inputs';
import { readModule } from '../../src/config/module';
import { localPath } from '../../src/config/local-path';
import { loadChildren, rootNode } from '../../src/config/tree';
import { applyPlan } from '../../src/engine/apply/applier';
import type { Event } from '../../src/engine/events';
import { buildGraph } from '../../src/engine/graph/build';
import { Secrets } from '../../src/engine/secrets/secrets';
import { makePlan } from '../../src/engine/plan/planner';
import type { PlanOptions } from '../../src/engine/plan/planning';
import { constantScope } from '../../src/language/evaluate/scope';
import { DiagnosticError, hasErrors, sourceFile, type Diagnostic } from '../../src/language/syntax/diagnostics';
import type { Provider } from '../../src/providers/provider';
import { nativeProvider } from '../../src/providers/registry';

import { StateStore } from '../../src/state/store';
import { memoryBackend } from './memory-backend';

/** `providers` are by their short names. A configuration is the root's text, or texts by folder. */
export function engine(providers: Record<string, Provider> = {}) {
  const slot = memoryBackend().slot('default');
  const events: Event[] = [];
  const secrets = new Secrets();

  async function plan(configuration: string | Record<string, string>, options: Partial<PlanOptions> = {}) {
    const texts = typeof configuration === 'string' ? { '.': configuration } : configuration;
    const files = (folder: string) => [sourceFile(join(folder, 'main.tf'), texts[folder])];
    const found: Diagnostic[] = [];
    const root = rootNode(slot.workdir, 'default', readModule('.', files('.'), found));
    await loadChildren(
      root,
      {
        files,
        follow: (directory, source) => localPath(directory, source)!,
        locate: async ({ source, version }) => ({ directory: source.split('?')[0], version }),
      },
      () => constantScope,
      found,
    );
    const graph = await buildGraph(
      root,
      async (source) => providers[source.split('/').at(-1)!] ?? nativeProvider(source, slot.workdir),
      found,
    );
    if (hasErrors(found)) throw new DiagnosticError(found);
    const environment: any = {
      graph,
      secrets,
      signal: new AbortController().signal,
      emit: (event: Event) => events.push(event),
    };
    const variables = new Map([...root.module.variables].map(([name, each]) => [name, inputValue(each, undefined)]));
    const store = await StateStore.load(slot);
    const defaults = { mode: 'normal' as const, refresh: true, replace: [], targets: [], excludes: [] };
    const made = await makePlan(environment, store, variables, { ...defaults, ...options });
    if (!made.plan) throw new DiagnosticError(made.diagnostics);
    return { ...made.plan, apply: () => applyPlan(environment, made.plan!, store, false) };
  }

  async function apply(...args: Parameters<typeof plan>) {
    const { diagnostics, tally } = await (await plan(...args)).apply();
    if (hasErrors(diagnostics)) throw new DiagnosticError(diagnostics);
    return tally;
  }

  /** Such as `fake_thing.a:update`. */
  async function changes(...args: Parameters<typeof plan>) {
    const all = (await plan(...args)).changes.filter(({ action }) => action !== 'no-op');
    return all.map(({ address, action }) => `${address.text}:${action}`);
  }

  const objects = async () => [...(await StateStore.load(slot)).contents.objects.values()];
  return { plan, apply, changes, objects, events, secrets };
}
