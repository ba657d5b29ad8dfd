// From the text of a test file to its runs.
import { BlockReader, itemsOf, referenceOf } from '../config/block-reader';
import { isLocalSource, localPath } from '../config/local-path';
import {
  type Condition,
  formatProviderName,
  type ProviderBlock,
  type ProviderName,
  type Variable,
} from '../config/model';
import { providerNameOf, targetOf } from '../config/static-address';
import { readVariable } from '../config/value-blocks';
import { readProviderBlock } from '../config/wiring-blocks';
import type { PlanOptions } from '../engine/plan/plan';
import { collecting, type Diagnostic, error, fail, type Range, type SourceFile } from '../language/syntax/diagnostics';
import { parseFile } from '../language/syntax/parse';
import { referencesIn } from '../language/syntax/references';
import { didYouMean } from '../language/syntax/suggest';
import type { Attribute, Block, Expression } from '../language/syntax/tree';
import { isName } from '../language/values/path';
import type { Target } from '../state/address';
import type { Workdir } from '../workdir';
import {
  declare,
  isEarlyByDefault,
  type Mock,
  OVERRIDE_BLOCKS,
  type Overrides,
  readMockProvider,
  readOverrides,
} from './mock-blocks';

export type TestProvider = ProviderBlock & { readonly mock?: Mock };

export interface Run {
  readonly name: string;
  readonly range: Range;
  /** All of its text. */
  readonly extent: Range;
  readonly command: 'plan' | 'apply';
  readonly options: PlanOptions;
  readonly variables: ReadonlyMap<string, Attribute>;
  /** The helper module that it runs in place of the one under test. */
  readonly module: { readonly source: string; readonly version: string | undefined; readonly range: Range } | undefined;
  /** The blocks that the module gets, each under the name that it has there. */
  readonly providers: readonly TestProvider[];
  readonly assertions: readonly Condition[];
  /** `var.x`, `output.x` and `check.x` are spelt as a resource is. */
  readonly expectedFailures: readonly { readonly target: Target; readonly range: Range }[];
  readonly overrides: Overrides;
  readonly stateKey: string;
  readonly isParallel: boolean;
  /** What keeps only this run from starting. */
  readonly faults: readonly Diagnostic[];
}

export interface TestFile {
  readonly source: SourceFile;
  readonly declared: ReadonlyMap<string, Variable>;
  readonly variables: ReadonlyMap<string, Attribute>;
  readonly overrides: Overrides;
  readonly runs: readonly Run[];
}

const FILE = {
  blocks: { test: 0, run: 1, variable: 1, variables: 0, provider: 1, mock_provider: 1, ...OVERRIDE_BLOCKS },
};
const RUN = {
  arguments: ['command', 'providers', 'expect_failures', 'state_key', 'parallel'],
  blocks: { plan_options: 0, variables: 0, module: 0, assert: 0, ...OVERRIDE_BLOCKS },
};

