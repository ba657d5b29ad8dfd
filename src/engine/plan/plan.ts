import type { Repetition } from '../../config/model';
import type { Json } from '../../language/values/json-text';
import type { Path } from '../../language/values/path';
import type { Value } from '../../language/values/value';
import type { JudgedEquivalent } from '../../providers/provider';
import type { Address, Target } from '../../state/address';
import type { Contents, Identity, Outside, Pairs } from '../../state/state';

/** What differs from the last apply. A variable's values are as the language writes them, if they may be shown. */
export type Revision = {
  /** Set if it lies in another root, whose outputs this one reads. */
  readonly root?: string;
} & (
  | { readonly kind: 'line'; readonly place: string }
  | {
      readonly kind: 'variable' | 'version' | 'output';
      readonly name: string;
      readonly before?: string | undefined;
      readonly after?: string | undefined;
    }
  | { readonly kind: 'file'; readonly path: string; readonly how: 'contents' | 'endings' | 'added' | 'fewer' }
);

/** What lies behind the change of an output, for the roots that read it. */
export interface Background {
  readonly edits: readonly Revision[];
  /** It may name an object that does not exist yet. */
  readonly isNew: boolean;
}

interface Edited {
  readonly edits?: readonly Revision[] | undefined;
}

/** Why something changes. `place` is a file and line, and `path` is the argument of the thing that changes. */
export type Cause =
  | (Edited & { readonly kind: 'added'; readonly place: string })
  | (Edited & { readonly kind: 'removed'; readonly what: 'block' | 'module' | Repetition['kind'] | 'repetition' })
  /** The last apply failed before this change, or took only another part of the configuration. */
  | { readonly kind: 'unfinished' | 'left out' }
  /** A data source gives another answer to the same question. */
  | (Edited & { readonly kind: 'answer' })
  /** `reconfigured` is its provider block, if that has other settings than at the last apply. */
  | { readonly kind: 'lost'; readonly reconfigured?: string }
  | { readonly kind: 'tainted' | 'requested' | 'destroy' | 'deposed' | 'protected' }
  /** An argument differs from the state. `place` is absent if it is not set. With no record, it uses `variables`. */
  | (Edited & {
      readonly kind: 'edit';
      readonly path: Path;
      readonly place?: string | undefined;
      readonly variables: readonly string[];
    })
  | { readonly kind: 'drift' | 'sensitive'; readonly path: Path }
  | (Edited & { readonly kind: 'file'; readonly path: Path })
  /** The provider changes an attribute that the block does not set, such as `tags_all`. */
  | { readonly kind: 'provider'; readonly path: Path }
  /** The argument depends on something that is known only at apply, such as `timestamp()`. */
  | { readonly kind: 'unknown'; readonly path: Path; readonly place?: string | undefined; readonly origin: string }
  | {
      readonly kind: 'upstream';
      readonly path: Path;
      readonly place?: string | undefined;
      readonly address: string;
      readonly attribute?: string | undefined;
    }
  | {
      readonly kind: 'trigger';
      readonly place: string;
      readonly address: string;
      readonly attribute?: string | undefined;
    }
  /** It lives inside an object that is replaced. */
  | { readonly kind: 'parent'; readonly address: string }
  /** A read must follow this change. */
  | { readonly kind: 'waits'; readonly address: string };

interface Common {
  readonly address: Address;
  readonly deposed?: string | undefined;
  /** The ID of the provider's declaration. */
  readonly provider: string;
  readonly causes: readonly Cause[];
  readonly previousAddress?: string | undefined;
  /** Set for every import. If that is by identity, this only spells the identity out for people. */
  readonly importId?: string | undefined;
  readonly importIdentity?: Json | undefined;
  readonly hasSecretImportId?: boolean | undefined;

  /** The address of a deleted object that may take this one along. The apply then puts it back. */
  readonly goesWith?: string | undefined;
  /** The differences that were applied before, and have come back. */
  readonly recurring?: Pairs | undefined;
  /** The arguments whose differences are accepted, and are left as they are. */
  readonly accepted?: readonly string[] | undefined;
  readonly outside?: Outside | undefined;
  /** What the state held, where the refresh found something else, or nothing. */
  readonly recorded?: Value | undefined;
  /** The differences that were judged to be none. */
  readonly equivalences?: readonly JudgedEquivalent[] | undefined;
  /** By path, the digest of each local file that its write takes contents from. */
  readonly digests?: Readonly<Record<string, string>> | undefined;
  /** For the read of another root's state: by name, the outputs that its plan changes. */
  readonly foreseen?: Readonly<Record<string, Background>> | undefined;
  /** For an object that stays: the `configured` paths that the provider planned. */
  readonly configured?: readonly string[] | undefined;
}

/** For a data source that was read while planning, the action is `no-op`, and `before` is the earlier result. */
export type Change = Common &
  (
    | { readonly action: 'no-op' | 'read'; readonly before: Value | undefined; readonly after: Value }
    | { readonly action: 'create'; readonly before?: undefined; readonly after: Value }
    /** `renewed` names the arguments whose unknowns come from an object that this apply creates. */
    | { readonly action: 'update'; readonly before: Value; readonly after: Value; readonly renewed: readonly string[] }
    | {
        readonly action: 'replace';
        readonly before: Value;
        readonly after: Value;
        readonly replacePaths: readonly Path[];
        readonly createsFirst: boolean;
        /** Only unknown values force it, so it is made only if they turn out to differ. */
        readonly isConditional?: boolean;
      }
    | { readonly action: 'delete' | 'forget'; readonly before: Value; readonly after?: undefined }
  );

