// The mock_provider and override blocks, and the files of mock data.
import { readdirSync } from 'node:fs';
import { posix } from 'node:path';
import { BlockReader, referenceOf } from '../config/block-reader';
import type { ProviderBlock } from '../config/model';
import { declarer } from '../config/module';
import { targetOf } from '../config/static-address';
import { hideLiterals } from '../config/tree';
import { readProviderBlock } from '../config/wiring-blocks';
import { collecting, type Diagnostic, fail, type Range, type SourceFile } from '../language/syntax/diagnostics';
import { emptyBody, parseBody } from '../language/syntax/parse';
import { onDisk, readSource } from '../language/syntax/source';
import type { Block, Expression } from '../language/syntax/tree';
import { formatTarget, type Target } from '../state/address';
import type { Workdir } from '../workdir';

/** What a block gives in place of a provider's results, or of a module's outputs. */
export interface Values {
  readonly range: Range;
  readonly values: Expression | undefined;
  readonly isEarly: boolean;
}

export type Override = Values & { readonly target: Target };

/** By the target's text. */
export type Overrides = ReadonlyMap<string, Override>;

export interface Mock {
  /** By mode and type, such as `data aws_region`. */
  readonly defaults: ReadonlyMap<string, Values>;
  /** For a type without a block. */
  readonly otherwise?: Values | undefined;
  readonly overrides: Overrides;
}

export const OVERRIDE_BLOCKS = { override_resource: 0, override_data: 0, override_module: 0 };
const MOCK_BLOCKS = { mock_resource: 1, mock_data: 1, override_resource: 0, override_data: 0 };

const TARGETS: Readonly<Record<string, readonly [mode: string | undefined, example: string]>> = {
  override_resource: ['managed', 'a resource, such as aws_iam_role.app'],
  override_data: ['data', 'a data source, such as data.aws_region.current'],
  override_module: [undefined, 'a module, such as module.network'],
};

export const declare = declarer(
  'Duplicate block',
  (name, place) => `There is already such a block for ${name}, at ${place}. Keep one of the two.`,
);

/** OpenTofu has no override_during: its plans hold all results of mocks and overrides. */
export const isEarlyByDefault = ({ name }: SourceFile): boolean => /\.tofutest\.\w+$/.test(name);

function isEarlyIn(reader: BlockReader, otherwise: boolean): boolean {
  const during = reader.keyword('override_during', ['plan', 'apply']);
  return during ? during === 'plan' : otherwise;
}

function valuesIn(block: Block, reader: BlockReader, name: string, isEarly: boolean): Values {
  const values = reader.expression(name);
  // Only a schema tells which of them are secret.
  if (values) hideLiterals(values);
  return { range: block.header, values, isEarly: isEarlyIn(reader, isEarly) };
}

export function readOverrides({ allBlocks, diagnostics }: BlockReader, isEarly: boolean): Map<string, Override> {
  const overrides = new Map<string, Override>();
  for (const block of allBlocks.filter(({ type }) => type in TARGETS)) {
    const [mode, example] = TARGETS[block.type]!;
    const name = mode ? 'values' : 'outputs';
    const reader = new BlockReader(block, { arguments: ['target', name, 'override_during'] }, diagnostics);
    reader.required('target');
    const target = reader.read('target', (expression) => {
      const found = targetOf(referenceOf(expression, 'target'));
      return found.resource?.mode === mode
        ? found
        : fail('Invalid target', `${block.type} takes ${example}.`, expression.range);
    });
    const values = valuesIn(block, reader, name, isEarly);
    if (target) declare(overrides, formatTarget(target), { ...values, target }, diagnostics);
  }
  return overrides;
}

function readMock(reader: BlockReader, isEarly: boolean): Mock {
  const { allBlocks, diagnostics } = reader;
  const defaults = new Map<string, Values>();
  for (const block of allBlocks.filter(({ type }) => type.startsWith('mock_'))) {
    const inner = new BlockReader(block, { arguments: ['defaults', 'override_during'] }, diagnostics);
    const key = `${block.type === 'mock_data' ? 'data' : 'managed'} ${block.labels[0]}`;
    declare(defaults, key, valuesIn(block, inner, 'defaults', isEarly), diagnostics);
  }
  return { defaults, overrides: readOverrides(reader, isEarly) };
}

/** All the mock files of a folder, read as one block. */
function readMockFolder(workdir: Workdir, folder: string, isEarly: boolean, diagnostics: Diagnostic[]): Mock[] {
  const names = onDisk(workdir, folder, 'read', (path) => readdirSync(path));
  return names
    .filter((name) => /^[^.#].*\.tfmock\.(hcl|json)$/s.test(name))
    .sort()
    .map((name) => {
      const body = parseBody(readSource(workdir, posix.join(folder, name), false));
      const block = { type: '', labels: [], header: body.range, body };
      return readMock(new BlockReader(block, { blocks: MOCK_BLOCKS }, diagnostics), isEarly);
    });
}

export function readMockProvider(
  workdir: Workdir,
  block: Block,
  diagnostics: Diagnostic[],
): ProviderBlock & { mock: Mock } {
  const own = new BlockReader(
    block,
    { arguments: ['source', 'override_during'], blocks: MOCK_BLOCKS, isOpen: true },
    diagnostics,
  );
  const provider = readProviderBlock({ ...block, body: own.rest }, diagnostics);
  // What is left over would be a setting, of which a mock has none.
  new BlockReader({ ...block, body: provider.body }, {}, diagnostics);
  const [source, isEarly] = [own.text('source'), isEarlyIn(own, isEarlyByDefault(block.header.file))];
  const files =
    source === undefined ? [] : collecting(diagnostics, () => readMockFolder(workdir, source, isEarly, diagnostics));
  const [defaults, overrides] = [new Map<string, Values>(), new Map<string, Override>()];
  for (const file of files ?? []) {
    file.defaults.forEach((each, key) => declare(defaults, key, each, diagnostics));
    file.overrides.forEach((each, key) => declare(overrides, key, each, diagnostics));
  }
  const inline = readMock(own, isEarly);
  const mock = {
    defaults: new Map([...defaults, ...inline.defaults]),
    otherwise: isEarlyByDefault(block.header.file) ? { range: block.header, values: undefined, isEarly } : undefined,
    overrides: new Map([...overrides, ...inline.overrides]),
  };
  return { ...provider, body: emptyBody(block.header), mock };
}
