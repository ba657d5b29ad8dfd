// The contract between the engine and any provider, native or not. It speaks values; native/ adapts it to plain objects.
import type { Json, JsonObject } from '../language/values/json-text';
import type { Path } from '../language/values/path';
import type { Type } from '../language/values/types';
import type { Value } from '../language/values/value';
import { cached } from '../maps';
import type { Workdir } from '../workdir';
import type { Documented, Schema } from './schema';

export type Mode = 'managed' | 'data' | 'ephemeral';

export interface Problem {
  readonly summary: string;
  readonly detail: string;
  /** The argument that it is about, so that the diagnostic can point there. */
  readonly path?: Path | undefined;
  readonly isWarning?: boolean;
}

/** A failure with a message for the user. Any other error from a provider is shown by its message alone. */
export class ProviderError extends Error {
  /** True if the request got no clear answer, so that its object may exist. */
  readonly mayHaveTakenEffect: boolean = false;

  constructor(
    readonly summary: string,
    readonly detail: string,
    readonly path?: Path,
  ) {
    super(detail);
  }
}

/** An object's value, and what is stored beside it. */
export interface RemoteObject {
  readonly value: Value;
  /** The provider's own notes. Terraform drops them when it writes the state, so their absence must cause no change. */
  readonly memo?: JsonObject | undefined;
  /** The paths that the configuration set, where removing one means something. Terraform drops these too. */
  readonly configured?: readonly string[] | undefined;
  /** Stored attributes that the schema does not know, kept as they are. */
  readonly foreign?: JsonObject | undefined;
  /** Terraform's opaque data for a plugin, in base64, and the plugin's identity of the object. */
  readonly private?: string | undefined;
  readonly identity?: { readonly version: number; readonly value: Json } | undefined;
  /** An answer from Terraform's legacy SDK, which cannot keep exactly to a configuration or a plan. */
  readonly isInexact?: boolean | undefined;
}

export interface Call {
  /** What the provider's `connect` gave. */
  readonly connection: unknown;
  /** Asks a call to stop waiting. A request that has been sent should still be heard out. */
  readonly signal: AbortSignal;
  /** The `provider_meta` block of the module that the call is made for. */
  readonly meta?: Value | undefined;
  /** The instance that it is made for, by which a test's overrides are found. */
  readonly address?: string | undefined;
  warn(problem: Problem): void;
}

export interface PlanRequest {
  /** Absent for a create, which includes the new half of a replacement. It has no marks. */
  readonly prior: RemoteObject | undefined;
  /** With its marks and its write-only values, and after `ignore_changes`. */
  readonly config: Value;
  /** Arguments that count as changed though their text is the same, because they name an object made anew. */
  readonly renewed: readonly string[];
  /** The arguments that `ignore_changes` names. */
  readonly ignored?: readonly string[] | 'all' | undefined;
  /** When an update is planned again for its apply: the value that the plan showed. */
  readonly shown?: Value | undefined;
}

export interface JudgedEquivalent {
  readonly path: Path;
  readonly rule: string;
}

/** An argument that is written again though its text is the same: its file has changed, or a result shows a write. */
export interface Renewal {
  readonly argument: string;
  readonly because: 'file' | { readonly witness: string };
}

export interface PlanAnswer {
  /** Marks on the value are kept, and added to those of the configuration. */
  readonly planned: RemoteObject;
  /** What changed and cannot be changed in place. */
  readonly replaceBecause: readonly Path[];
  readonly equivalences: readonly JudgedEquivalent[];
  readonly renewals?: readonly Renewal[];
  /** By path, the digest of each local file that a write would take its contents from. */
  readonly digests?: Readonly<Record<string, string>>;
}

/** What the journal holds of a call before it is sent. */
export interface Intent {
  /** Unique to the operation: a request token, where the service takes one. */
  readonly token: string;
  /** Milliseconds since 1970. */
  readonly time: number;
  /** Whether a look just before a create found its name free. Absent if there was no look, or it could not tell. */
  readonly wasFree?: boolean | undefined;
}

/** An object that has the name of one that is about to be created. */
export interface Occupant {
  readonly importId: string;
  /** The create would overwrite it with something else. */
  readonly differs?: boolean | undefined;
}

export interface ApplyRequest extends PlanRequest {
  /** Absent for a delete. */
  readonly planned: RemoteObject | undefined;
  readonly intent: Intent;
  /** Records durably what has taken effect so far. It stands, as tainted after a create, if the call then fails. */
  save(object: RemoteObject): Promise<void>;
}

/**
 * What became of a create that was never answered: the object, if it is provably ours; `absent`, if the create can be
 * sent again, because it provably made nothing or a second one does no harm; nothing, if that cannot be told.
 */
export type Adoption<Found> = Found | 'absent' | undefined;

