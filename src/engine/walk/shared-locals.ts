// The instances of a module mostly differ in a few inputs, so many locals need to be evaluated in only one of them.
import { referencesIn } from '../../language/syntax/references';
import type { Value } from '../../language/values/value';
import { cached } from '../../maps';
import type { Declaration } from '../graph/declarations';
import { referentOf, type Referent } from '../graph/referents';
import type { ModuleInstance } from './instances';

type Local = Extract<Declaration, { kind: 'local' }>;

const inputs = new WeakMap<Local, readonly Referent[]>();

const inputsOf = ({ expression, node }: Local): Referent[] =>
  referencesIn(expression).map((reference) => referentOf(reference, node));

/** The value that a local has in another instance, if all that it refers to is the very same there. */
export function sharedValue(
  local: Local,
  { values, scope }: ModuleInstance,
  other: ModuleInstance | undefined,
): Value | undefined {
  // At apply, uuid() gives each instance its own.
  if (!other || scope.moment.phase === 'apply') return undefined;
  const isShared = ({ kind, name }: Referent): boolean =>
    kind !== 'module' && values.get(name) === other.values.get(name);
  return cached(inputs, local, inputsOf).every(isShared) ? other.values.get(local.name) : undefined;
}
