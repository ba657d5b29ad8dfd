// What a built-in provider leaves to the official binary. It is decided by how a block is written, never by a value.
import type { BoundBody } from '../../config/bind';
import type { ModuleNode } from '../../config/model';
import { parseConstraint } from '../../config/versions';
import { error, type Diagnostic } from '../../language/syntax/diagnostics';
import type { Expression } from '../../language/syntax/tree';
import type { ProviderDeclaration } from './declarations';
import { sourceOf } from './provider-sources';

export interface Unimplemented {
  readonly name: string;
  /** Its value, or the for_each of its dynamic block. Nothing for a plain block. */
  readonly expression: Expression | undefined;
}

/** The arguments that a body sets, and that the built-in type does not implement. */
export function unimplementedIn({ schema, arguments: given, blocks }: BoundBody): Unimplemented[] {
  const isLeftOut = (name: string): boolean => Boolean(schema?.attributes.get(name)?.unsupported);
  const inArguments = [...given]
    .filter(([name, { kind }]) => isLeftOut(name) && kind !== 'null')
    .map(([name, expression]) => ({ name, expression }));
  const inBlocks = [...blocks].flatMap(([name, each]) =>
    each.flatMap(({ body, dynamic }) =>
      isLeftOut(name) ? { name, expression: dynamic?.forEach } : unimplementedIn(body),
    ),
  );
  return [...inArguments, ...inBlocks];
}

/** Holds each provider in use to the version constraints on it. */
export function checkVersions(
  nodes: readonly ModuleNode[],
  used: readonly ProviderDeclaration[],
  diagnostics: Diagnostic[],
): void {
  for (const node of nodes) {
    for (const [name, { version: constraint = '', range }] of node.module.requiredProviders) {
      const [source, fits] = [sourceOf(node, name), parseConstraint(constraint)!];
      for (const { provider } of constraint ? used.filter((each) => each.source === source) : []) {
        if (!provider?.version || fits(provider.version)) continue;
        const detail = `${name} ${provider.version} is installed, which "${constraint}" excludes. Run tsiac init -upgrade.`;
        diagnostics.push(error('The provider has another version', detail, range));
      }
    }
  }
}
