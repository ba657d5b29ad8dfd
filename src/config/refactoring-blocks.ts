// The moved, removed and import blocks. Each throws, or gives nothing, if it is at fault.
import { error, fail, type Diagnostic } from '../language/syntax/diagnostics';
import type { Block } from '../language/syntax/tree';
import { hasKeys, type Target } from '../state/address';
import { BlockReader, referenceOf } from './block-reader';
import type { Import, Move, Removal } from './model';
import { readProvisioners } from './resource-block';
import { providerNameOf, targetOf } from './static-address';

function readTarget(reader: BlockReader, name: string): Target | undefined {
  reader.required(name);
  return reader.read(name, (expression) => targetOf(referenceOf(expression, name)));
}

export function readMove(block: Block, diagnostics: Diagnostic[]): Move | undefined {
  const reader = new BlockReader(block, { arguments: ['from', 'to'] }, diagnostics);
  const [from, to] = [readTarget(reader, 'from'), readTarget(reader, 'to')];
  if (!from || !to) return undefined;
  if (from.resource?.mode === to.resource?.mode) return { from, to, range: block.header };
  fail('Invalid move', 'from and to must both be resources, or both modules.', block.header);
}

export function readRemoval(block: Block, diagnostics: Diagnostic[]): Removal | undefined {
  const shape = { arguments: ['from'], blocks: { lifecycle: 0, provisioner: 1, connection: 0 } };
  const reader = new BlockReader(block, shape, diagnostics);
  const from = readTarget(reader, 'from');
  const destroy = reader.single('lifecycle', { arguments: ['destroy'] }).flag('destroy') ?? true;
  const { provisioners, connection } = readProvisioners(reader);
  const refuse = (detail: string): never => fail('Invalid removed block', detail, block.header);
  if (!from) return undefined;
  if (hasKeys(from)) refuse('It removes a whole resource or module. Leave the keys out of from.');
  if (from.resource?.mode === 'data') refuse('A data source needs none. Just delete its block.');
  if (provisioners.some(({ when }) => when !== 'destroy')) refuse('Its provisioners need when = destroy.');
  return { from, destroy, provisioners, connection, range: block.header };
}

export function readImport(block: Block, diagnostics: Diagnostic[]): Import | undefined {
  const reader = new BlockReader(block, { arguments: ['to', 'id', 'identity', 'for_each', 'provider'] }, diagnostics);
  reader.required('to');
  const [id, identity] = [reader.expression('id'), reader.expression('identity')];
  const name = id ?? identity;
  if (!name) diagnostics.push(error('Missing argument', 'This import block needs "id" or "identity".', block.header));
  if (id && identity)
    diagnostics.push(error('Invalid import', 'id and identity exclude each other. Keep one.', identity.range));
  const to = reader.read('to', (expression) => {
    const reference = referenceOf(expression, 'to');
    const isResource = targetOf(reference, () => 0).resource?.mode === 'managed';
    return isResource ? reference : fail('Invalid import', 'to must be the address of a resource.', expression.range);
  });
  const provider = reader.read('provider', providerNameOf);
  const forEach = reader.expression('for_each');
  return to && name && { to, by: id ? 'id' : 'identity', name, forEach, provider, range: block.header };
}
