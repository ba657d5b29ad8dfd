// Reads the objects of import blocks that have no resource block yet, and describes each.
import { formatProviderName, type Import, type Module, type ProviderName } from '../config/model';
import { targetOf } from '../config/static-address';
import { ifPossible } from '../if-possible';
import { DiagnosticError, fail, failOnErrors, hasErrors } from '../language/syntax/diagnostics';
import { fromTypedJson } from '../language/values/json';
import type { Value } from '../language/values/value';
import type { ResourceType } from '../providers/provider';
import type { Schema } from '../providers/schema';
import { addressOf, parseTarget, type Address } from '../state/address';
import type { Contents } from '../state/state';
import { blockOf, type Declaration, dependenciesOf, resourceAt } from './graph/declarations';
import { configFor, type ImportedConfig, settingsAddedTo } from './imported-config';
import { evaluateImport, importObject, type ImportRequest } from './plan/imports';
import { makePlan, type Basis } from './plan/planner';
import { mapConcurrently, reachable } from './schedule';
import { evaluateFromState } from './walk/from-state';
import { typeAt } from './walk/sites';
import { attempt, callTo, type Environment } from './walk/walk';

interface UndeclaredImport {
  readonly address: Address;
  readonly block: Import;
}

export interface GeneratedResource extends ImportedConfig {
  readonly address: Address;
  readonly provider: ProviderName | undefined;
  readonly schema: Schema;
}

/** Imports into child modules are not among them: their blocks belong in another folder. */
export function undeclaredImports({ imports, resources }: Module): UndeclaredImport[] {
  return imports.flatMap((block) => {
    const { module, resource } = targetOf(block.to, () => undefined);
    const address = addressOf(module, resource!, undefined);
    if (module.length > 0 || resources.has(address.text)) return [];
    if (block.forEach ?? block.to.steps.some(({ kind }) => kind === 'index')) {
      const detail = `A block with count or for_each cannot be generated. Write that of ${address.text} by hand.`;
      fail('Cannot generate this configuration', detail, block.range);
    }
    if (block.provider?.key) {
      const detail = `A block whose provider has for_each cannot be generated. Write that of ${address.text} by hand.`;
      fail('Cannot generate this configuration', detail, block.range);
    }
    return { address, block };
  });
}

/** The state, with fresh answers from the data sources that the IDs and the providers' settings use. */
async function withNeededReads(
  environment: Environment,
  basis: Basis,
  variables: ReadonlyMap<string, Value>,
  ids: readonly string[],
): Promise<Contents> {
  const { graph } = environment;
  const targets = [...reachable(ids, (id) => dependenciesOf(graph, id))]
    .filter((id) => resourceAt(graph, id)?.resource.mode === 'data')
    .map((id) => parseTarget(id)!);
  if (targets.length === 0) return basis.contents;
  const options = { mode: 'refresh-only', refresh: true, replace: [], excludes: [], targets } as const;
  const { plan, diagnostics } = await makePlan(environment, basis, variables, options);
  if (!plan) throw new DiagnosticError(diagnostics);
  return plan.start;
}

/** The graph must hold an empty resource block for each import. */
export async function describeImports(
  environment: Environment,
  basis: Basis,
  variables: ReadonlyMap<string, Value>,
  wanted: readonly UndeclaredImport[],
): Promise<GeneratedResource[]> {
  const ids = wanted.map(({ address }) => address.text);
  const isWanted = ({ id }: Declaration): boolean => ids.includes(id);
  const contents = await withNeededReads(environment, basis, variables, ids);
  const walk = await evaluateFromState(environment, contents, variables, isWanted);
  const imports = new Map<string, ImportRequest>();
  const [describers, addedTo] = [new Map<string, () => Promise<GeneratedResource>>(), new Set<string>()];
  const read = ({ address, block }: UndeclaredImport): Promise<boolean> =>
    attempt(walk, { address: address.text }, `Cannot import ${address.text}`, async () => {
      const declaration = resourceAt(walk.graph, address.text)!;
      const type = typeAt<ResourceType>({ declaration: { ...declaration, range: block.range } });
      evaluateImport(walk, block, imports);
      const call = await callTo(walk, declaration.provider, { address: address.text, meta: declaration.meta });
      const { current } = await importObject(walk, declaration, type, address, imports.get(address.text)!, call);
      for (const name of settingsAddedTo(type, current!.marked)) addedTo.add(name);
      describers.set(address.text, async () => {
        const config = await configFor(type, current!.object, current!.marked, call, addedTo);
        return { ...config, address, provider: block.provider, schema: type.schema };
      });
    });
  if (!hasErrors(walk.diagnostics)) await mapConcurrently(wanted, read, environment.parallelism);
  failOnErrors(walk.diagnostics);
  for (const { address, record } of contents.objects.values()) {
    const type =
      address.mode === 'managed' ? (blockOf(walk.graph, address)?.type as ResourceType | undefined) : undefined;
    const value = type?.claims && ifPossible(() => fromTypedJson(record.attributes, type.schema.type));
    for (const name of value ? settingsAddedTo(type, value) : []) addedTo.add(name);
  }
  return mapConcurrently(ids, (id) => describers.get(id)!(), environment.parallelism);
}

export function resourceBlock({ type, name }: Address, provider: ProviderName | undefined, body = ''): string {
  const parts = [provider && `provider = ${formatProviderName(provider)}\n`, body].filter(Boolean);
  return `resource "${type}" "${name}" {\n${parts.join('\n')}}\n`;
}
