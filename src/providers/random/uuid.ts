import { randomUUID } from 'node:crypto';
import { string } from '../native/fields';
import { refuseImport } from '../native/import-id';
import type { ResourceType } from '../provider';
import { keptResource } from './kept';

function uuidResource(generate: () => string): ResourceType {
  const named = (id: string): { id: string; result: string } => ({ id, result: id });
  return keptResource({
    schema: { id: string().computed(), result: string().computed() },
    create: () => named(generate()),
    import: (id) =>
      /^[\da-f]{8}(-[\da-f]{4}){4}[\da-f]{8}$/i.test(id) ? named(id.toLowerCase()) : refuseImport('a UUID'),
  });
}

export const uuid = uuidResource(randomUUID);

export const uuid7 = uuidResource(() => {
  const time = Date.now().toString(16).padStart(12, '0');
  return `${time.slice(0, 8)}-${time.slice(8)}-7${randomUUID().slice(15)}`;
});
