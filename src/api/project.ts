import { setMaxListeners } from 'node:events';
import { realpath } from 'node:fs/promises';
import type { InputFlag } from '../config/inputs';
import { diagnose, distinctDiagnostics, INTERRUPTED } from '../engine/failures';
import type { SavedPlan } from '../engine/plan/plan-file';
import { Secrets } from '../engine/secrets/secrets';
import { DiagnosticError, fail, hasErrors } from '../language/syntax/diagnostics';
import type { User } from '../roots/context';
import { planOptionsOf } from '../roots/plan-options';
import { openRoot, type Root } from '../roots/root';
import { type Env, Workdir } from '../workdir';
import { fromData } from './data';
import { diagnosticFrom, eventFrom, outputsFrom, planFrom, TsiacError } from './results';
import type * as Declared from './types';

export async function openProject(given: Declared.ProjectOptions, env: Env): Promise<Declared.Project> {
  const { directory, variables = {}, variableFiles = [], parallelism, lockTimeout, onEvent } = given;
  const folder = await realpath(`${directory}/.`).catch(() => {
    throw new TsiacError([{ severity: 'error', summary: 'No such folder', detail: `"${directory}" is not a folder.` }]);
  });
  const workdir = new Workdir(folder, { ...env, ...given.env });
  const [closing, running] = [new AbortController(), new Set<Promise<unknown>>()];
  const savedPlans = new WeakMap<Declared.Plan, SavedPlan>();

  /** Each call has a root of its own, so nothing runs on between calls. */
  async function perform<T>(asked: AbortSignal | undefined, work: (root: Root) => Promise<T>): Promise<T> {
    const [secrets, failing] = [new Secrets(), new AbortController()];
    const signal = AbortSignal.any([closing.signal, failing.signal, ...(asked ? [asked] : [])]);
    setMaxListeners(0, signal);
    function send(event: Declared.Event | undefined): void {
      try {
        if (event) onEvent?.(event);
      } catch (thrown) {
        // Thrown from here, it would come between a call and its record.
        failing.abort(thrown);
      }
    }
    const log = (text: string): void => send({ type: 'log', text: secrets.maskKeys(text.trim()) });
    const user: User = {
      signal,
      say: log,
      note: log,
      event: (event) => send(eventFrom(event, secrets)),
      tell: (all) => all.forEach((each) => send({ type: 'warning', diagnostic: diagnosticFrom(each, secrets) })),
    };
    try {
      if (closing.signal.aborted) fail('The project is closed', 'Open it again.');
      if (signal.aborted) throw new DiagnosticError([INTERRUPTED]);
      const inputs = [
        ...variableFiles.map((text): InputFlag => ({ kind: 'file', text })),
        ...Object.entries(variables).map(([text, data]): InputFlag => ({
          kind: 'var',
          text,
          value: fromData(data, text),
        })),
      ];
      const root = openRoot(workdir, { inputs, parallelism, lockTimeout }, user, secrets);
      const result = await work(root).finally(root.close);
      failing.signal.throwIfAborted();
      return result;
    } catch (thrown) {
      failing.signal.throwIfAborted();
      throw new TsiacError(distinctDiagnostics(diagnose(thrown)).map((each) => diagnosticFrom(each, secrets)));
    }
  }

  const run: typeof perform = (signal, work) => {
    const result = perform(signal, work);
    running.add(result);
    return result.finally(() => running.delete(result));
  };

  return {
    init: ({ signal, ...options } = {}) =>
      run(signal, async (root) => void (await (await import('../roots/init')).initRoot(root, options))),
    validate: ({ signal } = {}) =>
      run(signal, async ({ validate, secrets }) => {
        const diagnostics = await validate();
        return {
          valid: !hasErrors(diagnostics),
          diagnostics: diagnostics.map((each) => diagnosticFrom(each, secrets)),
        };
      }),
    plan: ({ signal, ...options } = {}) =>
      run(signal, async (root) => {
        let shown!: Declared.Plan;
        const { toSave } = await root.plan(
          planOptionsOf(options),
          (plan, typeOf) => (shown = planFrom(plan, typeOf, root.secrets)),
        );
        savedPlans.set(shown, await toSave([]));
        return shown;
      }),
    apply: (plan, { signal } = {}) =>
      run(signal, async (root) => {
        const saved = savedPlans.get(plan) ?? fail('Not a plan of this project', 'Pass what its plan() gave.');
        const { tally, outputs } = await root.apply({ saved, options: planOptionsOf({}) });
        return {
          added: tally.added,
          changed: tally.changed,
          destroyed: tally.destroyed,
          outputs: outputsFrom(outputs),
        };
      }),
    outputs: ({ signal } = {}) => run(signal, async (root) => outputsFrom((await root.inspect()).outputs)),
    async close() {
      closing.abort();
      await Promise.allSettled(running);
    },
  };
}
