// provider::name::function(), behind the wrapper that all functions share.
import type { ModuleNode } from '../../config/model';
import { ifPossible } from '../../if-possible';
import { define, type BuiltIn, type Parameter } from '../../language/functions/define';
import { fileSet, readText } from '../../language/functions/files';
import type { Value } from '../../language/values/value';
import { cached } from '../../maps';
import type { FunctionParameter, ProviderFunction } from '../../providers/provider';
import { sourceOf } from './provider-sources';
import type { ProviderSupply } from './provider-wiring';

function wrapped({ parameters, rest, returns, run }: ProviderFunction): BuiltIn {
  const parameterOf = ({ type, takesNull = false }: FunctionParameter): Parameter<Value> => ({
    type,
    nullable: takesNull,
    needs: 'everything',
    read: (value) => value,
  });
  const all = [
    ...parameters.map(parameterOf),
    ...(rest ? [{ ...parameterOf(rest), repeats: { least: 0, most: Infinity } }] : []),
  ];
  return define(all, returns, (...args) => run(args.slice(0, -1).flat() as Value[]));
}

/** A quoted path that is given to templatefile, or that ends as a template's does. */
const TEMPLATE_PATH = /(?<=templatefile\(\s*")[^"\n]+(?=")|(?<=")[^"\n]+\.(?:tftpl|tpl|tmpl)(?=")/g;

/** No value is known yet, so an interpolation in a path stands for any name. */
function templatesAt(path: string, node: ModuleNode): string[] {
  const [, start, rest] = /^(?:\$\{path\.(\w+)\}\/)?(.*)/.exec(path)!;
  const folder = start === 'module' ? node.module.directory : '.';
  const names = (): string[] => fileSet(folder, rest!.replace(/\$\{.*?\}/g, '*'), node);
  // The call reports what is wrong with its file.
  return ifPossible(() => names().map((name) => readText(`${folder}/${name}`, node))) ?? [];
}

/** The local names of the providers whose functions a module, or a template that it names, may call. */
export function providersCalledBy(node: ModuleNode): string[] {
  const { module } = node;
  const names = [...module.requiredProviders.keys()].filter((name) => name !== 'terraform');
  const own = names.length > 0 ? module.files.map(({ text }) => text) : [];
  const paths = own.flatMap((text) => (/template(file|string)\(/.test(text) && text.match(TEMPLATE_PATH)) || []);
  const texts = [...own, ...paths.flatMap((path) => templatesAt(path, node))];
  return names.filter((name) => texts.some((text) => text.includes(`provider::${name}::`)));
}

/** For each module that calls any, the functions by their full names. Their providers are started now, since a call cannot wait. */
export async function loadProviderFunctions(
  nodes: readonly ModuleNode[],
  supply: ProviderSupply,
): Promise<Map<ModuleNode, Map<string, BuiltIn>>> {
  const bySource = new Map<string, ReadonlyMap<string, ProviderFunction> | undefined>();
  const byNode = new Map<ModuleNode, Map<string, BuiltIn>>();
  for (const node of nodes) {
    for (const name of providersCalledBy(node)) {
      const source = sourceOf(node, name);
      if (!bySource.has(source)) bySource.set(source, await (await supply(source, true))?.functions?.());
      const functions = cached(byNode, node, () => new Map());
      for (const [each, declared] of bySource.get(source) ?? [])
        functions.set(`provider::${name}::${each}`, wrapped(declared));
    }
  }
  return byNode;
}
