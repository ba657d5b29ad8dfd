// Evaluates each declaration once, with every variable and every result unknown. It calls nothing outside.
import { decodeBody } from '../config/decode';
import type { ModuleNode } from '../config/model';
import { withNames } from '../language/evaluate/scope';
import { collecting, type Diagnostic } from '../language/syntax/diagnostics';
import { EPHEMERAL, isWhollyKnown, mark, objectValue, unknownValue } from '../language/values/value';
import type { Provider } from '../providers/provider';
import { markBySchema } from '../providers/sensitivity';
import { binaryMayHelp, type ProviderDeclaration, type ResourceDeclaration } from './graph/declarations';
import { validateProvisioners } from './provisioners/run';
import { checkConditions } from './walk/conditions';
import { anyMemberScope, expand, withSelf } from './walk/expansion';
import { unsupportedType } from './walk/sites';
import { evaluateDeclaration } from './walk/values';
import {
  attempt,
  type Environment,
  instancesOf,
  noticeConfig,
  providerConfig,
  providerScope,
  raise,
  startWalk,
  type Walk,
} from './walk/walk';

export interface Validation {
  /** Makes an error of a missing type that the plan is sure to need, and leaves the others to the plan. */
  readonly beforePlan: boolean;
  /** Without, no binary is started. A plan has each provider validate what it is asked about anyway. */
  readonly asksProviders: boolean;
}

const isRepeated = ({ caller }: ModuleNode): boolean =>
  Boolean(caller && (caller.call.repetition ?? isRepeated(caller.parent)));

const isCertain = ({ resource, node }: ResourceDeclaration): boolean => !resource.repetition && !isRepeated(node);

/** A provider's verdict. It is heard last, so that a binary starts while the rest is evaluated. */
interface Verdict {
  readonly isBinary: boolean;
  hear(walk: Walk): Promise<unknown>;
}

function askFor(
  declaration: ResourceDeclaration | ProviderDeclaration,
  question: () => ReturnType<Provider['validate']>,
): Verdict {
  const { id, body } = declaration;
  const { provider } = declaration.kind === 'resource' ? declaration.provider : declaration;
  const answer = (async () => question())();
  answer.catch(() => undefined);
  return {
    isBinary: Boolean(provider?.version),
    hear: (walk) => attempt(walk, { body }, `Cannot validate ${id}`, async () => raise(walk, await answer, { body })),
  };
}

async function hearAll(walk: Walk, verdicts: readonly Verdict[]): Promise<Diagnostic[]> {
  for (const verdict of verdicts) await verdict.hear(walk);
  return walk.diagnostics;
}

function validateResource(
  walk: Walk,
  declaration: ResourceDeclaration,
  { beforePlan, asksProviders }: Validation,
): Verdict | undefined {
  const { name, resource, type, body, provisioners, node } = declaration;
  const { diagnostics } = walk;
  const [instance] = instancesOf(walk, node);
  if (!instance) return;
  // A block that may have no instance needs no support for its type, nor for its arguments.
  const isSure = isCertain(declaration);
  collecting(diagnostics, () => expand(resource.repetition, instance.scope));
  if (!type) {
    const isMistake = !binaryMayHelp(declaration) || (beforePlan && isSure);
    const fault = unsupportedType(declaration);
    const detail = fault.detail + (isSure ? '' : ' Nothing is needed while the block has no instance.');
    if (isMistake || !beforePlan) diagnostics.push(isMistake ? fault : { ...fault, severity: 'warning', detail });
    return;
  }
  const scope = anyMemberScope(instance.scope, resource.repetition);
  const isEphemeral = resource.mode === 'ephemeral';
  const blank = objectValue([...type.schema.type.attributes].map(([key, each]) => [key, unknownValue(each)]));
  const self = mark(markBySchema(type.schema, blank), isEphemeral ? EPHEMERAL : 0);
  if (!resource.repetition) instance.values.set(name, self);
  validateProvisioners(walk, provisioners, withSelf(scope, self));
  const config = collecting(diagnostics, () => decodeBody(body, scope, isEphemeral));
  if (!isSure) return;
  collecting(diagnostics, () => checkConditions(resource.preconditions, scope, 'A precondition failed'));
  if (!config || declaration.isMalformed) return;
  noticeConfig(walk, type.schema, config);
  return asksProviders ? askFor(declaration, () => type.validate(config)) : undefined;
}

/** Tells each provider that is sure to be used of its settings, where they are known without any variable. */
function foretellSettings(walk: Walk): void {
  const used = [...walk.graph.declarations.values()].flatMap((each) =>
    each.kind === 'resource' && isCertain(each) && each.provider.provider?.expect ? each.provider : [],
  );
  for (const declaration of new Set(used)) {
    const config = collecting([], () => providerConfig(walk, declaration));
    if (config && isWhollyKnown(config)) declaration.provider!.expect!(config);
  }
}

function validateProvider(walk: Walk, declaration: ProviderDeclaration): Verdict | undefined {
  const { range, provider, repetition } = declaration;
  if (!range || !provider) return;
  return askFor(declaration, () => {
    expand(repetition, providerScope(walk, declaration));
    return provider.validate(providerConfig(walk, declaration));
  });
}

export interface Findings {
  readonly diagnostics: readonly Diagnostic[];
  /** What the binaries find, if any was asked. They have to start first. */
  readonly ofBinaries: Promise<Diagnostic[]> | undefined;
}

export async function validate(environment: Environment, how: Validation): Promise<Findings> {
  const { graph } = environment;
  const walk = startWalk(environment, { phase: 'validate', planTime: undefined }, new Map());
  const verdicts: (Verdict | undefined)[] = [];
  // What fails is left unknown, so that the faults of its dependents are found too.
  for (const declaration of graph.declarations.values()) {
    if (declaration.kind === 'resource') verdicts.push(validateResource(walk, declaration, how));
    else if (declaration.kind !== 'provider') evaluateDeclaration(walk, declaration);
    else if (how.asksProviders) verdicts.push(validateProvider(walk, declaration));
  }
  if (how.beforePlan) foretellSettings(walk);
  const asked = verdicts.filter((each) => each !== undefined);
  const late = asked.filter(({ isBinary }) => isBinary);
  await hearAll(
    walk,
    asked.filter(({ isBinary }) => !isBinary),
  );
  for (const { node, provisioners } of graph.removals) {
    const [instance] = instancesOf(walk, node);
    const names = new Map(['self', 'count', 'each'].map((name) => [name, unknownValue()]));
    if (instance) validateProvisioners(walk, provisioners, withNames(instance.scope, names));
  }
  return { diagnostics: walk.diagnostics, ofBinaries: late[0] && hearAll({ ...walk, diagnostics: [] }, late) };
}