export interface OutputChange {
  readonly name: string;
  readonly action: 'no-op' | 'create' | 'update' | 'delete';
  readonly before: Value | undefined;
  readonly after: Value | undefined;
  /** Only where other roots are planned with this one. */
  readonly background?: Background;
}

export interface Drift {
  readonly address: Address;
  readonly provider: string;
  readonly before: Value;
  /** Absent if the object is gone. */
  readonly after: Value | undefined;
  /** Someone has written over its contents, which matters even where it leads to no change. */
  readonly isOverwritten?: boolean | undefined;
}

/** A block that cannot be planned until something has been applied. */
export interface Wait {
  readonly id: string;
  /** What is unknown: its keys, its module's, or its provider's settings. Otherwise it follows another waiting block. */
  readonly because: Repetition['kind'] | 'provider' | 'dependency';
  /** The unknown attribute, the provider, or the other block. */
  readonly on: string | undefined;
}

/** By the ID of a provider configuration, a name that all share which reach the same objects. */
export type Realms = Readonly<Record<string, string>>;

/** A `moved` block for the root module, which would spare a delete and a create. It holds no secret key. */
export type OfferedMove = Readonly<Record<'from' | 'to', string>>;

export type CheckStatus = 'pass' | 'fail' | 'error' | 'unknown';

/** The address of its module is empty in the root. */
interface Checked {
  readonly address: string;
  readonly module: string;
  readonly status: CheckStatus;
}

/** How the conditions of one block came out. `mode` and `type` are a resource's. */
export interface CheckResult extends Checked {
  readonly kind: 'resource' | 'var' | 'output_value' | 'check';
  readonly name: string;
  readonly mode?: string;
  readonly type?: string;
  readonly instances: readonly (Checked & { readonly key?: Address['key']; readonly problems: readonly string[] })[];
}

export type PlanMode = 'normal' | 'destroy' | 'refresh-only';

export interface Plan {
  readonly mode: PlanMode;
  /** In RFC 3339. */
  readonly time: string;
  /** The stored state that it was made from. */
  readonly base: Identity;
  /** That state after moves, imports, reads and the refresh. An apply starts by storing it. */
  readonly start: Contents;
  readonly variables: ReadonlyMap<string, Value>;
  /** In order of address. */
  readonly changes: readonly Change[];
  readonly outputs: readonly OutputChange[];
  readonly drift: readonly Drift[];
  readonly checks: readonly CheckResult[];
  readonly waiting: readonly Wait[];
  readonly offeredMoves: readonly OfferedMove[];
  /** The IDs that an apply must not evaluate: what waits, and what was not targeted. */
  readonly skipped: readonly string[];
  /** The IDs that are planned again, once the values that their conditional replacements hang on are known. */
  readonly undecided: readonly string[];
  /** The blocks that will have objects. */
  readonly populated: readonly string[];
  /** The blocks whose new objects are created before their old ones are deleted. */
  readonly createFirst: readonly string[];
  /** Of those, the ones whose old objects stay until a later round, because a waiting block may still use them. */
  readonly heldBack: readonly string[];
  /** The blocks of built-in types whose instances go to the official binary, each with the argument that it is for. */
  readonly delegated: readonly (readonly [id: string, argument: string])[];
  readonly realms: Realms;
  /** The instance keys that come from a secret. */
  readonly secretKeys: readonly string[];
  /** Whether -target or -exclude left something out. */
  readonly isPartial: boolean;
}

export const isPending = ({ action }: Change | OutputChange): boolean => action !== 'no-op';

export const isListed = (change: Change): boolean =>
  isPending(change) || change.previousAddress !== undefined || change.importId !== undefined;

/** Whether an apply has anything to record. */
export function hasChanges({ mode, changes, outputs, drift, waiting }: Plan): boolean {
  return (
    changes.some(isListed) ||
    outputs.some(isPending) ||
    waiting.length > 0 ||
    (mode === 'refresh-only' && drift.length > 0)
  );
}

export interface Foresight {
  readonly outputs: ReadonlyMap<string, Value>;
  readonly changing: Readonly<Record<string, Background>>;
}

export interface PlanOptions {
  readonly mode: PlanMode;
  readonly refresh: boolean | 'affected';
  readonly replace: readonly Target[];
  readonly targets: readonly Target[];
  readonly excludes: readonly Target[];
  /** In a later round: the IDs that waited. Everything else has been applied, and is taken from the state. */
  readonly only?: ReadonlySet<string>;
  /** For a round that needs no approval: the only instances that may change, and the IDs that stay out. */
  readonly within?: { readonly addresses: ReadonlySet<string>; readonly skipped: readonly string[] };
  /** The IDs that are not evaluated at all. */
  readonly skip?: readonly string[];
  /** Where roots are planned together: what the state that a terraform_remote_state names will hold, if that changes. */
  readonly foresee?: (config: Value) => Promise<Foresight | undefined>;
  /** What the earlier rounds changed, which may still trigger a replacement. */
  readonly earlier?: readonly Change[];
}

export const isPartial = ({ targets, excludes, within }: PlanOptions): boolean =>
  targets.length + excludes.length > 0 || within !== undefined;

export function waitText({ because, on }: Wait): string {
  if (because === 'dependency') return `it depends on ${on}, which waits`;
  if (because === 'provider') return `the settings of ${on} are known only after apply`;
  return `its ${because} depends on ${on ?? 'a value'}, which is known only after apply`;
}
