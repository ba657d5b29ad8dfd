// prevent_destroy.
import type { Resource } from '../../config/model';
import { evaluate } from '../../language/evaluate/evaluate';
import { fitting } from '../../language/evaluate/faults';
import type { Scope } from '../../language/evaluate/scope';
import { collecting, fail } from '../../language/syntax/diagnostics';
import { referencesIn } from '../../language/syntax/references';
import type { Expression } from '../../language/syntax/tree';
import { convert } from '../../language/values/convert';
import { BOOL } from '../../language/values/types';
import type { StoredObject } from '../../state/state';

/** Nothing if it cannot be told. */
function valueIn(expression: Expression, scope: Scope): boolean | undefined {
  const value = fitting('prevent_destroy', expression.range, () => convert(evaluate(expression, scope), BOOL));
  return value.kind === 'unknown' ? undefined : value.kind === 'bool' && value.value;
}

/** One that is computed is recorded, because an instance that leaves the configuration takes its inputs along. */
export function protectionToRecord({ preventDestroy }: Resource, scope: Scope): boolean | undefined {
  return preventDestroy && referencesIn(preventDestroy)[0] && collecting([], () => valueIn(preventDestroy, scope));
}

export function refusePreventedDestroy(
  { preventDestroy }: Resource,
  { address, record }: StoredObject,
  scope: Scope,
  verb: string,
): void {
  const isProtected = preventDestroy ? valueIn(preventDestroy, scope) : false;
  if (!(isProtected ?? record.tsiac?.protected ?? true)) return;
  const remedy = isProtected
    ? 'set prevent_destroy to false'
    : 'first apply with prevent_destroy false for this instance';
  const detail = `${address.text} would be ${verb}, and ${isProtected ? 'has' : 'may have'} prevent_destroy. Undo the change, or ${remedy}.`;
  fail('Destroy is prevented', detail, preventDestroy!.range);
}
