// What a root gives, in the shapes that the library promises. No text leaves here unmasked.
import type { Event } from '../engine/events';
import type { TypeLookup } from '../engine/inspect';
import { hasChanges, isListed, type Plan } from '../engine/plan/plan';
import type { Secrets } from '../engine/secrets/secrets';
import { type Diagnostic, positionOf } from '../language/syntax/diagnostics';
import { holdsSensitive, type Value } from '../language/values/value';
import { explainer } from '../render/causes';
import { maskedDetail } from '../render/diagnostics';
import { plain } from '../render/look';
import { verbOf } from '../render/plan-summary';
import { renderPlan } from '../render/plan-text';
import { objectKey } from '../state/state';
import { toData } from './data';
import type * as Declared from './types';

export class TsiacError extends Error {
  override readonly name = 'TsiacError';

  constructor(readonly diagnostics: readonly Declared.Diagnostic[]) {
    super(
      diagnostics
        .flatMap(({ severity, summary, detail }) => (severity === 'error' ? `${summary}: ${detail}` : []))
        .join('\n'),
    );
  }
}

export function diagnosticFrom(diagnostic: Diagnostic, secrets: Secrets): Declared.Diagnostic {
  const { severity, summary, address, range } = diagnostic;
  return {
    severity,
    summary: secrets.maskKeys(summary),
    detail: secrets.maskKeys(maskedDetail(diagnostic, secrets)),
    address: address && secrets.maskKeys(address),
    file: range?.file.name || undefined,
    line: range?.file.name ? positionOf(range.file, range.start).line : undefined,
  };
}

export function eventFrom(event: Event, secrets: Secrets): Declared.Event | undefined {
  if (event.kind === 'provisioner')
    return { type: 'provisioner', address: secrets.maskKeys(event.subject), line: event.line };
  const { subject, action } = event.activity;
  return event.kind === 'queued' ? undefined : { type: event.kind, address: secrets.maskKeys(subject), action };
}

export function planFrom(plan: Plan, typeOf: TypeLookup, secrets: Secrets): Declared.Plan {
  const explain = explainer(plan);
  return {
    hasChanges: hasChanges(plan),
    changes: plan.changes.filter(isListed).map((change) => ({
      address: secrets.maskKeys(objectKey(change)),
      action: verbOf(change),
      because: change.causes.map((cause) => secrets.maskKeys(explain.inFull(cause, change))),
      before: toData(change.before),
      after: toData(change.after),
    })),
    waiting: plan.waiting.map(({ id }) => id),
    get text() {
      return secrets.maskKeys(renderPlan(plan, typeOf, { paint: plain, secrets }, 'usual'));
    },
  };
}

export const outputsFrom = (outputs: ReadonlyMap<string, Value>): Declared.Outputs =>
  Object.fromEntries(
    Array.from(outputs, ([name, value]) => [name, { value: toData(value), sensitive: holdsSensitive(value) }]),
  );
