// What each declaration depends on, found in its references.
import type { Edge, Graph as Digraph } from '@dagrejs/graphlib';
import { referencesInBody } from '../../config/bind';
import { type Condition, keyingOf, type ModuleNode, type Repetition } from '../../config/model';
import { literalKey, targetOf } from '../../config/static-address';
import { collecting, error, fail, warning, type Diagnostic } from '../../language/syntax/diagnostics';
import { referencesIn } from '../../language/syntax/references';
import { didYouMean } from '../../language/syntax/suggest';
import type { Expression, Reference } from '../../language/syntax/tree';
import { addressOf, declarationOf } from '../../state/address';
import type { BoundProvisioner, Declaration, ResourceDeclaration } from './declarations';
import { nameOfStep, referentOf, stepsIntoInstance, type Referent } from './referents';

export const validationId = (variableId: string): string => `${variableId} (validation)`;
export const completionId = (callId: string): string => `${callId} (all of it)`;

const OWN_KEYS = { count: 'count.index', for_each: 'each.key', enabled: undefined };

const within = (...expressions: (Expression | undefined)[]): Reference[] =>
  expressions.flatMap((expression) => (expression ? referencesIn(expression) : []));

const withinConditions = (conditions: readonly Condition[]): Reference[] =>
  conditions.flatMap(({ condition, message }) => within(condition, message));

const withinProvisioner = ({ body, connection }: BoundProvisioner): Reference[] =>
  [body, ...(connection ? [connection] : [])].flatMap(referencesInBody);

/** A misspelt attribute is caught here, even where the resource has no instance to show it. */
function checkAttribute(reference: Reference, used: number, { resource, type, name }: ResourceDeclaration): void {
  const next = reference.steps[used];
  const attributes = type?.schema.type.attributes;
  const keying = keyingOf(resource.repetition);
  if (keying && next?.kind === 'attribute' && (keying === 'count' || attributes?.has(next.name))) {
    const detail = `${name} has ${keying}, so name an instance, as in ${name}[${OWN_KEYS[keying]}].${next.name}`;
    fail('Missing instance key', detail, reference.range);
  }
  const [step] = stepsIntoInstance(reference, used, resource.repetition);
  const attribute = nameOfStep(step);
  if (attribute === undefined || !attributes || attributes.has(attribute)) return;
  const detail = `${resource.type} has no attribute "${attribute}".${didYouMean(attribute, attributes.keys())}`;
  fail('Unsupported attribute', detail, step!.range);
}

function isAllowedAtDestroy(reference: Reference, node: ModuleNode): boolean {
  const { kind, name } = referentOf(reference, node);
  return kind === 'surrounding' || (kind === 'symbol' && (name !== 'each' || nameOfStep(reference.steps[0]) === 'key'));
}

export function checkDestroyReferences(
  provisioner: BoundProvisioner,
  node: ModuleNode,
  diagnostics: Diagnostic[],
): void {
  for (const reference of withinProvisioner(provisioner)) {
    if (collecting(diagnostics, () => isAllowedAtDestroy(reference, node)) !== false) continue;
    const detail =
      'At destroy, only self, count.index and each.key are left. Keep the value in an argument such as input.';
    diagnostics.push(error('Invalid reference in a destroy-time provisioner', detail, reference.range));
  }
}

/** As in Terraform, a reference waits for all of a module unless literal steps lead to one output. */
export function takesWholeModule({ steps }: Reference, output: string | undefined): boolean {
  const key = steps[1];
  return output === undefined || key?.kind === 'splat' || (key?.kind === 'index' && literalKey(key.key) === undefined);
}

/** depends_on names whole objects: a resource, a module, one instance or output of those, or a named value. */
function checkWhole(
  reference: Reference,
  { kind, name, used }: Referent,
  { module }: ModuleNode,
  repetition: Repetition | undefined,
): void {
  const refuse = (detail: string): never => fail('Invalid depends_on', detail, reference.range);
  if (kind === 'symbol') {
    // Terraform lets the block's own key pass, though it orders nothing.
    const ownKey = repetition && OWN_KEYS[repetition.kind];
    if (`${name}.${nameOfStep(reference.steps[0])}` === ownKey) return;
    refuse(`${name} is nothing to wait for. Name a resource or a module.`);
  }
  const rest = reference.steps.slice(used);
  if (rest.some((step) => step.kind === 'splat' || (step.kind === 'index' && literalKey(step.key) === undefined)))
    refuse(`A key here must be a literal number or string. Write ${name} to wait for all of it.`);
  const isKeyed = (kind === 'resource' || kind === 'module') && rest[0]?.kind === 'index';
  if (isKeyed && kind === 'resource' && !keyingOf(module.resources.get(name)!.repetition))
    refuse(`${name} has neither count nor for_each. Leave the key out.`);
  const [part, deeper] = rest.slice(Number(isKeyed));
  if (kind === 'module' && part?.kind === 'attribute' ? deeper : part)
    refuse(`It takes a whole object, and not a part of one. Write ${name}.`);
}

function checkInScope(reference: Reference, { name, resource, node }: ResourceDeclaration, user: Declaration): void {
  if (!resource.inCheck || (user.kind === 'check' && user.node === node && user.check.name === resource.inCheck))
    return;
  const detail = `Only check "${resource.inCheck}" can use ${name}. Move the data source out of that block.`;
  fail('Data source of a check', detail, reference.range);
}

