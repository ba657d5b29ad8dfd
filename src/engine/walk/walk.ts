// What validating, planning and applying share: one pass over the graph, with its values and providers.
import { decodeBody } from '../../config/decode';
import type { Check, ModuleNode } from '../../config/model';
import type { Moment, Scope } from '../../language/evaluate/scope';
import { DiagnosticError, fail, failOnErrors, hasErrors, type Diagnostic } from '../../language/syntax/diagnostics';
import type { Value } from '../../language/values/value';
import { cached } from '../../maps';
import type { Call, Problem, ProviderHost } from '../../providers/provider';
import type { Schema } from '../../providers/schema';
import { markBySchema } from '../../providers/sensitivity';
import type { Event } from '../events';
import { diagnose, diagnosticFor, type Subject } from '../failures';
import type { Graph, ProviderDeclaration, ResourceDeclaration } from '../graph/declarations';
import { screen } from '../secrets/screen';
import type { Secrets } from '../secrets/secrets';
import { anyMemberScope, type Member, memberScope } from './expansion';
import { moduleInstance, type ModuleInstance } from './instances';

/** What a test adds to a run. Its root may have ephemeral outputs, and nothing prevents its destroy. */
export interface Trial {
  /** A plan, or a round of an apply, has begun. The walk will hold its values. */
  watch(walk: Walk): void;
  /** A check block is about to be judged. */
  checking(check: Check, scope: Scope): void;
  /** The outputs that take the place of a module instance, of which nothing is then evaluated. */
  outputsFor(instance: ModuleInstance): ReadonlyMap<string, Value> | undefined;
}

/** A provider block, or under for_each one instance of it, whose key ends its ID. */
export type ProviderInstance = ProviderDeclaration & { readonly member?: Member };

/** What the engine is given for a run. */
export interface Environment {
  readonly graph: Graph;
  readonly host: ProviderHost;
  readonly secrets: Secrets;
  /** The user's cap on concurrent operations. */
  readonly parallelism: number | undefined;
  /** Once it fires, nothing new is started. */
  readonly signal: AbortSignal;
  readonly trial?: Trial;
  /** What the binaries find wrong, while they are still validating. Until then, a plan only refreshes. */
  readonly validating?: Promise<readonly Diagnostic[]>;
  emit(event: Event): void;
}

type Configured = { readonly config: Value; connection?: Promise<unknown> };

export interface Walk extends Environment {
  readonly moment: Moment;
  readonly variables: ReadonlyMap<string, Value>;
  readonly root: ModuleInstance;
  readonly instances: Map<ModuleNode, ModuleInstance[]>;
  readonly providers: Map<ProviderInstance, Configured>;
  /** Those of each provider block that has for_each, by ID. */
  readonly providerInstances: Map<ProviderDeclaration, ReadonlyMap<string, ProviderInstance>>;
  /** By address, the instance of such a provider that the configuration chooses. */
  readonly chosenProviders: Map<string, ProviderInstance>;
  /** By their full names, the variables, locals and outputs that another walk has evaluated for this one. */
  readonly pinned: Map<string, Value>;
  readonly diagnostics: Diagnostic[];
  /** Takes what providers say as they connect, which no one block is the cause of. */
  readonly notices: Diagnostic[];
  /** Drift must be recordable even when it breaks an output's precondition, so that only warns. */
  readonly onlyRefreshes: boolean;
}

export function momentIn(node: ModuleNode, { graph, moment }: Pick<Walk, 'graph' | 'moment'>): Moment {
  return { ...moment, functions: graph.functions.get(node) };
}

export function startWalk(
  environment: Environment,
  time: Pick<Moment, 'phase' | 'planTime'>,
  variables: ReadonlyMap<string, Value>,
  onlyRefreshes = false,
): Walk {
  const { graph, secrets } = environment;
  const moment: Moment = {
    ...time,
    memo: new Map(),
    reads: new Map(),
    workdir: graph.root.workdir,
    screen: (content) => screen(secrets, content),
  };
  const root = moduleInstance(graph.root, momentIn(graph.root, { graph, moment }));
  const instances = new Map([[graph.root, [root]]]);
  const diagnostics: Diagnostic[] = [];
  return {
    ...environment,
    moment,
    variables,
    root,
    instances,
    providers: new Map(),
    providerInstances: new Map(),
    chosenProviders: new Map(),
    pinned: new Map(),
    diagnostics,
    notices: diagnostics,
    onlyRefreshes,
  };
}

