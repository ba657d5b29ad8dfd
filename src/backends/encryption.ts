// OpenTofu's encryption block, with TF_ENCRYPTION laid over it.
import type { Scope } from '../language/evaluate/scope';
import { collecting, fail, failOnErrors, sourceFile, type Diagnostic } from '../language/syntax/diagnostics';
import { parseBody } from '../language/syntax/parse';
import { didYouMean } from '../language/syntax/suggest';
import type { Block, Expression } from '../language/syntax/tree';
import { appendAt } from '../maps';
import { string } from '../providers/native/fields';
import type { Cipher } from '../state/cipher';
import { cipherOf, type AesGcm, type Method } from '../state/encryption/methods';
import { PBKDF2_FIELDS, pbkdf2Keys } from '../state/encryption/pbkdf2';
import type { Workdir } from '../workdir';
import type { StateHost } from './backend';
import { checkNames, decodeSettings, settingsIn } from './settings';
import { BlockReader, referenceOf, type Shape } from '../config/block-reader';

/** What has no cipher is in plain text. */
export interface Encryption {
  readonly state?: Cipher | undefined;
  readonly plan?: Cipher | undefined;
  /** For terraform_remote_state. */
  readonly remoteState?: Cipher | undefined;
}

const SHAPE = { blocks: { key_provider: 2, method: 2, state: 0, plan: 0, remote_state_data_sources: 0 } };
const TARGET = { arguments: ['method'], blocks: { fallback: 0 } };
const ENFORCEABLE = { ...TARGET, arguments: ['method', 'enforced'] };
const REMOTE = { blocks: { default: 0 } };
const ALIAS = { encrypted_metadata_alias: string().optional() };

type Keys = Omit<AesGcm, 'name'>;

function read(block: Block, shape: Shape): BlockReader {
  const diagnostics: Diagnostic[] = [];
  const reader = new BlockReader(block, shape, diagnostics);
  failOnErrors(diagnostics);
  return reader;
}

function blockFromEnvironment({ env }: Workdir): Block[] {
  const text = env.TF_ENCRYPTION?.trim();
  if (!text) return [];
  const body = parseBody(sourceFile(`TF_ENCRYPTION${text[0] === '{' ? '.json' : ''}`, text, false));
  return [{ type: 'encryption', labels: [], header: body.range, body }];
}

/** The blocks of one type by their address. Each source may have one, and the later is laid over the earlier. */
function layered(sources: readonly BlockReader[], type: string): Map<string, Block[]> {
  const layers = new Map<string, Block[]>();
  for (const source of sources) {
    const seen = new Set<string>();
    for (const block of source.blocks(type)) {
      const address = [type, ...block.labels].join('.');
      if (seen.has(address)) fail('Duplicate block', `${address} is declared twice. Keep one.`, block.header);
      seen.add(address);
      appendAt(layers, address, block);
    }
  }
  return layers;
}

function lookUp<T>(declared: ReadonlyMap<string, T>, expression: Expression, argument: string): T {
  const { root, steps } = referenceOf(expression, argument);
  const address = [root, ...steps.map((step) => (step.kind === 'attribute' ? step.name : '[...]'))].join('.');
  const detail = `The encryption block has no ${address} to use here.${didYouMean(address, declared.keys())}`;
  return declared.get(address) ?? fail('Undeclared reference', detail, expression.range);
}

function keyProviderType(layers: readonly Block[]): 'pbkdf2' | 'aws_kms' {
  const { labels, header: range } = layers[0]!;
  if (labels[0] !== 'pbkdf2' && labels[0] !== 'aws_kms') {
    fail('Unsupported key provider', `tsiac does not have ${labels[0]}, only pbkdf2 and aws_kms.`, range);
  }
  for (const layer of layers) {
    const chain = read(layer, { arguments: ['chain'], isOpen: true }).attribute('chain');
    if (chain) fail('Unimplemented argument', 'tsiac does not implement chain. Give a passphrase.', chain.nameRange);
  }
  return labels[0];
}

async function readKeyProvider(
  address: string,
  layers: readonly Block[],
  scope: Scope,
  host: StateHost,
): Promise<Keys> {
  const type = keyProviderType(layers);
  const settings = new Map(layers.flatMap(({ body }) => [...settingsIn(body, scope)]));
  const owner = { name: address, range: layers[0]!.header };
  if (type === 'pbkdf2') {
    const decoded = decodeSettings({ ...PBKDF2_FIELDS, ...ALIAS }, {}, settings, owner);
    return { keys: pbkdf2Keys(decoded), metaName: decoded.encrypted_metadata_alias || address };
  }
  const { KMS_FIELDS, kmsKeys } = await import('./kms-keys');
  const { SETTINGS_RULES } = await import('../providers/aws/settings');
  const decoded = decodeSettings({ ...KMS_FIELDS, ...ALIAS }, SETTINGS_RULES, settings, owner);
  return { keys: kmsKeys(decoded, host), metaName: decoded.encrypted_metadata_alias || address };
}

