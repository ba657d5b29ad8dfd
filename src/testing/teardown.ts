// Destroys what a file's runs have made, and what an earlier process has left.
import { setMaxListeners } from 'node:events';
import { diagnose } from '../engine/failures';
import { screenState } from '../engine/secrets/screen';
import { type Diagnostic, failOnErrors, sourceFile } from '../language/syntax/diagnostics';
import { applyInRounds } from '../roots/apply';
import { planOptionsOf } from '../roots/plan-options';
import type { Project } from '../roots/project';
import { readTestFile } from './file';
import type { Reporter } from './results';
import { activate, preparer, type Ready } from './prepare';
import { type Notes, outputsNoted, type States } from './states';
import { FileValues } from './values';

/** Each state goes with the configuration of the run that applied to it last. Gives the errors. */
export async function tearDown(
  file: string,
  states: States,
  readyFor: (run: string) => Promise<Ready>,
  reporter: Reporter,
): Promise<Diagnostic[]> {
  // The interrupt that ended the runs must not end this too.
  const { signal } = new AbortController();
  setMaxListeners(0, signal);
  const errors: Diagnostic[] = [];
  for (const { run, store } of states.standing) {
    try {
      const request = { options: planOptionsOf({ destroy: true }) };
      await applyInRounds({ ...activate(await readyFor(run), signal), store, request });
    } catch (thrown) {
      errors.push(...diagnose(thrown).filter(({ severity }) => severity === 'error'));
    }
  }
  for (const remains of states.standing) reporter.remains(file, remains);
  return errors;
}

/** The test file is taken as it was then, since its providers may have become mocks. */
export async function tearDownInherited(
  main: Project,
  states: States,
  notes: Notes,
  reporter: Reporter,
): Promise<Diagnostic[]> {
  const { workdir, providers, secrets } = main.context;
  const faults: Diagnostic[] = [];
  const file = readTestFile(workdir, sourceFile(notes.file, notes.text), faults);
  const values = new FileValues(main, file);
  for (const [run, outputs] of outputsNoted(notes)) values.outputs.set(run, secrets.notice(outputs));
  for (const { store } of states.standing) await screenState(store.contents, providers.forReading, secrets);
  const prepare = preparer(main, file, values);
  const readyFor = (name: string): Promise<Ready> => {
    failOnErrors(faults);
    return prepare(file.runs.find((run) => run.name === name)!);
  };
  return tearDown(notes.file, states, readyFor, reporter);
}
