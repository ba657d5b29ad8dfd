import { collecting, type Diagnostic, error, fail, type Range, type SourceFile } from '../language/syntax/diagnostics';
import { didYouMean } from '../language/syntax/suggest';
import type { Attribute, Block, Expression } from '../language/syntax/tree';
import { STRING } from '../language/values/types';
import { BUILTIN_SOURCE } from '../providers/registry';
import { LANGUAGE_VERSION } from '../state/state';
import { BlockReader, constantOf, itemsOf } from './block-reader';
import type { Module, RequiredProvider } from './model';
import { isOverrideFile } from './override';
import { providerNameOf } from './static-address';
import { userProviderIn } from './user-providers';
import { parseConstraint } from './versions';

const SHAPE = {
  arguments: ['required_version', 'experiments'],
  blocks: { required_providers: 0, backend: 1, cloud: 0, provider_meta: 1, encryption: 0 },
};
const REQUIREMENT_KEYS = ['source', 'version', 'configuration_aliases'];
const OPENTOFU_VERSION = '1.11.5';

export const isTofuFile = (name: string): boolean => /\.tofu(\.json)?$/.test(name);

/** The source that a provider's local name stands for when nothing says otherwise. */
export function impliedSource(name: string): string {
  return name === 'terraform' ? BUILTIN_SOURCE : `registry.terraform.io/hashicorp/${name}`;
}

function textOf(expression: Expression, name: string): string {
  const value = constantOf(expression, STRING, name);
  return value.kind === 'string' ? value.value : '';
}

function constraintOf(expression: Expression): string {
  const text = textOf(expression, 'a version constraint');
  if (parseConstraint(text)) return text;
  fail('Invalid version constraint', 'Write it like ">= 1.5, < 2.0" or "~> 6.0".', expression.range);
}

/** In full, with its host. */
export function providerSourceIn(text: string, range?: Range): string {
  const parts = text.toLowerCase().split('/');
  if (parts.length > 3 || parts.some((part) => /^\.*$|["\\\s]/.test(part))) {
    const detail = 'Write it as namespace/name, host/namespace/name, ./path or npm:package.';
    fail('Invalid provider source', detail, range);
  }
  return [...['registry.terraform.io', 'hashicorp'].slice(0, 3 - parts.length), ...parts].join('/');
}

function readRequirement({ name, nameRange: range, expression }: Attribute, directory: string): RequiredProvider {
  if (expression.kind !== 'object') {
    return { source: impliedSource(name), version: constraintOf(expression), range };
  }
  const given = new Map<string, Expression>();
  for (const { key, value } of expression.items) {
    const written = textOf(key, 'a key');
    if (!REQUIREMENT_KEYS.includes(written)) {
      const detail = `A required provider has no argument "${written}".${didYouMean(written, REQUIREMENT_KEYS)}`;
      fail('Unsupported argument', detail, key.range);
    }
    given.set(written, value);
  }
  const [source, version, aliases] = REQUIREMENT_KEYS.map((key) => given.get(key));
  const own = source && userProviderIn(textOf(source, 'source'), name, directory, source.range);
  if (version && own?.code.kind === 'path')
    fail('Invalid provider version', 'A provider at a local path has no version. Remove it.', version.range);
  // Only their form is checked: an alias that a module uses is looked up among those that its call passes.
  if (aliases) itemsOf(aliases, 'configuration_aliases').forEach(providerNameOf);
  return {
    ...(own ?? { source: source ? providerSourceIn(textOf(source, 'source'), source.range) : impliedSource(name) }),
    version: version && constraintOf(version),
    range,
  };
}

function checkRequiredVersion(expression: Expression): void {
  const constraint = constraintOf(expression);
  const accepts = parseConstraint(constraint)!;
  if (accepts(LANGUAGE_VERSION) || (isTofuFile(expression.range.file.name) && accepts(OPENTOFU_VERSION))) return;
  const detail = `tsiac speaks the language of Terraform ${LANGUAGE_VERSION}, which "${constraint}" excludes. Widen it.`;
  fail('Unsupported language version', detail, expression.range);
}

const SECRET_SETTING =
  /\b(?<!(?:resource|data|ephemeral) ")\w*(?:passphrase|password|secret|token|credentials|conn_str|http_auth|(?:secret|access|customer|encryption|client|private)_key(?:_pem)?)"?[ \t=:]+(?=["'])(.*)|:\/\/([^\s/"]+)@/dg;

/** Goes by the text, because a line with a syntax error is quoted too, and is in no tree. */
function hideSecretSettings(file: SourceFile): void {
  if (!/\b(backend|cloud|key_provider|provider)\b/.test(file.text)) return;
  for (const { indices } of file.text.matchAll(SECRET_SETTING)) {
    const [start, end] = (indices![1] ?? indices![2])!;
    file.secrets.push({ start, end });
  }
}

/** Reads all of a module's terraform blocks. Those of override files come last, and win. */
export function readSettings(blocks: readonly Block[], module: Module, diagnostics: Diagnostic[]): void {
  let versions: Expression[] = [];
  module.files.forEach(hideSecretSettings);
  for (const block of blocks) {
    const overrides = isOverrideFile(block.header.file.name);
    const reader = new BlockReader(block, SHAPE, diagnostics);
    const version = reader.expression('required_version');
    if (version) versions = overrides ? [version] : [...versions, version];
    reader.read('experiments', (expression) => {
      const [first] = itemsOf(expression, 'experiments');
      if (first) fail('Unsupported experiment', 'tsiac has no language experiments. Remove it.', first.range);
    });
    for (const each of ['backend', 'cloud', 'encryption'].flatMap((type) => reader.blocks(type))) {
      const field = each.type === 'encryption' ? 'encryption' : 'backend';
      if (module[field] && !overrides)
        diagnostics.push(error(`Duplicate ${field}`, 'A module takes one.', each.header));
      module[field] = each;
    }
    for (const meta of reader.blocks('provider_meta')) {
      const name = meta.labels[0]!;
      if (module.providerMetas.has(name) && !overrides)
        diagnostics.push(error('Duplicate provider_meta', `A module takes one for "${name}".`, meta.header));
      module.providerMetas.set(name, meta);
    }
    for (const { body } of reader.blocks('required_providers')) {
      const { attributes, blocks: nested } = body.content();
      for (const { type, header } of nested) {
        diagnostics.push(error('Unsupported block', `Write it as an argument: ${type} = { source = "..." }`, header));
      }
      for (const attribute of attributes) {
        const { name, nameRange } = attribute;
        if (module.requiredProviders.has(name) && !overrides) {
          diagnostics.push(error('Duplicate required provider', `"${name}" is required twice. Keep one.`, nameRange));
        }
        collecting(diagnostics, () => module.requiredProviders.set(name, readRequirement(attribute, module.directory)));
      }
    }
  }
  for (const version of versions) collecting(diagnostics, () => checkRequiredVersion(version));
}