/** An object as the state holds it under another type. */
export interface MoveRequest extends Pick<RemoteObject, 'private' | 'identity'> {
  /** The source address of that type's provider. */
  readonly source: string;
  readonly type: string;
  readonly version: number;
  readonly attributes: JsonObject;
}

/** The attributes that name one object of a type, as an import block may give them. */
export interface IdentityType {
  readonly schema: Schema;
  readonly version: number;
  import(identity: Value, call: Call): Promise<RemoteObject>;
}

/** The kind of a file on this machine, whose name holds in every realm. */
export const LOCAL_FILE = 'local_file';

/**
 * Text to put for an unknown that is a reference. With a kind, it is the name of the object referred to, if that is of
 * the kind. Without one, it begins with `LOOSE`: two such texts that differ may still turn out the same.
 */
export type StandIn = (unknown: Value, kind?: string) => string | undefined;

export const LOOSE = '\0';

/** A block's hold on a remote object, or on one of its settings. */
export interface Claim {
  /** It `writes` the thing, `lists` all the members that it may have, or `adds` one. */
  readonly how: 'writes' | 'lists' | 'adds';
  readonly name: string;
  /** A setting, as a phrase for people. Absent for an object. */
  readonly what: string | undefined;
  /** Absent if the claim is that of the block as a whole. */
  readonly argument?: string;
  /** The remote names of the members, where they have any. */
  readonly members?: readonly (string | undefined)[] | undefined;
  /** For a block as a whole, the arguments that say how the thing should be. */
  wishes?(): readonly string[];
  /** By each of them that names a file, its full path, if known. The wish is what that file holds. */
  readonly files?: ReadonlyMap<string, string | undefined>;
  /** For one of an argument's nested blocks, that block. */
  readonly block?: Value;
}

interface TypeCommon {
  readonly schema: Schema;
  readonly version: number;
  /** Parts of the configuration may be unknown. */
  validate(config: Value): readonly Problem[] | Promise<readonly Problem[]>;
}

export interface ResourceType extends TypeCommon {
  /** False where nothing exists outside the state: there is then nothing to refresh, and no intent to journal. */
  readonly livesOutside: boolean;
  /** The arguments whose update points its name at something else, as with a key alias. */
  readonly redirectedBy?: readonly string[] | undefined;
  /** The results that show what lives in it, and so change when that is written. */
  readonly mirrors: readonly string[];
  /** Turns stored attributes into a value of today's schema, or refuses their version. */
  restore(
    attributes: JsonObject,
    version: number,
    connect: () => Promise<Call>,
  ): Promise<Pick<RemoteObject, 'value' | 'foreign'>>;
  /** Gives nothing if the object is gone. */
  refresh(
    prior: RemoteObject,
    call: Call,
  ): Promise<{ current: RemoteObject; equivalences: readonly JudgedEquivalent[] } | undefined>;
  plan(request: PlanRequest, call: Call): Promise<PlanAnswer>;
  /** For a type that wants a say before a delete that is no part of a replacement. Gives the object to delete. */
  readonly planDelete?: ((prior: RemoteObject, call: Call) => Promise<RemoteObject>) | undefined;
  /** Gives the new object, or nothing after a delete. */
  apply(request: ApplyRequest, call: Call): Promise<RemoteObject | undefined>;
  /** Gives just enough for a refresh to find the object. */
  readonly import: ((id: string, call: Call) => Promise<RemoteObject>) | undefined;
  readonly identity?: IdentityType | undefined;
  /** Takes over an object of another type, or refuses it. */
  readonly move?: ((request: MoveRequest, call: Call) => Promise<RemoteObject>) | undefined;
  /** Looks for what a create that was never answered has made. A failure, too, means that it cannot tell. */
  adopt(planned: RemoteObject, intent: Intent, call: Call): Promise<Adoption<RemoteObject>>;
  /** Looks before a create, which must not take over what is someone else's. Nothing if it cannot tell. */
  readonly occupant?: ((planned: RemoteObject, call: Call) => Promise<Occupant | 'absent' | undefined>) | undefined;
  /** Equal for two instances that stand for one remote object. Nothing while that cannot be told. */
  remoteName(value: Value, standIn?: StandIn): string | undefined;
  /** Equal for the types that stand for the same objects. */
  readonly kind?: string | undefined;

  /** A create fails while an object of that remote name exists. */
  readonly refusesTakenName?: boolean | undefined;
  /** The remote names of the objects that take this one with them when they are deleted. */
  parents(value: Value): readonly string[];
  /** The remote names of other objects whose mirrors show this one. */
  shownIn?(value: Value): readonly string[];
  /** By argument, the remote names of the objects whose replacement or redirection undoes that argument alone. */
  links?(value: Value): Readonly<Record<string, readonly string[]>>;
  /** The value without a linked object, if the argument is a list that holds it, and so keeps it from being deleted. */
  withoutLink?(value: Value, argument: string, name: string): Value | undefined;
  /** By argument, the remote names of what it sets, where another type stands for that alone: a queue's policy. */
  readonly covers?: ((value: Value) => Readonly<Record<string, readonly (string | undefined)[]>>) | undefined;
  /** `value` is the planned one. */
  claims?(value: Value, config: Value, standIn: StandIn): readonly Claim[];
  /** Whether its plan would write it again for the sake of a file, or of contents that were overwritten. It makes no call. */
  needsRenewal?(request: PlanRequest): Promise<boolean>;
  /** Whether a refresh shows that someone has written over contents which it does not read back. */
  isOverwritten?(before: Value, after: Value): boolean;
}

