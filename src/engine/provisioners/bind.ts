import { bindBody, type BoundBody } from '../../config/bind';
import type { Provisioner } from '../../config/model';
import { hideLiterals } from '../../config/tree';
import { collecting, error, type Diagnostic } from '../../language/syntax/diagnostics';
import { didYouMean } from '../../language/syntax/suggest';
import type { Block } from '../../language/syntax/tree';
import type { BoundProvisioner } from '../graph/declarations';
import { CONNECTION_SCHEMA } from './connection';
import { PROVISIONERS } from './types';

/** A later block wins, argument by argument. */
function bindConnection(blocks: readonly Block[], diagnostics: Diagnostic[]): BoundBody | undefined {
  const bodies = blocks.map(({ body, header }) => {
    // A misspelt argument may be a password, and its error quotes the line.
    for (const { name, expression } of collecting([], () => body.content())?.attributes ?? []) {
      if (!CONNECTION_SCHEMA.attributes.has(name)) hideLiterals(expression);
    }
    return bindBody(body, header, CONNECTION_SCHEMA, 'connection', diagnostics);
  });
  const last = bodies.at(-1);
  return last && { ...last, arguments: new Map(bodies.flatMap((body) => [...body.arguments])) };
}

export function bindProvisioners(provisioners: readonly Provisioner[], diagnostics: Diagnostic[]): BoundProvisioner[] {
  return provisioners.flatMap(({ connections, ...provisioner }) => {
    const { type, body, range } = provisioner;
    const connection = bindConnection(connections, diagnostics);
    const found = PROVISIONERS.get(type);
    if (!found) {
      const names = [...PROVISIONERS.keys()];
      const detail = `tsiac has no provisioner "${type}": it has ${names.join(', ')}.${didYouMean(type, names)}`;
      diagnostics.push(error('Unsupported provisioner', detail, range));
      return [];
    }
    if (found.isRemote && !connection) {
      const detail = `${type} needs a connection block with a host, in the provisioner or beside it.`;
      diagnostics.push(error('Missing connection', detail, range));
    }
    return { ...provisioner, connection, body: bindBody(body, range, found.schema, type, diagnostics) };
  });
}