export const runsNamedIn = (text: string): string[] =>
  Array.from(text.matchAll(/\brun(?:\.|\[\\?")([\p{L}\p{N}_-]+)/gu), ([, name]) => name!);

function readVariables(reader: BlockReader): Map<string, Attribute> {
  const { attributes, blocks } = reader.single('variables', { isOpen: true }).rest.content();
  for (const { type, header } of blocks)
    reader.diagnostics.push(error('Unsupported block', `A variable is an argument. Write ${type} = { ... }`, header));
  return new Map(attributes.map((attribute) => [attribute.name, attribute]));
}

function readOptions(run: BlockReader, range: Range): PlanOptions {
  const reader = run.single('plan_options', { arguments: ['mode', 'refresh', 'replace', 'target'] });
  const targetsIn = (name: string): Target[] =>
    reader.references(name).flatMap((each) => collecting(run.diagnostics, () => targetOf(each)) ?? []);
  const [mode, refresh] = [
    reader.keyword('mode', ['normal', 'refresh-only']) ?? 'normal',
    reader.flag('refresh') ?? true,
  ];
  const replace = targetsIn('replace');
  if (mode === 'refresh-only' && (!refresh || replace[0]))
    run.diagnostics.push(
      error('Invalid plan_options', 'refresh-only goes with neither refresh = false nor replace.', range),
    );
  return { mode, refresh, replace, targets: targetsIn('target'), excludes: [] };
}

function readHelper(run: BlockReader): Run['module'] {
  if (!run.blocks('module')[0]) return undefined;
  const reader = run.single('module', { arguments: ['source', 'version'] });
  const [{ range }, source] = [reader.required('source'), reader.text('source')];
  return source === undefined ? undefined : { source, version: reader.text('version'), range };
}

/** All spellings of a folder share a state. */
const plainSource = (source: string): string => (isLocalSource(source) ? `./${localPath('.', source)}` : source);

function readPassed(expression: Expression, providers: ReadonlyMap<string, TestProvider>): TestProvider[] {
  if (expression.kind !== 'object')
    fail('Invalid providers', 'Write providers = { aws = aws.west }.', expression.range);
  return expression.items.map(({ key, value }) => {
    const [{ name, alias }, wanted]: [ProviderName, string] = [
      providerNameOf(key),
      formatProviderName(providerNameOf(value)),
    ];
    const detail = `This file has no provider or mock_provider block for ${wanted}.${didYouMean(wanted, providers.keys())}`;
    return { ...(providers.get(wanted) ?? fail('Missing provider', detail, value.range)), name, alias };
  });
}

function readExpected(expression: Expression): Run['expectedFailures'] {
  return itemsOf(expression, 'expect_failures').map((item) => {
    const target = targetOf(referenceOf(item, 'expect_failures'));
    if (target.resource && !target.module[0] && target.resource.type !== 'local') return { target, range: item.range };
    const detail = 'It takes variables, outputs, checks, resources and data sources of the module that is run.';
    fail('Invalid expect_failures', detail, item.range);
  });
}

function readRun(
  block: Block,
  providers: ReadonlyMap<string, TestProvider>,
  isParallel: boolean,
  diagnostics: Diagnostic[],
): Run {
  const [reader, name, range] = [new BlockReader(block, RUN, diagnostics), block.labels[0]!, block.header];
  if (!isName(name)) {
    const detail = 'A name starts with a letter or underscore, and holds only letters, digits, underscores and dashes.';
    diagnostics.push(error('Invalid name', detail, range));
  }
  const [module, assertions] = [readHelper(reader), reader.conditions('assert')];
  for (const { condition } of assertions) {
    if (condition.kind !== 'invalid' && !referencesIn(condition)[0])
      diagnostics.push(error('Invalid condition', 'It refers to nothing, so it tests nothing.', condition.range));
  }
  const faults: Diagnostic[] = [];
  const passed = reader.read('providers', (given) => collecting(faults, () => readPassed(given, providers)));
  return {
    name,
    range,
    extent: block.body.range,
    command: reader.keyword('command', ['plan', 'apply']) ?? 'apply',
    options: readOptions(reader, range),
    variables: readVariables(reader),
    module,
    providers: passed?.[0] ? passed : [...providers.values()],
    assertions,
    expectedFailures: reader.read('expect_failures', (given) => collecting(faults, () => readExpected(given))) ?? [],
    overrides: readOverrides(reader, isEarlyByDefault(range.file)),
    stateKey: reader.text('state_key') || (module ? plainSource(module.source) : ''),
    isParallel: reader.flag('parallel') ?? isParallel,
    faults,
  };
}

export function readTestFile(workdir: Workdir, source: SourceFile, diagnostics: Diagnostic[]): TestFile {
  const { body, diagnostics: syntax } = parseFile(source);
  // A line that is in no tree may set a sensitive variable, so it is named and not quoted, as in a variables file.
  const file = { ...source, quotable: false };
  for (const each of syntax) diagnostics.push({ ...each, range: each.range && { ...each.range, file } });
  // What follows from bad syntax would be false errors.
  const found = syntax[0] ? [] : diagnostics;
  const reader = new BlockReader({ type: '', labels: [], header: body.range, body }, FILE, found);
  const isParallel = reader.single('test', { arguments: ['parallel'] }).flag('parallel') ?? false;
  const [declared, providers, runs] = [
    new Map<string, Variable>(),
    new Map<string, TestProvider>(),
    new Map<string, Run>(),
  ];
  for (const block of reader.allBlocks) {
    if (block.type === 'variable') declare(declared, block.labels[0]!, readVariable(block, found), found);
    if (!block.type.endsWith('provider')) continue;
    const provider =
      block.type === 'provider' ? readProviderBlock(block, found) : readMockProvider(workdir, block, found);
    declare(providers, formatProviderName(provider), provider, found);
  }
  for (const block of reader.blocks('run')) {
    const run = readRun(block, providers, isParallel, found);
    // OpenTofu lets a name repeat, which does no harm unless something refers to it.
    const mayRepeat = runs.has(run.name) && !runsNamedIn(source.text).includes(run.name);
    const name = mayRepeat ? `${run.name} (run ${runs.size + 1})` : run.name;
    declare(runs, name, { ...run, name }, found);
  }
  return {
    source,
    declared,
    variables: readVariables(reader),
    overrides: readOverrides(reader, isEarlyByDefault(source)),
    runs: [...runs.values()],
  };
}