/** What names an object, and what it lives in, is for rules/ to say. */
export const WITHOUT_RULES: Pick<ResourceType, 'remoteName' | 'parents' | 'mirrors'> = {
  remoteName: () => undefined,
  parents: () => [],
  mirrors: [],
};

/** `pure`: follows from its arguments. `stable`: any earlier answer is as good as a new one. `remote`: all others. */
export type ReadKind = 'pure' | 'stable' | 'remote';

/** With a folder, the files are all that the pattern takes from it, by their paths from there. */
export interface FilesRead {
  readonly folder?: { readonly path: string; readonly pattern: string };
  readonly files: readonly string[];
}

export interface DataSource extends TypeCommon {
  readonly kind: ReadKind;
  /** Its read leaves a file behind, so applying a saved plan reads again, and expects the same result. */
  readonly writesFiles: boolean;
  /** The files on this machine that a result was made from. */
  filesRead?(result: Value, workdir: Workdir): FilesRead | undefined;
  /** A stable source gives `stored` back if it still answers the configuration. */
  read(config: Value, stored: RemoteObject | undefined, call: Call): Promise<RemoteObject>;
}

/** What a provider needs from the layers above it. */
export interface ProviderHost {
  /** The user's cap on concurrent operations. */
  readonly parallelism?: number | undefined;
  readonly workdir: Workdir;
  renderTemplate(text: string, variables: ReadonlyMap<string, Value>): Value;
  /** The root outputs of another state, with their marks, or nothing if there is no such state. */
  readOutputs(backend: string, config: Value, workspace: string): Promise<ReadonlyMap<string, Value> | undefined>;
  /** One line for the debug log. */
  trace(line: string): void;
  warn(summary: string, detail: string): void;
}

export interface FunctionParameter extends Documented {
  readonly name?: string;
  readonly type: Type;
  readonly takesNull?: boolean;
}

export interface ProviderFunction extends Documented {
  readonly summary?: string;
  readonly parameters: readonly FunctionParameter[];
  readonly rest: FunctionParameter | undefined;
  readonly returns: Type;
  /** The arguments are known, and of the parameters' types. Throws a ValueError. */
  run(args: readonly Value[]): Value;
}

export interface Provider {
  readonly schema: Schema;
  /** What a `provider_meta` block may hold. Absent if it takes none. */
  readonly metaSchema?: Schema | undefined;
  /** What version constraints are held against, if they apply to it. */
  readonly version?: string;
  /** For a provider whose configurations may reach one account, or several. Both give a phrase for people. */
  readonly realm?: { reachedBy(call: Call): Promise<string>; namedIn(value: Value): string | undefined } | undefined;
  /** Set for one that a user wrote. */
  codeDigest?(): string;
  /** True if a type that it does not list exists nowhere, so that naming one is a mistake. */
  readonly listsAllTypes: boolean;
  typeNames(mode: Mode): readonly string[];
  resourceType(name: string): Promise<ResourceType | undefined>;
  dataSource(name: string): Promise<DataSource | undefined>;
  /** Reading one opens it, until the provider is stopped. */
  ephemeralResource?(name: string): Promise<DataSource | undefined>;
  functions?(): Promise<ReadonlyMap<string, ProviderFunction>>;
  validate(config: Value): readonly Problem[] | Promise<readonly Problem[]>;
  /** Says that a plan of this configuration would connect with these settings, so that work may begin. */
  expect?(config: Value): void;
  /** False while something that it cannot plan without, such as the region, is unknown. */
  canConnect(config: Value): boolean;
  connect(config: Value, host: ProviderHost, warn: Call['warn']): Promise<unknown>;
}

export async function typeIn(
  provider: Provider | undefined,
  mode: Mode,
  name: string,
): Promise<ResourceType | DataSource | undefined> {
  if (mode === 'ephemeral') return provider?.ephemeralResource?.(name);
  return mode === 'data' ? provider?.dataSource(name) : provider?.resourceType(name);
}

type Lookup<T> = (name: string) => Promise<T | undefined>;

/** A lookup of types that wraps each one, once. */
export function wrapping<T>(find: Lookup<T> | undefined, wrap: (type: T, name: string) => T | Promise<T>): Lookup<T> {
  const made = new Map<string, Promise<T | undefined>>();
  return (name) => cached(made, name, async () => find?.(name).then((type) => type && wrap(type, name)));
}
