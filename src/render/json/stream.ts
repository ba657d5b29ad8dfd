// The messages of Terraform's machine-readable UI.
import type { Tally } from '../../engine/apply/applying';
import type { Activity } from '../../engine/events';
import { type Change, isListed, type Plan, waitText } from '../../engine/plan/plan';
import { HIDDEN } from '../../engine/secrets/net';
import type { Diagnostic } from '../../language/syntax/diagnostics';
import { holdsSensitive, type Value } from '../../language/values/value';
import { addressOf, formatKey, formatModule, formatName, parseAddress, type Address } from '../../state/address';
import { LANGUAGE_VERSION } from '../../state/state';
import { explainer } from '../causes';
import type { Look } from '../look';
import { countsOf, riskLines, shownImportId, summaryLine } from '../plan-summary';
import { addressOfSubject, eventText, shownId, tallyLine, type TimedEvent } from '../progress';
import { diagnosticJson } from './diagnostics';
import { actionReason } from './plan';
import { type Document, named, outputJson } from './values';

export type Message = { readonly type: string; readonly text: string; readonly level?: string } & Record<
  string,
  Document
>;

export const VERSION_MESSAGE: Message = {
  type: 'version',
  text: `tsiac, as Terraform ${LANGUAGE_VERSION}`,
  terraform: LANGUAGE_VERSION,
  ui: '1.3',
};

function resourceJson(given: Address, { secrets }: Look): Document {
  const masked = (key: Address['key']): Address['key'] => (secrets.keys.has(key as string) ? HIDDEN : key);
  const address = addressOf(
    given.module.map(({ name, key }) => ({ name, key: masked(key) })),
    given,
    masked(given.key),
  );
  return {
    addr: address.text,
    module: formatModule(address.module),
    resource: formatName(address) + formatKey(address.key),
    implied_provider: address.type.split('_')[0],
    resource_type: address.type,
    resource_name: address.name,
    resource_key: address.key ?? null,
  };
}

export function diagnosticMessage(diagnostic: Diagnostic, look: Look): Message {
  const isError = diagnostic.severity === 'error';
  const text = `${isError ? 'Error' : 'Warning'}: ${diagnostic.summary}`;
  return { type: 'diagnostic', level: isError ? 'error' : 'warn', text, diagnostic: diagnosticJson(diagnostic, look) };
}

const ENDINGS = {
  started: 'start',
  finished: 'complete',
  skipped: 'complete',
  failed: 'errored',
  lingering: 'progress',
};
const ACTIONS: Partial<Record<Activity['action'], string>> = { forget: 'remove', import: 'read' };

export function eventMessage(event: TimedEvent, look: Look): Message | undefined {
  if (event.kind === 'provisioner') {
    const hook = {
      resource: resourceJson(addressOfSubject(event.subject), look),
      provisioner: event.type,
      output: event.line,
    };
    return { type: 'provision_progress', text: eventText(event, look)!, hook };
  }
  const { kind, activity, elapsedMs } = event;
  const isRefresh = activity.action === 'refresh';
  if (isRefresh && kind !== 'started' && kind !== 'finished') return undefined;
  const id = shownId(event);
  const hook = {
    resource: resourceJson(addressOfSubject(activity.subject), look),
    action: isRefresh ? undefined : kind === 'skipped' ? 'noop' : (ACTIONS[activity.action] ?? activity.action),
    ...(id !== undefined && { id_key: 'id', id_value: id }),
    elapsed_seconds: isRefresh || kind === 'started' ? undefined : Math.round(elapsedMs / 1000),
  };
  const text = eventText(event, look) ?? `${activity.subject}: ${isRefresh ? 'Refresh complete' : 'Failed'}`;
  return { type: `${isRefresh ? 'refresh' : 'apply'}_${ENDINGS[kind]}`, text, hook };
}

function actionOf({ action, importId }: Change): string {
  if (action === 'no-op') return importId === undefined ? 'move' : 'import';
  return action === 'forget' ? 'remove' : action;
}

const REASONS: Readonly<Record<string, string>> = {
  replace_because_tainted: 'tainted',
  replace_by_request: 'requested',
  replace_by_triggers: 'replace_triggered_by',
  replace_because_cannot_update: 'cannot_update',
};

export function planMessages(plan: Plan, look: Look): Message[] {
  const explain = explainer(plan);
  const drift = plan.drift.map(({ address, after }): Message => {
    const action = after ? 'update' : 'delete';
    return {
      type: 'resource_drift',
      text: `${address.text}: Drift detected (${action})`,
      change: { resource: resourceJson(address, look), action },
    };
  });
  const changes = plan.changes.filter(isListed).map((change): Message => {
    const { address, previousAddress, importId, importIdentity, causes } = change;
    const reason = actionReason(change);
    return {
      type: 'planned_change',
      text: `${address.text}: Plan to ${actionOf(change)}`,
      change: {
        resource: resourceJson(address, look),
        previous_resource: previousAddress && resourceJson(parseAddress(previousAddress)!, look),
        action: actionOf(change),
        reason: reason && (REASONS[reason] ?? reason),
        importing: importId === undefined ? undefined : { id: importIdentity ? undefined : shownImportId(change) },
        tsiac: {
          conditional: (change.action === 'replace' && change.isConditional) || undefined,
          because: causes.map((cause) => look.secrets.maskKeys(explain.inFull(cause, change))),
        },
      },
    };
  });
  const waits = plan.waiting.map((wait): Message => ({
    type: 'log',
    text: `${wait.id} waits, because ${waitText(wait)}`,
  }));
  const { add, change, remove, imported } = countsOf(plan);
  const outputs = plan.outputs.map(
    ({ name, action, after }) =>
      [name, { sensitive: Boolean(after && holdsSensitive(after)), action: action.replace('-', '') }] as const,
  );
  return [
    ...drift,
    ...changes,
    ...waits,
    ...plan.offeredMoves.map((move) => ({
      type: 'offered_move',
      text: `${move.from} looks renamed to ${move.to}. A moved block would keep it`,
      move,
    })),
    ...riskLines(plan).map((text) => ({ type: 'log', text })),
    {
      type: 'change_summary',
      text: summaryLine(plan),
      changes: { add, change, import: imported, remove, action_invocation: 0, operation: 'plan' },
    },
    ...(outputs.length > 0
      ? [{ type: 'outputs', text: `Outputs: ${outputs.length}`, outputs: Object.fromEntries(outputs) }]
      : []),
  ];
}

/** This is a log, so the value of an output that holds a secret is left out. */
export function appliedMessages({ mode }: Plan, tally: Tally, outputs: ReadonlyMap<string, Value>): Message[] {
  const { added: add, changed: change, destroyed: remove, imported } = tally;
  const shown = named(outputs, (value) => (holdsSensitive(value) ? { sensitive: true } : outputJson(value))) ?? {};
  const operation = mode === 'destroy' ? 'destroy' : 'apply';
  return [
    {
      type: 'change_summary',
      text: tallyLine(mode, tally),
      changes: { add, change, import: imported, remove, action_invocation: 0, operation },
    },
    { type: 'outputs', text: `Outputs: ${outputs.size}`, outputs: shown },
  ];
}
