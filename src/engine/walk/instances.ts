// Module instances, and what references evaluate to in them.
import { surroundingValue } from '../../config/early-scope';
import type { ModuleNode } from '../../config/model';
import type { Moment, Scope } from '../../language/evaluate/scope';
import { fail } from '../../language/syntax/diagnostics';
import type { Reference } from '../../language/syntax/tree';
import {
  boolValue,
  EPHEMERAL,
  mark,
  type Marks,
  objectValue,
  unknownValue,
  type Value,
} from '../../language/values/value';
import { cached } from '../../maps';
import { formatKey, type InstanceKey, type ModuleStep } from '../../state/address';
import { referentOf, type Referent } from '../graph/referents';
import { assemble, type Member } from './expansion';

export interface ModuleInstance {
  readonly node: ModuleNode;
  readonly key: InstanceKey;
  readonly marks: Marks;
  readonly path: readonly ModuleStep[];
  /** Such as `module.app["a"].`, or nothing for the root. */
  readonly prefix: string;
  /** The calling instance, and its scope with this instance's count or each. */
  readonly caller: { readonly instance: ModuleInstance; readonly scope: Scope } | undefined;
  readonly scope: Scope;
  /** By name, such as `var.x`, `output.x` or `aws_iam_role.x`. Each is built once. What is missing is unknown. */
  readonly values: Map<string, Value>;
  /** What references to its module calls have come to. */
  readonly moduleValues: Map<string, Value>;
  /** By call. A call whose instances are unknown has no entry. */
  readonly children: Map<string, readonly ModuleInstance[]>;
}

const UNKNOWN = unknownValue();

const SYMBOL_RULES: Readonly<Record<string, string>> = {
  count: 'count.index exists only in a block that has count.',
  each: 'each.key and each.value exist only in a block that has for_each.',
  self: 'self exists only in a provisioner or postcondition.',
};

/** Holds only the output that is asked for, since the others may not have been evaluated yet. */
function moduleValue(instance: ModuleInstance, { name, label, output }: Referent): Value {
  const children = instance.children.get(label);
  if (!children) return instance.values.get(name) ?? UNKNOWN;
  return cached(instance.moduleValues, `${name}.${output ?? ''}`, () => {
    const names = output === undefined ? [...instance.node.children.get(label)!.module.outputs.keys()] : [output];
    const objects = children.map(({ values }) =>
      objectValue(names.map((each) => [each, values.get(`output.${each}`) ?? UNKNOWN])),
    );
    return assemble(instance.node.module.calls.get(label)!.repetition, children, objects);
  });
}

function valueOf(instance: ModuleInstance, reference: Reference, referent: Referent): Value {
  switch (referent.kind) {
    case 'symbol':
      return fail('Invalid reference', SYMBOL_RULES[referent.name]!, reference.range);
    case 'surrounding': {
      const isApplying = mark(boolValue(instance.scope.moment.phase === 'apply'), EPHEMERAL);
      return surroundingValue(referent.name, instance.node) ?? isApplying;
    }
    case 'module':
      return moduleValue(instance, referent);
    default:
      return instance.values.get(referent.name) ?? UNKNOWN;
  }
}

export function moduleInstance(
  node: ModuleNode,
  moment: Moment,
  caller?: ModuleInstance['caller'],
  { key, marks = 0 }: Member = { key: undefined },
): ModuleInstance {
  const name = node.path.at(-1)!;
  const instance: ModuleInstance = {
    node,
    key,
    marks,
    caller,
    path: caller ? [...caller.instance.path, { name, key }] : [],
    prefix: caller ? `${caller.instance.prefix}module.${name}${formatKey(key)}.` : '',
    values: new Map(),
    moduleValues: new Map(),
    children: new Map(),
    scope: {
      moment,
      resolve(reference) {
        const referent = referentOf(reference, node);
        return { value: valueOf(instance, reference, referent), used: referent.used };
      },
    },
  };
  return instance;
}
