import type { InspectedObject } from '../engine/inspect';
import { objectKey } from '../state/state';
import { renderBody } from './block-diff';
import type { Look } from './look';
import { headerOf } from './plan-text';

export function renderStoredObject(object: InspectedObject, look: Look): string {
  const { address, value, schema, record } = object;
  const layout = { look, owner: address.text, hasSigns: false, replacePaths: [] };
  const body = renderBody(layout, schema, [undefined, value]);
  return `# ${objectKey(object)}:${record.status === 'tainted' ? ' (tainted)' : ''}\n${headerOf(address)} {\n${body}}\n`;
}
