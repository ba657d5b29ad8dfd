// From the files of one folder to a Module.
import { readdirSync } from 'node:fs';
import { posix } from 'node:path';
import {
  collecting,
  error,
  placeOf,
  type Diagnostic,
  type Range,
  type SourceFile,
} from '../language/syntax/diagnostics';
import { parseFile } from '../language/syntax/parse';
import { readSource } from '../language/syntax/source';
import type { Block } from '../language/syntax/tree';
import { isName } from '../language/values/path';
import { formatName } from '../state/address';
import type { Workdir } from '../workdir';
import { BlockReader } from './block-reader';
import { formatProviderName, type Module } from './model';
import { applyOverrides, isOverrideFile } from './override';
import { readImport, readMove, readRemoval } from './refactoring-blocks';
import { readResource } from './resource-block';
import { isTofuFile, readSettings } from './terraform-block';
import { readOutput, readVariable } from './value-blocks';
import { readModuleCall, readProviderBlock } from './wiring-blocks';

const TOP_LEVEL = {
  blocks: {
    resource: 2,
    data: 2,
    ephemeral: 2,
    action: 2,
    variable: 1,
    output: 1,
    module: 1,
    provider: 1,
    check: 1,
    terraform: 0,
    locals: 0,
    moved: 0,
    removed: 0,
    import: 0,
  },
};

