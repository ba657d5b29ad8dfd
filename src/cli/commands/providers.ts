import type { ModuleNode } from '../../config/model';
import { isUserProvider } from '../../config/user-providers';
import { sourceIn } from '../../engine/graph/provider-sources';
import { providersNeededBy } from '../../engine/graph/requirements';
import { fail } from '../../language/syntax/diagnostics';
import { isNative } from '../../providers/registry';
import { harmless } from '../../render/look';
import { treeLines } from '../../render/tree';
import { loadTree } from '../../roots/project';
import { readState } from '../../roots/state';
import type { Run } from '../command';

function providerLine(source: string, version?: string): string {
  const remark = isUserProvider(source) || isNative(source) ? '' : ' (a binary)';
  return `provider[${source}]${version ? ` ${version}` : ''}${remark}`;
}

function treeOf(node: ModuleNode): string[] {
  const branches: string[][] = [];
  for (const [source, version] of providersNeededBy(node)) branches.push([providerLine(source, version)]);
  for (const [name, child] of node.children) branches.push([`module.${name}`, ...treeOf(child)]);
  return treeLines(branches);
}

export const run: Run = async ({ root, terminal, operands }) => {
  if (operands[0] !== undefined)
    fail(
      'Unsupported command',
      `tsiac has no "providers ${operands[0]}". Its subcommands are lock, mirror and schema.`,
    );
  const project = await loadTree(root);
  const { objects } = (await readState(project)).contents;
  const stored = [...new Set(Array.from(objects.values(), ({ provider }) => sourceIn(provider)))].sort();
  const lines = ['Providers required by configuration:', '.', ...treeOf(project.root)];
  if (stored.length > 0) lines.push('', 'Providers required by state:', '');
  for (const source of stored) lines.push(`    ${providerLine(source)}`);
  terminal.say(harmless(`${lines.join('\n')}\n`));
};
