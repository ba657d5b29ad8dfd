import { isLocalSource } from '../../config/local-path';
import type { ModuleNode } from '../../config/model';
import { parseSource, withoutCredentials } from '../../install/modules/address';
import { literalText } from '../../language/syntax/static';
import { sortedByKey } from '../../language/values/order';
import { harmless } from '../../render/look';
import { treeLines } from '../../render/tree';
import { loadTree } from '../../roots/project';
import type { Run } from '../command';

type Entry = Record<'key' | 'source' | 'version', string>;

/** As in Terraform, only a module from a registry has a version, and its source has the host. */
function entryOf({ caller }: ModuleNode): Entry {
  const { call, source, version = '' } = caller!;
  const parsed = isLocalSource(source) ? undefined : parseSource(source);
  if (parsed?.kind !== 'registry') return { key: call.name, source: withoutCredentials(source), version: '' };
  return { key: call.name, source: parsed.host ? source : `registry.terraform.io/${source}`, version };
}

const childrenOf = ({ children }: ModuleNode): ModuleNode[] => Array.from(sortedByKey(children), ([, child]) => child);

const entriesUnder = (node: ModuleNode): Entry[] =>
  childrenOf(node).flatMap((child) => [entryOf(child), ...entriesUnder(child)]);

function lineOf(node: ModuleNode): string {
  const { key, source, version } = entryOf(node);
  const constraint = literalText(node.caller!.call.version);
  return [`"${key}"[${source}]`, version, constraint && `(${constraint})`].filter(Boolean).join(' ');
}

const treeOf = (node: ModuleNode): string[] =>
  treeLines(childrenOf(node).map((child) => [lineOf(child), ...treeOf(child)]));

export const run: Run = async ({ root, terminal, flags }) => {
  const project = await loadTree(root);
  if (flags.json) return terminal.giveJson({ format_version: '1.0', modules: entriesUnder(project.root) });
  if (project.root.children.size === 0) return terminal.say('The configuration calls no module.\n');
  terminal.say(harmless(['Modules declared by configuration:', '.', ...treeOf(project.root), ''].join('\n')));
};