/** Names that begin with a dot or `#` are an editor's leftovers. */
export const isConfigurationFile = (name: string): boolean => /^[^.#].*\.(tf|tofu)(\.json)?$/s.test(name);

/** As in OpenTofu, a `.tofu` file takes the place of the `.tf` file of the same name. */
export function readModuleFiles(workdir: Workdir, directory: string, diagnostics: Diagnostic[]): SourceFile[] {
  const entries = readdirSync(workdir.path(directory), { withFileTypes: true }).filter((entry) => !entry.isDirectory());
  const names = entries.map(({ name }) => name).filter(isConfigurationFile);
  const replaced = new Set(names.filter(isTofuFile).map((name) => name.replace(/\.tofu(?=(\.json)?$)/, '.tf')));
  return names
    .filter((name) => !replaced.has(name))
    .sort()
    .flatMap((name) => collecting(diagnostics, () => readSource(workdir, posix.join(directory, name))) ?? []);
}

type Declare = <T extends { range: Range }>(map: Map<string, T>, name: string, item: T, faults: Diagnostic[]) => void;

/** The first item of a name stands. A second is an error in these words, which get the place of the first. */
export function declarer(summary: string, detailOf: (name: string, place: string) => string): Declare {
  return (map, name, item, faults) => {
    const first = map.get(name);
    if (first) faults.push(error(summary, detailOf(name, placeOf(first.range)), item.range));
    else map.set(name, item);
  };
}

const declare = declarer(
  'Duplicate declaration',
  (name, place) => `"${name}" is already declared at ${place}. Rename or remove one of the two.`,
);

function readLocals({ body }: Block, { locals }: Module, diagnostics: Diagnostic[]): void {
  const { attributes, blocks } = body.content();
  const overrides = isOverrideFile(body.range.file.name);
  for (const { type, header } of blocks) {
    diagnostics.push(error('Unsupported block', `A local is an argument. Write ${type} = { ... }`, header));
  }
  for (const local of attributes) {
    const { name, nameRange } = local;
    const first = locals.get(name);
    if (first && !overrides) {
      const detail = `local.${name} is already set at ${placeOf(first.nameRange)}. Rename or remove one of the two.`;
      diagnostics.push(error('Duplicate declaration', detail, nameRange));
    } else if (!first && overrides)
      diagnostics.push(error('Nothing to override', `No other file sets local.${name}.`, nameRange));
    else locals.set(name, local);
  }
}

function readCheck(block: Block, module: Module, diagnostics: Diagnostic[]): void {
  const reader = new BlockReader(block, { blocks: { data: 2, assert: 0 } }, diagnostics);
  for (const [index, data] of reader.blocks('data').entries()) {
    if (index > 0)
      diagnostics.push(error('Duplicate block', 'A check takes one data source. Move this one out.', data.header));
    const resource = readResource(data, diagnostics, block.labels[0]);
    declare(module.resources, formatName(resource), resource, diagnostics);
  }
  const check = { name: block.labels[0]!, range: block.header, assertions: reader.conditions('assert') };
  if (!check.assertions[0]) diagnostics.push(error('Missing block', 'A check needs an assert block.', block.header));
  declare(module.checks, check.name, check, diagnostics);
}

function readBlock(block: Block, module: Module, diagnostics: Diagnostic[]): void {
  const { type, labels, header } = block;
  const add = <T>(list: T[], item: T | undefined): void => void (item && list.push(item));
  if (!labels.every(isName)) {
    const detail = 'A name starts with a letter or underscore, and holds only letters, digits, underscores and dashes.';
    diagnostics.push(error('Invalid name', detail, header));
  }
  switch (type) {
    case 'resource':
    case 'ephemeral':
    case 'data': {
      const resource = readResource(block, diagnostics);
      return declare(module.resources, formatName(resource), resource, diagnostics);
    }
    case 'provider': {
      const provider = readProviderBlock(block, diagnostics);
      return declare(module.providers, formatProviderName(provider), provider, diagnostics);
    }
    case 'variable':
      return declare(module.variables, labels[0]!, readVariable(block, diagnostics), diagnostics);
    case 'output':
      return declare(module.outputs, labels[0]!, readOutput(block, diagnostics), diagnostics);
    case 'module':
      return declare(module.calls, labels[0]!, readModuleCall(block, diagnostics), diagnostics);
    case 'locals':
      return readLocals(block, module, diagnostics);
    case 'check':
      return readCheck(block, module, diagnostics);
    case 'moved':
      return add(module.moves, readMove(block, diagnostics));
    case 'removed':
      return add(module.removals, readRemoval(block, diagnostics));
    case 'import':
      return add(module.imports, readImport(block, diagnostics));
    default:
      diagnostics.push(error('Unsupported block', `tsiac does not support ${type} blocks.`, header));
  }
}

export function readModule(directory: string, files: readonly SourceFile[], diagnostics: Diagnostic[]): Module {
  const module: Module = {
    directory,
    files,
    variables: new Map(),
    locals: new Map(),
    outputs: new Map(),
    resources: new Map(),
    calls: new Map(),
    providers: new Map(),
    requiredProviders: new Map(),
    providerMetas: new Map(),
    checks: new Map(),
    moves: [],
    removals: [],
    imports: [],
    hasSyntaxErrors: false,
  };
  const blocksOf = (file: SourceFile): readonly Block[] => {
    const { body, diagnostics: syntax } = parseFile(file);
    diagnostics.push(...syntax);
    module.hasSyntaxErrors ||= syntax.length > 0;
    return new BlockReader({ type: '', labels: [], header: body.range, body }, TOP_LEVEL, diagnostics).allBlocks;
  };
  const blocks = files.filter(({ name }) => !isOverrideFile(name)).flatMap(blocksOf);
  const overrides = files.filter(({ name }) => isOverrideFile(name)).flatMap(blocksOf);
  const isSettings = ({ type }: Block): boolean => type === 'terraform';
  const isLocals = ({ type }: Block): boolean => type === 'locals';

  readSettings([...blocks, ...overrides].filter(isSettings), module, diagnostics);
  const named = overrides.filter((block) => !isSettings(block) && !isLocals(block));
  for (const block of applyOverrides(blocks, named, diagnostics)) {
    if (!isSettings(block)) collecting(diagnostics, () => readBlock(block, module, diagnostics));
  }
  for (const block of overrides.filter(isLocals)) readLocals(block, module, diagnostics);
  return module;
}
