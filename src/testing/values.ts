// What `var` and `run` mean in one test file, and what a module's variables are given.
import { posix } from 'node:path';
import {
  AUTOMATIC_FILES,
  gatherInputs,
  type Input,
  type InputFlag,
  inputValue,
  marksOf,
  variableValue,
} from '../config/inputs';
import type { Variable } from '../config/model';
import { hideLiterals } from '../config/tree';
import { nameOfStep } from '../engine/graph/referents';
import { evaluate } from '../language/evaluate/evaluate';
import { constantScope, type Scope } from '../language/evaluate/scope';
import { collecting, type Diagnostic, fail, failOnErrors, sourceFile } from '../language/syntax/diagnostics';
import { parseExpression } from '../language/syntax/parse';
import { didYouMean } from '../language/syntax/suggest';
import type { Expression, Reference } from '../language/syntax/tree';
import { timestamp } from '../language/values/time';
import { INFERRED, isWhollyKnown, mark, unknownValue, type Value } from '../language/values/value';
import { cached } from '../maps';
import type { RootContext } from '../roots/context';
import type { Project } from '../roots/project';
import { filesIn } from './discovery';
import type { Run, TestFile } from './file';

const UNTYPED = {
  description: undefined,
  deprecated: undefined,
  constraint: undefined,
  default: undefined,
  sensitive: false,
  ephemeral: false,
  nullable: true,
  validations: [],
};

/** The variables files beside a test file in the test directory. They win over all others. */
function ownFiles({ workdir }: RootContext, { source }: TestFile): InputFlag[] {
  const folder = posix.dirname(source.name);
  return (folder === '.' ? [] : AUTOMATIC_FILES)
    .flatMap((pattern) => filesIn(workdir, folder, pattern))
    .map((text) => ({ kind: 'file', text }));
}

export class FileValues {
  /** The outputs of each run that has ended, as an object. */
  readonly outputs = new Map<string, Value>();
  readonly scope: Scope;
  /** Something that all runs share could not be evaluated. */
  hasFailed = false;
  private readonly context: RootContext;
  private readonly rootVariables: ReadonlyMap<string, Variable>;
  private readonly inputs = new Map<string, Input | undefined>();
  private readonly known = new Map<string, Value>();
  private readonly beingEvaluated = new Set<string>();
  /** The variables that any module of the file calls secret. */
  private readonly secretNames = new Set<string>();

  /** With `isRehearsal` nothing is run, so the outputs of all runs are unknown. */
  constructor(
    { context, root }: Project,
    private readonly file: TestFile,
    private readonly isRehearsal = false,
  ) {
    [this.context, this.rootVariables] = [context, root.module.variables];
    const moment = { phase: 'apply', planTime: timestamp(new Date()), workdir: context.workdir } as const;
    this.scope = { moment, resolve: (reference) => ({ value: this.valueOf(reference), used: 1 }) };
    this.meet({ variables: file.declared });
    this.meet(root.module);
  }

  /** Keeps what the file gives to a module's secret variables out of all messages. */
  meet({ variables }: { variables: ReadonlyMap<string, Variable> }): void {
    for (const variable of variables.values()) {
      if (!marksOf(variable) || this.secretNames.has(variable.name)) continue;
      this.secretNames.add(variable.name);
      for (const { variables: given } of [this.file, ...this.file.runs])
        if (given.has(variable.name)) hideLiterals(given.get(variable.name)!.expression);
    }
  }

  /** What one of the module's variables is in a run. */
  forModule(variable: Variable, run: Run): Value {
    const { name } = variable;
    const range = (run.variables.get(name) ?? this.file.variables.get(name))?.expression.range;
    const given = this.ofRun(name, run) ?? this.ofFile(name);
    if (given && !isWhollyKnown(given) && !this.isRehearsal) {
      const detail = `var.${name} is given a result that a run has only planned. Give that run command = apply.`;
      fail('Unknown value for a variable', detail, range);
    }
    const value = given ? variableValue(variable, given, range) : inputValue(variable, this.inputOf(name));
    return marksOf(variable) ? this.context.secrets.notice(value) : this.guarded(name, value);
  }

  ofRun(name: string, run: Run): Value | undefined {
    const given = run.variables.get(name);
    return given && evaluate(given.expression, this.scope);
  }

  /** Evaluates an expression that stands outside the runs. */
  shared(expression: Expression): Value {
    try {
      return evaluate(expression, this.scope);
    } catch (thrown) {
      this.hasFailed = true;
      throw thrown;
    }
  }

  /** For a value that no declaration of the module marks. */
  guarded(name: string, value: Value): Value {
    return this.context.secrets.notice(this.secretNames.has(name) ? mark(value, INFERRED) : value);
  }

  /** From the command line, the environment or a variables file. Tests may be given what no module declares. */
  private inputOf(name: string): Input | undefined {
    return cached(this.inputs, name, () => {
      const { workdir, options } = this.context;
      const own = (options.inputs ?? []).filter(
        ({ kind, text }) => kind === 'file' || !text.includes('=') || text.startsWith(`${name}=`),
      );
      const diagnostics: Diagnostic[] = [];
      const found = gatherInputs(
        workdir,
        { variables: new Map([[name, true]]) },
        [...own, ...ownFiles(this.context, this.file)],
        diagnostics,
      );
      failOnErrors(diagnostics.filter(({ severity }) => severity === 'error'));
      return found.get(name);
    });
  }

  private ofFile(name: string): Value | undefined {
    const [given, declared] = [this.file.variables.get(name), this.file.declared.get(name)];
    // While it is being evaluated, the name means what it does outside the variables block.
    if (!given || this.beingEvaluated.has(name)) return declared && inputValue(declared, this.inputOf(name));
    return cached(this.known, name, () => {
      this.beingEvaluated.add(name);
      try {
        const value = this.shared(given.expression);
        return declared ? variableValue(declared, value, given.expression.range) : value;
      } finally {
        this.beingEvaluated.delete(name);
      }
    });
  }

  /** Without a declaration, text that is a constant of the language is taken as that. */
  private undeclared(name: string, { range }: Reference): Value {
    const input = this.inputOf(name);
    // As in OpenTofu, the root module's default is the last resort.
    const fallback = this.rootVariables.get(name);
    if (!input && fallback?.default) return inputValue(fallback, undefined);
    if (!input) {
      const detail = this.beingEvaluated.has(name)
        ? `var.${name} is made from itself. Remove one of the references.`
        : `var.${name} has no value in this file. Set it in the file's variables block, or with -var.`;
      fail('Undeclared reference', detail, range);
    }
    const parsed =
      'text' in input
        ? collecting([], () => evaluate(parseExpression(sourceFile(input.from, input.text, false)), constantScope))
        : undefined;
    return parsed ?? inputValue({ ...UNTYPED, name, range }, input);
  }

  private valueOf(reference: Reference): Value {
    const { root, steps, range } = reference;
    const name = nameOfStep(steps[0]);
    if (name === undefined || (root !== 'var' && root !== 'run'))
      fail('Invalid reference', 'Outside an assertion, a test file can refer only to var.NAME and run.NAME.', range);
    if (root === 'var') return this.guarded(name, this.ofFile(name) ?? this.undeclared(name, reference));
    const names = this.file.runs.map((run) => run.name);
    if (!names.includes(name))
      fail('Undeclared reference', `This file has no run "${name}".${didYouMean(name, names)}`, range);
    if (this.isRehearsal) return unknownValue();
    return (
      this.outputs.get(name) ??
      fail('Run has not ended', `run.${name} has no outputs yet. Refer only to earlier runs.`, range)
    );
  }
}
