import type { Scope } from '../language/evaluate/scope';
import type { TypeConstraint } from '../language/evaluate/type-constraint';
import type { Range, SourceFile } from '../language/syntax/diagnostics';
import type { Attribute, Block, Body, Expression, Reference } from '../language/syntax/tree';
import type { Path } from '../language/values/path';
import type { Value } from '../language/values/value';
import type { Provider } from '../providers/provider';
import type { ResourceName, Target } from '../state/address';
import type { Workdir } from '../workdir';

export interface Condition {
  readonly condition: Expression;
  readonly message: Expression;
}

/** What a variable and an output both say of their value. */
interface ValueBlock {
  readonly name: string;
  readonly range: Range;
  readonly description: string | undefined;
  readonly deprecated: string | undefined;
  readonly constraint: TypeConstraint | undefined;
  readonly sensitive: boolean;
  readonly ephemeral: boolean;
}

export interface Variable extends ValueBlock {
  readonly default: Value | undefined;
  readonly nullable: boolean;
  readonly validations: readonly Condition[];
}

export interface Output extends ValueBlock {
  readonly value: Expression;
  readonly dependsOn: readonly Reference[];
  readonly preconditions: readonly Condition[];
}

/** What decides a block's instances. Under `enabled` there is one or none, and no key. */
export interface Repetition {
  readonly kind: 'count' | 'for_each' | 'enabled';
  readonly expression: Expression;
}

/** Where a block's instances get their keys from, if they have any. */
export const keyingOf = (repetition: Repetition | undefined): 'count' | 'for_each' | undefined =>
  repetition?.kind === 'enabled' ? undefined : repetition?.kind;

/** A provider as one module calls it: `aws`, or `aws.west`. */
export interface ProviderName {
  readonly name: string;
  readonly alias: string | undefined;
  /** Chooses one instance of a provider that has for_each. */
  readonly key?: Expression | undefined;
}

export interface Provisioner {
  readonly type: string;
  readonly range: Range;
  readonly body: Body;
  readonly connection: Block | undefined;
  readonly when: 'create' | 'destroy';
  readonly onFailure: 'fail' | 'continue';
}

/** A block that may hold provisioners, and the connection that they share. */
export interface Provisioned {
  readonly provisioners: readonly Provisioner[];
  readonly connection: Block | undefined;
}

export interface Resource extends Provisioned, ResourceName {
  readonly range: Range;
  /** Without the meta-arguments. */
  readonly body: Body;
  readonly provider: ProviderName;
  readonly repetition: Repetition | undefined;
  readonly dependsOn: readonly Reference[];
  readonly createBeforeDestroy: boolean;
  readonly preventDestroy: Expression | undefined;
  readonly ignoreChanges: 'all' | readonly { readonly path: Path; readonly range: Range }[];
  readonly replaceTriggeredBy: readonly Reference[];
  readonly preconditions: readonly Condition[];
  readonly postconditions: readonly Condition[];
  /** The `check` block that holds this data source. Only that block sees it, and its failure only warns. */
  readonly inCheck: string | undefined;
}

export interface ModuleCall {
  readonly name: string;
  readonly range: Range;
  readonly source: Expression;
  readonly version: Expression | undefined;
  readonly inputs: ReadonlyMap<string, Attribute>;
  readonly repetition: Repetition | undefined;
  readonly dependsOn: readonly Reference[];
  /** From the name in the child, such as `aws.source`, to the provider in the caller. */
  readonly providers: ReadonlyMap<string, ProviderName>;
}

export interface ProviderBlock extends ProviderName {
  readonly repetition: Repetition | undefined;
  readonly range: Range;
  readonly body: Body;
  /** For a block of a test file: what names mean there, and for a mock, what takes the provider's place. */
  readonly inTest?: { readonly scope: Scope; mock?(real: Provider): Provider };
}

/** A provider that a user wrote: a package's name, or a path from the working directory. */
export interface ProviderCode {
  readonly kind: 'npm' | 'path';
  readonly name: string;
}

export interface RequiredProvider {
  /** In full, such as `registry.terraform.io/hashicorp/aws`. */
  readonly source: string;
  readonly code?: ProviderCode;
  readonly version: string | undefined;
  readonly range: Range;
}

export interface Move {
  readonly from: Target;
  readonly to: Target;
  readonly range: Range;
}

export interface Removal extends Provisioned {
  readonly from: Target;
  readonly destroy: boolean;
  readonly range: Range;
}

export interface Import {
  /** Its keys may be expressions. */
  readonly to: Reference;
  /** The argument that names the object, and its value. */
  readonly by: 'id' | 'identity';
  readonly name: Expression;
  readonly forEach: Expression | undefined;
  readonly provider: ProviderName | undefined;
  readonly range: Range;
}

export interface Check {
  readonly name: string;
  readonly range: Range;
  readonly assertions: readonly Condition[];
}

/** What the files of one folder declare. */
export interface Module {
  /** Relative to the working directory, with forward slashes. */
  readonly directory: string;
  readonly files: readonly SourceFile[];
  readonly variables: Map<string, Variable>;
  readonly locals: Map<string, Attribute>;
  readonly outputs: Map<string, Output>;
  /** By `type.name`, `data.type.name` or `ephemeral.type.name`. */
  readonly resources: Map<string, Resource>;
  readonly calls: Map<string, ModuleCall>;
  /** By `name`, or `name.alias`. */
  readonly providers: Map<string, ProviderBlock>;
  readonly requiredProviders: Map<string, RequiredProvider>;
  /** The `provider_meta` blocks, by the provider's local name. */
  readonly providerMetas: Map<string, Block>;
  readonly checks: Map<string, Check>;
  readonly moves: Move[];
  readonly removals: Removal[];
  readonly imports: Import[];
  /** After a syntax error, declarations may be missing, so further checks would only add false errors. */
  hasSyntaxErrors: boolean;
  /** A `backend` or `cloud` block. */
  backend?: Block;
  encryption?: Block;
}

/** A module at its place in the tree of calls. One folder may stand at several places. */
export interface ModuleNode {
  /** Where the module's directory starts from. */
  readonly workdir: Workdir;
  readonly workspace: string;
  readonly module: Module;
  /** The names of the calls that lead here. */
  readonly path: readonly string[];
  /** Such as `module.app.`, with the dot, or nothing for the root. */
  readonly prefix: string;
  readonly caller:
    | {
        readonly parent: ModuleNode;
        readonly call: ModuleCall;
        readonly source: string;
        /** The one that is installed from a registry, or the ref of a repository. */
        readonly version: string | undefined;
      }
    | undefined;
  /** It, or a module above it, came from elsewhere than a local path. */
  readonly isDownloaded: boolean;
  readonly children: Map<string, ModuleNode>;
}

export const formatProviderName = ({ name, alias }: ProviderName): string => (alias ? `${name}.${alias}` : name);

/** The node and all below it, parents first. */
export function modulesUnder(root: ModuleNode): ModuleNode[] {
  const nodes = [root];
  for (const node of nodes) nodes.push(...node.children.values());
  return nodes;
}
