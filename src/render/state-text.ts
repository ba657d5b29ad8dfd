import type { InspectedObject } from '../engine/inspect';
import type { Value } from '../language/values/value';
import { objectKey } from '../state/state';
import { renderBody } from './block-diff';
import type { Look } from './look';
import { headerOf } from './plan-text';
import { renderOutputs } from './value-text';

export function renderStoredObject(object: InspectedObject, look: Look): string {
  const { address, value, schema, record } = object;
  const layout = { look, owner: address.text, hasSigns: false, replacePaths: [] };
  const body = renderBody(layout, schema, [undefined, value]);
  return `# ${objectKey(object)}:${record.status === 'tainted' ? ' (tainted)' : ''}\n${headerOf(address)} {\n${body}}\n`;
}

export function renderState(
  objects: readonly InspectedObject[],
  outputs: ReadonlyMap<string, Value>,
  look: Look,
): string {
  const parts = objects.map((object) => renderStoredObject(object, look));
  if (outputs.size > 0) parts.push(`Outputs:\n\n${renderOutputs(outputs)}`);
  return parts.join('\n') || 'The state is empty.\n';
}
