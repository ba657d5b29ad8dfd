// Runs the test files of a root, one after the other.
import { fail, hasErrors, warning } from '../language/syntax/diagnostics';
import { didYouMean } from '../language/syntax/suggest';
import { check, type RootContext } from '../roots/context';
import { encryptionOf, loadEnvironment, loadProject, type Project } from '../roots/project';
import type { Cipher } from '../state/cipher';
import { normalPath, testFileNames, type Where } from './discovery';
import type { TestFile } from './file';
import { runFile } from './file-run';
import { readTestFiles } from './load';
import { type FileResult, type Reporter, type SuiteResult, worstOf } from './results';
import { States } from './states';
import { tearDownInherited } from './teardown';

export interface TestOptions extends Where {
  readonly filter?: readonly string[] | undefined;
  readonly verbose?: boolean | undefined;
}

/** The variables that the root does not declare may be meant for a test file. */
function loadMain(context: RootContext): Project {
  const declared = (text: string): boolean =>
    bare.root.module.variables.has(text.split('=')[0]!) || !text.includes('=');
  const bare = loadProject({ ...context, options: { ...context.options, inputs: [] } });
  const inputs = (context.options.inputs ?? []).filter(({ kind, text }) => kind === 'file' || declared(text));
  return { ...(inputs[0] ? loadProject({ ...context, options: { ...context.options, inputs } }) : bare), context };
}

export class Suite {
  /** Those of the file that is being run or torn down. */
  private current: { readonly file: string; readonly states: States } | undefined;
  private cipher: Cipher | undefined;

  constructor(
    private readonly context: RootContext,
    private readonly options: TestOptions,
    private readonly reporter: Reporter,
  ) {}

  /** Says what exists at this moment, for a process that is about to end. */
  tellRemains(): void {
    for (const remains of this.current?.states.standing ?? []) this.reporter.remains(this.current!.file, remains);
  }

  async run(): Promise<SuiteResult> {
    const main = loadMain(this.context);
    const diagnostics = main.diagnostics.filter(({ summary }) => summary !== 'Value for an undeclared variable');
    // The schemas tell which literals to mask in the lines that are quoted.
    if (hasErrors(diagnostics)) await loadEnvironment(main);
    const files = readTestFiles(main, this.chosenNames(), diagnostics);
    const { testDirectory } = this.options;
    if (testDirectory !== undefined && !this.context.workdir.isFolder(normalPath(testDirectory)))
      diagnostics.push(warning('No such test directory', `${testDirectory} is not a folder. Check -test-directory.`));
    check(this.context.user, diagnostics);
    ({ state: this.cipher } = await encryptionOf(main));
    this.reporter.found(new Map(files.map(({ source, runs }) => [source.name, runs.map(({ name }) => name)])));
    const isClean = await this.clearInherited(main);
    const results: FileResult[] = [];
    for (const file of files) results.push(await this.runOne(main, file));
    const isSound = isClean && !this.context.user.signal.aborted;
    const result = { status: isSound ? worstOf(results.map(({ status }) => status)) : 'error', files: results };
    this.reporter.ended(result);
    return result;
  }

  private chosenNames(): string[] {
    const names = testFileNames(this.context.workdir, this.options);
    const wanted = this.options.filter?.map(normalPath);
    for (const name of wanted ?? []) {
      if (!names.includes(name))
        fail('Invalid -filter', `${name} is not one of the test files.${didYouMean(name, names)}`);
    }
    return names.filter((name) => wanted?.includes(name) ?? true);
  }

  /** Tells whether nothing is left. */
  private async clearInherited(main: Project): Promise<boolean> {
    const { workdir, user } = this.context;
    let isClean = true;
    for (const states of States.others(workdir, this.cipher)) {
      const notes = await states.inherit();
      if (!notes) continue;
      this.current = { file: notes.file, states };
      if (states.standing[0]) user.say(`Destroying what an earlier test of ${notes.file} has left...\n`);
      user.tell(await tearDownInherited(main, states, notes, this.reporter));
      isClean &&= !states.standing[0];
      this.current = undefined;
      await states.close();
    }
    return isClean;
  }

  private async runOne(main: Project, file: TestFile): Promise<FileResult> {
    const states = new States(this.context.workdir, this.cipher);
    this.current = { file: file.source.name, states };
    const result = await runFile(main, file, states, this.reporter, this.options.verbose ?? false);
    this.current = undefined;
    await states.close();
    this.reporter.fileEnded(result);
    return result;
  }
}
