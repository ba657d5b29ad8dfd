import { bindBody, type BoundBody } from '../../config/bind';
import type { Provisioned } from '../../config/model';
import { hideLiterals } from '../../config/tree';
import { collecting, error, type Diagnostic } from '../../language/syntax/diagnostics';
import { didYouMean } from '../../language/syntax/suggest';
import type { Block } from '../../language/syntax/tree';
import type { BoundProvisioner } from '../graph/declarations';
import { CONNECTION_SCHEMA } from './connection';
import { PROVISIONERS } from './table';

function bindConnection({ body, header }: Block, diagnostics: Diagnostic[]): BoundBody {
  // A misspelt argument may be a password, and its error quotes the line.
  for (const { name, expression } of collecting([], () => body.content())?.attributes ?? []) {
    if (!CONNECTION_SCHEMA.attributes.has(name)) hideLiterals(expression);
  }
  return bindBody(body, header, CONNECTION_SCHEMA, 'connection', diagnostics);
}

export function bindProvisioners(owner: Provisioned, diagnostics: Diagnostic[]): BoundProvisioner[] {
  const shared = owner.connection && bindConnection(owner.connection, diagnostics);
  return owner.provisioners.flatMap((provisioner) => {
    const { type, body, range } = provisioner;
    const own = provisioner.connection && bindConnection(provisioner.connection, diagnostics);
    const connection = own ? { ...own, arguments: new Map([...(shared?.arguments ?? []), ...own.arguments]) } : shared;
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