/** `preferred` takes each edge that only orders: no value travels along it, so it can give way to a cycle. */
export function addEdges(
  declaration: Declaration,
  all: ReadonlyMap<string, Declaration>,
  edges: Digraph,
  preferred: Edge[],
  diagnostics: Diagnostic[],
): void {
  const { id, node } = declaration;
  const dependOn = (other: string): void => void (all.has(other) && edges.setEdge(id, other));

  function follow(reference: Reference, from: ModuleNode): void {
    const { kind, name, label, used, output } = referentOf(reference, from);
    const target = all.get(from.prefix + name);
    if (!target) return;
    // A variable's own validation may read it, and any other, before they are validated.
    if (kind === 'variable' && declaration.kind !== 'validation') dependOn(validationId(target.id));
    dependOn(target.id);
    if (target.kind === 'resource') {
      checkInScope(reference, target, declaration);
      checkAttribute(reference, used, target);
    }
    if (target.kind === 'call' && takesWholeModule(reference, output))
      preferred.push({ v: id, w: completionId(target.id) });
    for (const each of target.kind === 'call' ? target.child.module.outputs.values() : []) {
      if (output !== undefined && each.name !== output) continue;
      dependOn(`${target.id}.output.${each.name}`);
      if (each.deprecated && output)
        diagnostics.push(warning(`Deprecated output of module.${label}`, each.deprecated, reference.range));
    }
  }
  function use(references: readonly Reference[], from = node): void {
    for (const reference of references) collecting(diagnostics, () => follow(reference, from));
  }
  function waitFor(references: readonly Reference[], repetition?: Repetition): void {
    for (const reference of references) {
      collecting(diagnostics, () => {
        const referent = referentOf(reference, node);
        checkWhole(reference, referent, node, repetition);
        if (referent.kind === 'module' && !referent.output) dependOn(completionId(node.prefix + referent.name));
        else follow(reference, node);
      });
    }
  }
  function addResourceEdges({ resource, body, provider, provisioners }: ResourceDeclaration): void {
    const { repetition, preventDestroy, replaceTriggeredBy, preconditions, postconditions } = resource;
    dependOn(provider.id);
    use([
      ...referencesInBody(body),
      ...within(repetition?.expression, resource.provider.key, preventDestroy, ...replaceTriggeredBy),
    ]);
    use(withinConditions(preconditions));
    waitFor(resource.dependsOn, repetition);
    const isOther = (reference: Reference): boolean =>
      `${reference.root}.${nameOfStep(reference.steps[0])}` !== `${resource.type}.${resource.name}`;
    use(withinConditions(postconditions));
    for (const provisioner of provisioners) {
      const references = withinProvisioner(provisioner);
      // A provisioner may name its own resource, which then means the same as self.
      if (provisioner.when === 'create') use(keyingOf(repetition) ? references : references.filter(isOther));
      else checkDestroyReferences(provisioner, node, diagnostics);
    }
    for (const trigger of replaceTriggeredBy) {
      const referent = collecting(diagnostics, () => referentOf(trigger, node));
      if (!referent || (referent.kind === 'resource' && trigger.root !== 'data' && trigger.root !== 'ephemeral'))
        continue;
      const detail = 'It takes only managed resources and their attributes. Put other values in a terraform_data.';
      diagnostics.push(error('Invalid replace_triggered_by', detail, trigger.range));
    }
  }

  if (node.caller) dependOn(node.prefix.slice(0, -1));
  if (node.caller && (declaration.kind === 'resource' || declaration.kind === 'completion')) {
    edges.setEdge(completionId(node.prefix.slice(0, -1)), id);
  }
  switch (declaration.kind) {
    case 'resource':
      return addResourceEdges(declaration);
    case 'provider':
      use(within(declaration.repetition?.expression));
      return use(declaration.body && !declaration.inTest ? referencesInBody(declaration.body) : []);
    case 'variable': {
      const { name, deprecated } = declaration.variable;
      const given = node.caller?.call.inputs.get(name);
      if (given && deprecated) diagnostics.push(warning(`Deprecated variable "${name}"`, deprecated, given.nameRange));
      return use(within(given?.expression), node.caller?.parent);
    }
    case 'validation':
      dependOn(`${node.prefix}var.${declaration.variable.name}`);
      return use(withinConditions(declaration.variable.validations));
    case 'local':
      return use(within(declaration.expression));
    case 'output':
      use([...within(declaration.output.value), ...withinConditions(declaration.output.preconditions)]);
      return waitFor(declaration.output.dependsOn);
    case 'call':
      use(
        within(
          declaration.call.repetition?.expression,
          ...Array.from(declaration.call.providers.values(), ({ key }) => key),
        ),
      );
      return waitFor(declaration.call.dependsOn, declaration.call.repetition);
    case 'completion':
      return dependOn(declaration.child.prefix.slice(0, -1));
    case 'check':
      return use(withinConditions(declaration.check.assertions));
    case 'import': {
      const { to, name, forEach, provider, range } = declaration.block;
      const keys = to.steps.map((step) => (step.kind === 'index' ? step.key : undefined));
      use(within(name, forEach, provider?.key, ...keys));
      const { module, resource } = targetOf(to, () => undefined);
      const target = declarationOf(addressOf(module, resource!, undefined));
      if (all.has(target)) edges.setEdge(target, id);
      else
        diagnostics.push(
          error('Nothing to import into', `${target} is not declared. Write its resource block.`, range),
        );
    }
  }
}
