// A plan in Terraform's JSON shape. What we add is under `tsiac` keys.
import type { TypeLookup } from '../../engine/inspect';
import { type Cause, type Change, type CheckResult, hasChanges, type Plan, waitText } from '../../engine/plan/plan';
import { formatPath, type Path } from '../../language/values/path';
import { entriesOf, holdsSensitive, isWhollyKnown, type Value } from '../../language/values/value';
import { formatModule, type Address } from '../../state/address';
import { LANGUAGE_VERSION, objectKey, type ObjectRecord } from '../../state/state';
import { explainer } from '../causes';
import { identityJson, resourceJson, valuesJson } from './state';
import { type Document, knownJson, named, sensitiveFlags, unknownFlags } from './values';

const REPLACE_REASONS: Partial<Record<Cause['kind'], string>> = {
  tainted: 'replace_because_tainted',
  requested: 'replace_by_request',
  trigger: 'replace_by_triggers',
};
const DELETE_REASONS = {
  block: 'delete_because_no_resource_config',
  module: 'delete_because_no_module',
  count: 'delete_because_count_index',
  for_each: 'delete_because_each_key',
  enabled: 'delete_because_enabled_false',
  repetition: 'delete_because_wrong_repetition',
};

export function actionReason({ action, causes: [cause] }: Change): string | undefined {
  if (action === 'replace') return (cause && REPLACE_REASONS[cause.kind]) ?? 'replace_because_cannot_update';
  if (action === 'read')
    return cause?.kind === 'waits' ? 'read_because_dependency_pending' : 'read_because_config_unknown';
  return cause?.kind === 'removed' ? DELETE_REASONS[cause.what] : undefined;
}

function sidesJson(
  actions: readonly string[],
  before: Value | undefined,
  after: Value | undefined,
): Record<string, Document> {
  return {
    actions,
    before: knownJson(before),
    after: knownJson(after),
    after_unknown: after && !isWhollyKnown(after) ? unknownFlags(after) : {},
    before_sensitive: sensitiveFlags(before),
    after_sensitive: sensitiveFlags(after),
  };
}

const placedJson = (address: Address, provider: string): Record<string, Document> => ({
  ...identityJson(address, provider),
  module_address: formatModule(address.module) || undefined,
});

function unknownOrigins(value: Value | undefined, path: Path = []): [string, string][] {
  if (!value || isWhollyKnown(value)) return [];
  if (value.kind === 'unknown') return value.origin ? [[formatPath(path), value.origin.name]] : [];
  return [...entriesOf(value)].flatMap(([key, part]) => unknownOrigins(part, [...path, key]));
}

const recordBefore = ({ start }: Plan, change: Change): ObjectRecord | undefined =>
  start.objects.get(objectKey(change))?.record;

const keepsObject = ({ action }: Change): boolean => action === 'no-op' || action === 'update';

function changesJson(plan: Plan): Document[] {
  const explain = explainer(plan);
  const listed = plan.changes.filter(({ action, address }) => address.mode === 'managed' || action !== 'no-op');
  return listed.map((change) => {
    const { action, address, before, after, importId, importIdentity } = change;
    const identity = recordBefore(plan, change)?.identity;
    const replacing = action === 'replace' && change.createsFirst ? ['create', 'delete'] : ['delete', 'create'];
    return {
      ...placedJson(address, change.provider),
      previous_address: change.previousAddress,
      deposed: change.deposed,
      change: {
        ...sidesJson(action === 'replace' ? replacing : [action], action === 'read' ? undefined : before, after),
        replace_paths: action === 'replace' && change.replacePaths[0] ? change.replacePaths : undefined,
        importing: importIdentity
          ? { identity: identity ?? importIdentity }
          : importId === undefined
            ? undefined
            : { id: importId },
        before_identity: identity,
        after_identity: keepsObject(change) ? identity : undefined,
      },
      action_reason: actionReason(change),
      tsiac: {
        causes: change.causes.map((cause) => ({ ...cause, text: explain.inFull(cause, change) })),
        conditional: (action === 'replace' && change.isConditional) || undefined,
        goes_with: change.goesWith,
        recurring: change.recurring && Object.keys(change.recurring),
        unknown_origins: Object.fromEntries(unknownOrigins(after)),
        equivalences: (change.equivalences ?? []).map(({ path, rule }) => ({ path, rule })),
      },
    };
  });
}

/** The attributes through which one change causes another. */
function relevantAttributes({ changes }: Plan): Document[] {
  const causes = changes
    .flatMap((change) => change.causes)
    .filter((cause) => cause.kind === 'upstream' || cause.kind === 'trigger');
  const distinct = new Map(
    causes.map(({ address, attribute }) => [
      `${address} ${attribute}`,
      { resource: address, attribute: attribute ? [attribute] : [] },
    ]),
  );
  return [...distinct.values()];
}

const unlessEmpty = (list: readonly Document[]): Document => (list.length > 0 ? list : undefined);

function checkJson({ kind, mode, type, name, module, address, status, instances }: CheckResult): Document {
  const each = instances.map((instance) => ({
    address: { instance_key: instance.key, module: instance.module || undefined, to_display: instance.address },
    status: instance.status,
    problems: unlessEmpty(instance.problems.map((message) => ({ message }))),
  }));
  return {
    address: { kind, mode, module: module || undefined, name, to_display: address, type },
    status,
    instances: unlessEmpty(each),
  };
}

export function planJson(plan: Plan, typeOf: TypeLookup, priorState: Document, configuration: Document): Document {
  const planned = plan.changes.flatMap((change) => {
    const { address, provider, after, action } = change;
    if (!after || (address.mode !== 'managed' && action !== 'read')) return [];
    const record = keepsObject(change) ? recordBefore(plan, change) : undefined;
    return [[address, resourceJson(address, provider, typeOf(change)?.version ?? 0, after, record)] as const];
  });
  const outputChanges = plan.outputs.map(({ name, action, before, after }) => {
    const [before_sensitive, after_sensitive] = [before, after].map((value) => Boolean(value && holdsSensitive(value)));
    const after_unknown = after && !isWhollyKnown(after) ? unknownFlags(after) : false;
    return [name, { ...sidesJson([action], before, after), after_unknown, before_sensitive, after_sensitive }] as const;
  });
  return {
    format_version: '1.2',
    terraform_version: LANGUAGE_VERSION,
    variables: named(plan.variables, (value) => ({ value: knownJson(value) })),
    planned_values: valuesJson(
      planned,
      plan.outputs.flatMap(({ name, after }) => (after ? [[name, after] as const] : [])),
    ),
    resource_drift: unlessEmpty(
      plan.drift.map(({ address, provider, before, after }) => ({
        ...placedJson(address, provider),
        change: sidesJson([after ? 'update' : 'delete'], before, after),
      })),
    ),
    resource_changes: unlessEmpty(changesJson(plan)),
    output_changes: outputChanges.length > 0 ? Object.fromEntries(outputChanges) : undefined,
    prior_state: priorState,
    configuration,
    relevant_attributes: unlessEmpty(relevantAttributes(plan)),
    checks: unlessEmpty(plan.checks.map(checkJson)),
    timestamp: plan.time,
    applyable: hasChanges(plan),
    complete: plan.waiting.length === 0 && !plan.isPartial,
    errored: false,
    tsiac: {
      offered_moves: plan.offeredMoves,
      waiting: plan.waiting.map((wait) => ({
        address: wait.id,
        because: wait.because,
        on: wait.on,
        text: waitText(wait),
      })),
    },
  };
}
