// Finds the mistakes in a user's definition when it is loaded, and not in the middle of an apply.
import { Field, schemaFrom, type Fields } from '../native/fields';
import type { Rules } from '../native/validate';
import { isArgument, type Schema } from '../schema';

const RULES = ['exactlyOneOf', 'atMostOneOf'] as const;
const MAKERS = {
  resource: { needs: ['schema', 'create'], functions: ['create', 'read', 'update', 'delete', 'import'], others: [] },
  dataSource: { needs: ['schema', 'read'], functions: ['read'], others: [] },
  provider: { needs: [], functions: ['connect'], others: ['resources', 'dataSources'] },
};
/** A block of the configuration takes these for itself. */
const RESERVED = {
  resource: ['count', 'for_each', 'provider', 'depends_on', 'lifecycle', 'provisioner', 'connection'],
  dataSource: ['count', 'for_each', 'provider', 'depends_on', 'lifecycle'],
  provider: ['alias', 'version'],
};

function requireAmong(known: readonly string[], names: readonly string[], owner: string): void {
  const stray = names.find((name) => !known.includes(name));
  if (stray !== undefined) throw new TypeError(`${owner} has no "${stray}", only ${known.join(', ')}.`);
}

function checkAttributes({ attributes }: Schema): void {
  for (const [name, attribute] of attributes) {
    const { computed, changesWith, nested } = attribute;
    if (!isArgument(attribute) && !computed)
      throw new TypeError(`Nothing sets ${name}. Add required(), optional(), default() or computed().`);
    if (Array.isArray(changesWith)) requireAmong([...attributes.keys()], changesWith, `The schema around ${name}`);
    else if (changesWith && changesWith !== 'fixed' && changesWith !== 'any change')
      throw new TypeError(`computed() of ${name} takes 'fixed', 'any change' or an array of argument names.`);
    if (nested) checkAttributes(nested.schema);
  }
}

export function checkDefinition(maker: keyof typeof MAKERS, definition: Rules & { readonly schema?: Fields }): void {
  const { needs, functions, others } = MAKERS[maker];
  const given = new Map<string, unknown>(Object.entries(definition).filter(([, each]) => each !== undefined));
  // A misspelt delete would drop objects from the state, and leave them in the service.
  requireAmong(['schema', ...RULES, ...functions, ...others], [...given.keys()], `The definition of a ${maker}()`);
  const missing = needs.find((name) => !given.has(name));
  if (missing) throw new TypeError(`${maker}() needs ${missing}.`);
  const uncallable = functions.find((name) => given.has(name) && typeof given.get(name) !== 'function');
  if (uncallable) throw new TypeError(`${uncallable} must be a function.`);

  const fields = definition.schema ?? {};
  for (const [name, field] of Object.entries(fields)) {
    if (!(field instanceof Field)) throw new TypeError(`schema.${name} must be a field, such as string().required().`);
    if (RESERVED[maker].includes(name) && isArgument(field.attribute))
      throw new TypeError(`The language keeps the argument name "${name}" for itself. Choose another.`);
  }
  checkAttributes(schemaFrom(fields));
  for (const rule of RULES)
    requireAmong(Object.keys(fields), definition[rule]?.flat() ?? [], `The schema beside ${rule}`);
}