/** Stands for an instance of the module that is gone. All its values are unknown. */
export const bareInstance = (walk: Walk, node: ModuleNode): ModuleInstance =>
  moduleInstance(node, momentIn(node, walk));

export const instancesOf = (walk: Walk, node: ModuleNode): readonly ModuleInstance[] => walk.instances.get(node) ?? [];

/** What a user marks is surely a secret. What only the schema marks may be one. */
export function noticeConfig({ secrets }: Walk, schema: Schema, config: Value): Value {
  return secrets.notice(markBySchema(schema, secrets.notice(config)), schema);
}

/** Keeps the diagnostics, and tells whether they hold no error. */
export function report(walk: Walk, diagnostics: readonly Diagnostic[]): boolean {
  walk.diagnostics.push(...diagnostics);
  return !hasErrors(diagnostics);
}

/** Runs a step, and tells whether it succeeded. */
export async function attempt(
  walk: Walk,
  subject: Subject,
  summary: string,
  step: () => Promise<unknown>,
): Promise<boolean> {
  try {
    await step();
    return true;
  } catch (thrown) {
    walk.diagnostics.push(...diagnose(thrown, subject, summary));
    return false;
  }
}

/** Keeps a provider's warnings, and throws its errors. */
export function raise(walk: Walk, problems: readonly Problem[], subject: Subject): void {
  if (problems.length === 0) return;
  const diagnostics = problems.map((problem) => diagnosticFor(problem, subject));
  failOnErrors(diagnostics);
  walk.diagnostics.push(...diagnostics);
}

export function providerScope(walk: Walk, { node, member, repetition, inTest }: ProviderInstance): Scope {
  const { scope } = inTest ?? instancesOf(walk, node)[0] ?? bareInstance(walk, node);
  return member ? memberScope(scope, member) : anyMemberScope(scope, repetition);
}

function configured(walk: Walk, declaration: ProviderInstance): Configured {
  return cached(walk.providers, declaration, () => {
    const config = decodeBody(declaration.body!, providerScope(walk, declaration), true);
    noticeConfig(walk, declaration.body!.schema!, config);
    return { config };
  });
}

export const providerConfig = (walk: Walk, declaration: ProviderInstance): Value =>
  configured(walk, declaration).config;

export function canConnect(walk: Walk, declaration: ProviderInstance): boolean {
  return declaration.provider?.canConnect(providerConfig(walk, declaration)) ?? true;
}

function warnerFor(walk: Walk, subject: Subject): Call['warn'] {
  return (problem) => walk.diagnostics.push(diagnosticFor({ ...problem, isWarning: true }, subject));
}

async function connect(walk: Walk, declaration: ProviderInstance): Promise<unknown> {
  const { id, provider, body, range } = declaration;
  const subject = { body: range && body };
  try {
    if (!canConnect(walk, declaration)) {
      fail(
        'Provider configuration is unknown',
        `${id} depends on something that does not exist. Apply that first.`,
        range,
      );
    }
    const config = providerConfig(walk, declaration);
    raise(walk, await provider!.validate(config), subject);
    return await provider!.connect(config, walk.host, warnerFor(walk, subject));
  } catch (thrown) {
    throw new DiagnosticError(diagnose(thrown, subject, `Cannot configure ${id}`));
  }
}

/** What a call is made for. */
export interface Caller extends Subject {
  readonly meta?: Value | undefined;
}

/** An object whose block is gone has no declaration. */
export const callerOf = (address: string, declaration: ResourceDeclaration | undefined): Caller => ({
  address,
  body: declaration?.body,
  meta: declaration?.meta,
});

/** A provider is connected on first use, so one that no instance needs may lack credentials. */
export async function callTo(walk: Walk, declaration: ProviderInstance, caller: Caller): Promise<Call> {
  const provider = configured(walk, declaration);
  return {
    connection: await (provider.connection ??= connect({ ...walk, diagnostics: walk.notices }, declaration)),
    signal: walk.signal,
    meta: caller.meta,
    address: caller.address,
    warn: warnerFor(walk, caller),
  };
}
