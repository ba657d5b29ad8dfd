// A schema or an extension goes with its database, but is not replaced with it: its own delete fails while it is in use.
import { from, members, named, unique, type Book, type Name, type Place, type Reading } from '../vocabulary';

const role = (place: Place): Name => named('postgresql_role', place);

/** What a grant is on, if it is on a whole object of this type. */
const granted = (type: string, place: Place): Reading =>
  from(['object_type', place], (given, name) => (given === type ? name : undefined));

export const postgresql: Book = {
  resources: {
    postgresql_database: unique('name'),
    postgresql_default_privileges: {
      name: ['database', 'schema', 'object_type', 'owner', 'role'],
      livesIn: [role('role'), role('owner'), named('postgresql_schema', 'database', 'schema')],
    },
    postgresql_extension: { name: ['database', 'name'] },
    postgresql_grant: {
      // On a database or a schema, a write revokes all else that the role has. On tables, two grants can both stand.
      name: [
        'role',
        'database',
        from(['object_type', 'schema'], (type, schema) => ({ database: type, schema: `${type} ${schema}` })[type]),
      ],
      livesIn: [
        role('role'),
        named('postgresql_database', granted('database', 'database')),
        named('postgresql_schema', 'database', granted('schema', 'schema')),
      ],
    },
    postgresql_grant_role: { livesIn: [role('role'), role('grant_role')], addsTo: members('roles', 'grant_role') },
    postgresql_publication: unique('database', 'name'),
    postgresql_role: { ...unique('name'), inline: { roles: members('roles', 'roles.*') }, mirrors: ['roles'] },
    postgresql_schema: { name: ['database', 'name'], steering: ['if_not_exists'] },
  },
};