function readMethodBlock(block: Block): BlockReader {
  const [type] = block.labels;
  if (type !== 'aes_gcm' && type !== 'unencrypted') {
    fail('Unsupported method', `tsiac does not have ${type}, only aes_gcm and unencrypted.`, block.header);
  }
  return read(block, { arguments: type === 'aes_gcm' ? ['keys'] : [] });
}

function readMethod(name: string, layers: readonly Block[], providers: ReadonlyMap<string, Keys>): Method {
  const { labels, header } = layers[0]!;
  const keys = layers.flatMap((layer) => readMethodBlock(layer).expression('keys') ?? []).at(-1);
  if (labels[0] === 'unencrypted') return labels[0];
  return { name, ...lookUp(providers, keys ?? fail('Missing argument', `${name} needs "keys".`, header), 'keys') };
}

function chainOf(block: Block, shape: Shape, methods: ReadonlyMap<string, Method>): Method[] {
  const reader = read(block, shape);
  const method = reader.expression('method');
  const fallback = layered([reader], 'fallback').get('fallback')?.[0];
  if (!method && (fallback || block.type === 'fallback')) {
    fail('Missing argument', `This ${block.type} block needs "method".`, block.header);
  }
  return method ? [lookUp(methods, method, 'method'), ...(fallback ? chainOf(fallback, TARGET, methods) : [])] : [];
}

function isEnforced(block: Block, shape: Shape): boolean {
  const reader = read(block, shape);
  const enforced = reader.flag('enforced');
  failOnErrors(reader.diagnostics);
  return enforced ?? false;
}

function readTarget(
  sources: readonly BlockReader[],
  type: string,
  methods: ReadonlyMap<string, Method>,
): Cipher | undefined {
  const layers = layered(sources, type).get(type) ?? [];
  const shape = type === 'default' ? TARGET : ENFORCEABLE;
  const chain = layers.map((layer) => chainOf(layer, shape, methods)).findLast((each) => each.length > 0);
  const enforcing = layers.find((layer) => isEnforced(layer, shape));
  if (enforcing && (!chain || chain.includes('unencrypted'))) {
    const remedy = chain ? 'Remove the unencrypted method.' : 'Give it a method, here or in TF_ENCRYPTION.';
    fail('Encryption is enforced', `The ${type} must be encrypted. ${remedy}`, enforcing.header);
  }
  return chain && cipherOf(chain);
}

/** No key is derived or fetched until a file needs it. */
export async function readEncryption(block: Block | undefined, scope: Scope, host: StateHost): Promise<Encryption> {
  const sources = [...(block ? [block] : []), ...blockFromEnvironment(host.workdir)].map((each) => read(each, SHAPE));
  const providers = new Map<string, Keys>();
  for (const [address, layers] of layered(sources, 'key_provider')) {
    providers.set(address, await readKeyProvider(address, layers, scope, host));
  }
  const methods = new Map(
    Array.from(layered(sources, 'method'), ([name, layers]) => [name, readMethod(name, layers, providers)]),
  );
  const remote = sources.flatMap((source) => source.blocks('remote_state_data_sources'));
  const state = readTarget(sources, 'state', methods);
  return {
    state,
    // A plan holds the state and the variables, so it is sealed as the state is unless it has a method of its own.
    plan: readTarget(sources, 'plan', methods) ?? (state && { ...state, admitPlain: () => ({ isCurrent: true }) }),
    remoteState: readTarget(
      remote.map((each) => read(each, REMOTE)),
      'default',
      methods,
    ),
  };
}

/** Checks names alone. What is missing or undeclared may be in TF_ENCRYPTION by the time that it is needed. */
export async function checkEncryption(block: Block, diagnostics: Diagnostic[]): Promise<void> {
  const source = new BlockReader(block, SHAPE, diagnostics);
  function checkTarget(target: Block, shape: Shape): void {
    const reader = new BlockReader(target, shape, diagnostics);
    for (const inner of [...reader.blocks('default'), ...reader.blocks('fallback')]) checkTarget(inner, TARGET);
  }
  for (const target of [...source.blocks('state'), ...source.blocks('plan')]) checkTarget(target, ENFORCEABLE);
  for (const remote of source.blocks('remote_state_data_sources')) checkTarget(remote, REMOTE);
  for (const method of source.blocks('method')) collecting(diagnostics, () => readMethodBlock(method));
  for (const [address, layers] of layered([source], 'key_provider')) {
    const type = collecting(diagnostics, () => keyProviderType(layers));
    if (!type) continue;
    const fields = type === 'pbkdf2' ? PBKDF2_FIELDS : (await import('./kms-keys')).KMS_FIELDS;
    checkNames({ ...fields, ...ALIAS }, layers[0]!.body, address, diagnostics);
  }
}
